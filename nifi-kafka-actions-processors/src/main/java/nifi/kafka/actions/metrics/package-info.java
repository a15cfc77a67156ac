/**
 * A member's snapshot, and the JMX metrics that are read from it. Only {@code SnapshotTaker} runs on the member's
 * thread; the rest is thread-safe. Nobody is asked anything until a metric is read, and a reader waits only briefly.
 */
@NullMarked
package nifi.kafka.actions.metrics;

import org.jspecify.annotations.NullMarked;
