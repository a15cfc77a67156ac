/**
 * Reads properties and attributes for the processors, on NiFi's threads. Bad input is refused with its cause.
 */
@NullMarked
package nifi.kafka.actions.processors.support;

import org.jspecify.annotations.NullMarked;
