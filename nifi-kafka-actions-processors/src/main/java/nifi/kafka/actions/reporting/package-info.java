/**
 * The reporting task, which lends NiFi's provenance to the tracker and reads ahead on a thread of its own. The
 * status of the canvas shows where provenance leaves FlowFiles out.
 */
@NullMarked
package nifi.kafka.actions.reporting;

import org.jspecify.annotations.NullMarked;
