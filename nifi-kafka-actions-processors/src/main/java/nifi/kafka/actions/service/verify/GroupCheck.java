package nifi.kafka.actions.service.verify;

import java.util.function.Predicate;
import nifi.kafka.actions.api.GroupStatus;
import nifi.kafka.actions.api.SessionException;
import nifi.kafka.actions.kafka.KafkaBrokers;
import nifi.kafka.actions.session.OffsetReports;

/**
 * Verify's step for a group that should have read a topic. It returns what it found, or throws what to change.
 *
 * @param runsHere whether this service has a member in a group on this node
 */
record GroupCheck(KafkaBrokers brokers, Predicate<String> runsHere) {
    String find(Needs.Group need) {
        GroupStatus status = OffsetReports.groupStatus(brokers, need.group(), need.topic());
        String found = status.describe(need.group(), need.topic());
        if (status == GroupStatus.KNOWN) {
            return need.use() != Needs.GroupUse.REPORT || runsHere.test(need.group())
                    ? found
                    : found + " This node cannot know its open deliveries, because no ConsumeEvents of this Kafka"
                            + " Session is in the group here.";
        }
        return switch (need.use()) {
            case REPORT -> throw new SessionException(found + " Check Consumer Group ID and Topic.");
            case RESET -> found + " A reset would give it its first offsets there. Check Consumer Group ID and Topic.";
            case FOLLOW -> found + " Unless the flow has yet to start, check Consumer Group ID and Topic.";
        };
    }
}
