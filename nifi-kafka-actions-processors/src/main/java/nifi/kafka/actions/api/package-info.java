/**
 * The requests and results that cross threads. Any thread may use them, and all but {@code Throttle} are immutable.
 */
@NullMarked
package nifi.kafka.actions.api;

import org.jspecify.annotations.NullMarked;
