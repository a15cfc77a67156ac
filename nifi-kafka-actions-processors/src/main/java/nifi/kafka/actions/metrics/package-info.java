/**
 * A member's snapshot, and the JMX metrics that are read from it. {@code SnapshotTaker} and {@code SharedLimit} run
 * on the member's thread. Nobody is asked anything until a metric is read, and a reader waits only briefly.
 */
@NullMarked
package nifi.kafka.actions.metrics;

import org.jspecify.annotations.NullMarked;
