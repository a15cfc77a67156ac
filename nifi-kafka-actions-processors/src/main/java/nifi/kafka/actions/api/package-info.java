/**
 * The requests and results that cross threads. All are immutable, and any thread may use them.
 */
@NullMarked
package nifi.kafka.actions.api;

import org.jspecify.annotations.NullMarked;
