/**
 * The reporting task, which lends NiFi's provenance to the tracker and reads ahead on a thread of its own.
 */
@NullMarked
package nifi.kafka.actions.reporting;

import org.jspecify.annotations.NullMarked;
