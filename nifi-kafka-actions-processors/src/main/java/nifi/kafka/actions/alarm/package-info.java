/** Tells the operator of lasting problems: stalls, outages and failed requests. The watches run on a member's thread, and finish no event. */
@NullMarked
package nifi.kafka.actions.alarm;

import org.jspecify.annotations.NullMarked;
