package nifi.kafka.actions.metrics;

import java.time.Duration;
import java.util.Map;
import nifi.kafka.actions.api.GroupPartition;
import nifi.kafka.actions.api.PartitionStatus;

/**
 * The partitions that a member owns, at one moment. Immutable.
 *
 * @param takenAt by the member's clock
 */
public record MemberSnapshot(long takenAt, Map<GroupPartition, Partition> partitions) {
    /**
     * One partition.
     *
     * @param position the offset that the broker has confirmed
     * @param sinceCommit since the broker last confirmed a commit, or else since the partition came to this member
     * @param waitingRetries the open deliveries that wait to come again
     * @param retries how often this member has scheduled a delivery to come again
     * @param parked the events with a dead letter, as the group's commits count them
     */
    public record Partition(
            long position,
            Duration sinceCommit,
            PartitionStatus.Open open,
            long waitingRetries,
            long retries,
            long parked,
            Pause pause) {}
}
