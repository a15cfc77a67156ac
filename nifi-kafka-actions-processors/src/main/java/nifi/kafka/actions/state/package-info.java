/**
 * What is kept in NiFi's cluster state. Thread-safe, and never read or written on a member's thread. Each entry fits every
 * state provider, and only what is no evidence of a loss is pruned.
 */
@NullMarked
package nifi.kafka.actions.state;

import org.jspecify.annotations.NullMarked;
