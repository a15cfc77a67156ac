package nifi.kafka.actions.tracking;

import java.util.Set;

/**
 * A place where NiFi makes FlowFiles and leaves them out of its provenance. No delivery that can get there may finish.
 *
 * @param how tells the user what is wrong and what to change, with {@link Step#COMPONENT} for the component's name
 * @param upstream the components from which a FlowFile can get there
 */
public record BlindSpot(String component, String how, Set<String> upstream) {}
