/**
 * Strikes a NiFi cluster and its brokers with faults under steady load, and judges what reached the sinks. The judge
 * knows only the ids that were sent, the sinks' files, the dead-letter topics and the committed offsets: it asks the
 * product nothing.
 */
@NullMarked
package nifi.kafka.actions.sandbox.chaos;

import org.jspecify.annotations.NullMarked;
