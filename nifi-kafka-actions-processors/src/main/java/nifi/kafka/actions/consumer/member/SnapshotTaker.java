package nifi.kafka.actions.consumer.member;

import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import nifi.kafka.actions.common.Clock;
import nifi.kafka.actions.consumer.partition.OwnedPartition;
import nifi.kafka.actions.consumer.partition.Retries;
import nifi.kafka.actions.consumer.retry.FlowStep;
import nifi.kafka.actions.ledger.Checkpoint;
import nifi.kafka.actions.lineage.provenance.FlowView;

/** Copies a member's state into a {@link MemberSnapshot}, on the member's thread. It never waits. */
record SnapshotTaker(int maxInFlight, Retries retries, FlowView flow, Clock clock) {
    /** {@code denial} says why Kafka denied a recent poll, if it did. */
    public MemberSnapshot take(List<OwnedPartition> partitions, boolean isUnsafe, Optional<String> denial) {
        Function<OwnedPartition, Pause> pauses = pauses(partitions, isUnsafe);
        return new MemberSnapshot(
                clock.millis(),
                partitions.stream()
                        .collect(Collectors.toUnmodifiableMap(
                                it -> it.partitionId, it -> describe(it, pauses.apply(it)))),
                denial.or(() -> partitions.stream()
                        .flatMap(it -> it.confirmations.refusal().stream())
                        .findFirst()),
                retries.outages().stream().map(FlowStep::name).toList());
    }

    /** Says why each partition's events are held. Snapshots and stall bulletins both use it. */
    Function<OwnedPartition, Pause> pauses(List<OwnedPartition> partitions, boolean isUnsafe) {
        Pause limit = limit(partitions);
        return partition -> pause(partition, isUnsafe, limit);
    }

    private Pause limit(List<OwnedPartition> partitions) {
        if (SharedLimit.OPEN_RUNS.room(partitions, maxInFlight) <= 0) {
            return Pause.MANY_GAPS;
        }
        if (SharedLimit.KEPT_BYTES.room(partitions, maxInFlight) <= 0) {
            return Pause.KEPT_ORIGINALS;
        }
        // 90% counts as full, because each commit frees a few slots of a full flow.
        return SharedLimit.IN_FLIGHT.room(partitions, maxInFlight) <= maxInFlight / 10
                ? Pause.IN_FLIGHT_LIMIT
                : Pause.NONE;
    }

    private MemberSnapshot.Partition describe(OwnedPartition partition, Pause pause) {
        Checkpoint confirmed = partition.ledger.committed().checkpoint();
        return new MemberSnapshot.Partition(
                confirmed.position(),
                partition.confirmations.sinceCommit(),
                partition.confirmations.sinceMove(),
                partition.ledger.doneAhead(),
                partition.deliveries.summary(),
                partition.deliveries.retries(),
                confirmed.tally().parked(),
                pause);
    }

    private Pause pause(OwnedPartition partition, boolean isUnsafe, Pause limit) {
        if (partition.isLeaving()) {
            return Pause.HANDING_OVER;
        }
        if (isUnsafe) {
            return Pause.UNSAFE_FLOW;
        }
        if (flow.isTaskMissed()) {
            return Pause.LINEAGE_TASK;
        }
        if (!partition.isOpenForDelivery()) {
            return Pause.STARTING;
        }
        if (!retries.outages().isEmpty()) {
            return Pause.OUTAGE;
        }
        return partition.keyQueues.isJammed() ? Pause.BUSY_KEYS : limit;
    }
}
