package nifi.kafka.actions.session;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Predicate;
import nifi.kafka.actions.ledger.Checkpoint;
import nifi.kafka.actions.ledger.CheckpointFormat;
import nifi.kafka.actions.ledger.Ledger;
import nifi.kafka.actions.ledger.Range;
import nifi.kafka.actions.ledger.Receipt;
import nifi.kafka.actions.ledger.Recorded;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.UnknownMemberIdException;

/** Answers from the commits in Kafka, for partitions that no member of this service owns. Thread-safe. */
final class IdleGroups {
    private final Cluster cluster;
    private final History history;

    IdleGroups(Cluster cluster, History history) {
        this.cluster = cluster;
        this.history = history;
    }

    /** What the group's last commit covers. Nothing if Kafka does not say. */
    Predicate<Range> done(Place place) {
        try {
            Optional<Recorded> recorded = Starts.checkpointOf(
                            cluster.committed(place.group()).get(place.topicPartition()))
                    .map(Recorded::new);
            return range -> recorded.filter(it -> it.covers(range)).isPresent();
        } catch (KafkaException | SessionException unknown) {
            return range -> false;
        }
    }

    /**
     * Moves the position forward to the request's offset. It reads and then writes, which must not straddle another move.
     *
     * @param joining whether a member of this service may be about to get the partition
     * @throws UnknownMemberIdException if the group has members
     */
    synchronized Outcome advance(Request.UpTo request, boolean joining) {
        Place place = request.place();
        Cluster.Topic topic = cluster.describe(place.topic());
        TopicPartition partition =
                topic.partitions(OptionalInt.of(place.partition())).getFirst();
        if (joining) {
            return Outcome.UNDECIDED;
        }
        Map<TopicPartition, OffsetAndMetadata> committed = cluster.committed(place.group());
        if (committed.isEmpty() && cluster.members(place.group()).isEmpty()) {
            throw Offsets.unknownGroup(place.group());
        }
        OffsetAndMetadata commit = committed.get(partition);
        Optional<Checkpoint> ours = Starts.checkpointOf(commit).filter(checkpoint -> topic.hasId(checkpoint.topicId()));
        Receipt receipt = request.receipt();
        if (receipt == null
                ? request.descent()
                        .eventId()
                        .filter(id -> !topic.hasId(id.topicId()))
                        .isPresent()
                : ours.filter(it -> it.epoch() == receipt.source().epoch()).isEmpty()) {
            return Outcome.outdated(place);
        }
        long offset = request.offset();
        if (commit != null && commit.offset() >= offset) {
            return Outcome.recorded(commit.offset(), 0);
        }
        long end = cluster.latest(List.of(partition)).getOrDefault(partition, 0L);
        if (offset > end) {
            return Outcome.failed("Offset " + offset + " is past the end of " + place + ", which is " + end
                    + ". Nothing was committed.");
        }
        Checkpoint moved = ours.map(it -> it.skipTo(offset)).orElseGet(() -> Starts.newEpoch(topic.id(), offset));
        // With the leader epoch, the next owner notices if the log was rewritten since the receipt.
        write(
                place.group(),
                Map.of(partition, moved),
                receipt == null || offset > receipt.range().next() ? Ledger.NO_LEADER_EPOCH : receipt.leaderEpoch());
        return Outcome.recorded(offset, 0);
    }

    /** Replaces the checkpoints of a group that has no members. */
    synchronized void overwrite(String group, Map<TopicPartition, Checkpoint> checkpoints) {
        write(group, checkpoints, Ledger.NO_LEADER_EPOCH);
    }

    private void write(String group, Map<TopicPartition, Checkpoint> checkpoints, int leaderEpoch) {
        Map<TopicPartition, OffsetAndMetadata> before = cluster.committed(group);
        Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
        checkpoints.forEach((partition, checkpoint) -> {
            Starts.checkpointOf(before.get(partition))
                    .ifPresent(last -> history.note(Place.of(group, partition), last));
            offsets.put(
                    partition,
                    KafkaGroupClient.offsetAndMetadata(
                            checkpoint.position(), leaderEpoch, CheckpointFormat.encode(checkpoint)));
        });
        history.save();
        cluster.setOffsets(group, offsets);
    }
}
