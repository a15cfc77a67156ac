/**
 * Turns the service's properties into Kafka client settings, on NiFi's threads. No secret gets into a message.
 */
@NullMarked
package nifi.kafka.actions.service.settings;

import org.jspecify.annotations.NullMarked;
