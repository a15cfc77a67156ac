/**
 * Writes dead letters, on the caller's thread. A letter counts only when all replicas have it. Nothing here finishes an event.
 */
@NullMarked
package nifi.kafka.actions.deadletter;

import org.jspecify.annotations.NullMarked;
