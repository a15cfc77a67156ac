/**
 * The records of a replay topic: what has been decided about each dead letter. All are immutable, and any thread may use them.
 */
@NullMarked
package nifi.kafka.actions.replay;

import org.jspecify.annotations.NullMarked;
