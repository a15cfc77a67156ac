/**
 * Tells a sink that is down from events that are bad. Start at {@code OutageJudge}. Nothing here has a clock or I/O, and
 * only a member's thread touches what is mutable.
 *
 * <p>A wrong judgement costs time or a needless dead letter, and never an event: nothing here finishes one.
 */
@NullMarked
package nifi.kafka.actions.outage;

import org.jspecify.annotations.NullMarked;
