package nifi.kafka.actions.metrics;

import java.util.List;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import nifi.kafka.actions.api.Clock;
import nifi.kafka.actions.api.Limits;
import nifi.kafka.actions.ledger.Checkpoint;
import nifi.kafka.actions.outage.OutageJudge;
import nifi.kafka.actions.partition.OwnedPartition;
import nifi.kafka.actions.tracking.FlowView;

/** Copies a member's state into a {@link MemberSnapshot}, on the member's thread. It changes nothing and never waits. */
public record SnapshotTaker(int maxInFlight, OutageJudge judge, FlowView flow, Clock clock) {

    public MemberSnapshot take(List<OwnedPartition> partitions) {
        Pause limit = limitReached(partitions);
        return new MemberSnapshot(
                clock.millis(),
                partitions.stream().collect(Collectors.toUnmodifiableMap(it -> it.place, it -> describe(it, limit))));
    }

    private MemberSnapshot.Partition describe(OwnedPartition partition, Pause limit) {
        Checkpoint confirmed = partition.ledger.committed().checkpoint();
        return new MemberSnapshot.Partition(
                confirmed.position(),
                partition.confirmations.sinceCommit(),
                partition.deliveries.summary(),
                partition.deliveries.waiting(),
                partition.deliveries.retries(),
                confirmed.tally().parked(),
                pause(partition, limit));
    }

    private Pause pause(OwnedPartition partition, Pause limit) {
        if (partition.isLeaving()) {
            return Pause.HANDING_OVER;
        }
        if (flow.isTaskMissed()) {
            return Pause.LINEAGE_TASK;
        }
        if (!partition.isOpenForDelivery()) {
            return Pause.STARTING;
        }
        if (judge.isOutage()) {
            return Pause.OUTAGE;
        }
        return limit == Pause.NONE && partition.keyQueues.isJammed() ? Pause.MEMORY_LIMIT : limit;
    }

    /** The partitions share these limits. */
    private Pause limitReached(List<OwnedPartition> partitions) {
        if (sum(partitions, it -> it.deliveries.size()) >= maxInFlight) {
            return Pause.IN_FLIGHT_LIMIT;
        }
        boolean full = sum(partitions, it -> it.deliveries.keptBytes()) >= Limits.KEPT_BYTES
                || sum(partitions, it -> it.ledger.openRuns()) >= Limits.openRuns(maxInFlight);
        return full ? Pause.MEMORY_LIMIT : Pause.NONE;
    }

    private static long sum(List<OwnedPartition> partitions, ToLongFunction<OwnedPartition> figure) {
        return partitions.stream().mapToLong(figure).sum();
    }
}
