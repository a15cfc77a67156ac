package nifi.kafka.actions.session;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import nifi.kafka.actions.ledger.Checkpoint;
import nifi.kafka.actions.ledger.CheckpointFormat;
import nifi.kafka.actions.ledger.Receipt;
import nifi.kafka.actions.ledger.Recorded;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.UnknownMemberIdException;
import org.jspecify.annotations.Nullable;

/** Moves a group's offsets from outside its loop. The broker allows a move only while the group is empty. */
final class Offsets {
    private final KafkaCluster cluster;
    private final Readers readers;
    private final History history;

    Offsets(KafkaCluster cluster, Readers readers, History history) {
        this.cluster = cluster;
        this.readers = readers;
        this.history = history;
    }

    /** Begins a new epoch at the target, so that no earlier receipt counts. Returns the positions by partition. */
    synchronized Map<Integer, Long> reset(String group, String name, OptionalInt partition, ResetTarget target) {
        Cluster.Topic topic = cluster.describe(name);
        Map<TopicPartition, OffsetAndMetadata> committed = cluster.committed(group);
        Map<TopicPartition, Checkpoint> checkpoints = new HashMap<>();
        resolve(topic.partitions(partition), target)
                .forEach((each, offset) -> checkpoints.put(
                        each,
                        Starts.newEpoch(
                                topic.idAfter(
                                        Starts.checkpointOf(committed.get(each)).map(Checkpoint::topicId)),
                                offset)));
        refuseOtherMembers(group);
        readers.whileOutOf(group, () -> {
            try {
                overwrite(group, checkpoints);
            } catch (UnknownMemberIdException groupIsActive) {
                refuseOtherMembers(group);
                throw new SessionException(
                        "Group " + group + " is still active, so nothing was reset. Try again.", groupIsActive);
            }
        });
        Map<Integer, Long> positions = new TreeMap<>();
        checkpoints.forEach((each, checkpoint) -> positions.put(each.partition(), checkpoint.position()));
        return positions;
    }

    /** Answers from the commits in Kafka, for one partition that no member of this service owns. */
    final class IdleGroup {
        private final Place place;

        /** The result of a look-up that failed, which holds for the remaining requests too. */
        private @Nullable Outcome failure;

        private @Nullable Map<TopicPartition, OffsetAndMetadata> commits;

        IdleGroup(Place place) {
            this.place = place;
        }

        /**
         * Moves the position forward to the request's offset.
         *
         * @param readHere whether a ConsumeEvents of this service reads the topic with that group
         * @param joining whether that one may be about to get the partition
         */
        Outcome commit(Request.UpTo request, boolean readHere, boolean joining) {
            if (failure != null) {
                return failure;
            }
            try {
                // It reads and then writes, which must not straddle another move.
                synchronized (Offsets.this) {
                    return advance(request, joining);
                }
            } catch (UnknownMemberIdException groupIsActive) {
                failure = joining ? Outcome.UNDECIDED : activeElsewhere(readHere);
            } catch (KafkaException | SessionException refused) {
                failure = Outcome.failed("Nothing was committed for " + place + ". " + KafkaErrors.explain(refused));
            }
            return failure;
        }

        /** Without its partition's owner, only an event that is done already may be parked. */
        Outcome mayPark(Receipt receipt, Outcome whyNoOwner) {
            try {
                if (commits == null && failure == null) {
                    commits = cluster.committed(place.group());
                }
            } catch (KafkaException | SessionException refused) {
                failure = Outcome.notParked(whyNoOwner);
            }
            boolean done = commits != null
                    && Starts.checkpointOf(commits.get(place.topicPartition()))
                            .filter(checkpoint -> new Recorded(checkpoint).covers(receipt.range()))
                            .isPresent();
            return done ? Outcome.ACCEPTED : Outcome.notParked(whyNoOwner);
        }

        private Outcome advance(Request.UpTo request, boolean joining) {
            Cluster.Topic topic = cluster.describe(place.topic());
            TopicPartition partition =
                    topic.partitions(OptionalInt.of(place.partition())).getFirst();
            if (joining) {
                return Outcome.UNDECIDED;
            }
            Map<TopicPartition, OffsetAndMetadata> committed = cluster.committed(place.group());
            if (committed.isEmpty() && cluster.members(place.group()).isEmpty()) {
                throw unknownGroup(place.group());
            }
            OffsetAndMetadata commit = committed.get(partition);
            Optional<Checkpoint> ours =
                    Starts.checkpointOf(commit).filter(checkpoint -> topic.hasId(checkpoint.topicId()));
            Receipt receipt = request.receipt();
            if (receipt != null
                    && ours.filter(checkpoint ->
                                    checkpoint.epoch() == receipt.source().epoch())
                            .isEmpty()) {
                return Outcome.outdated(place);
            }
            if (receipt == null
                    && request.descent()
                            .eventId()
                            .filter(id -> !topic.hasId(id.topicId()))
                            .isPresent()) {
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
            overwrite(
                    place.group(),
                    Map.of(
                            partition,
                            ours.map(checkpoint -> checkpoint.skipTo(offset))
                                    .orElseGet(() -> Starts.newEpoch(topic.id(), offset))));
            return Outcome.recorded(offset, 0);
        }

        private Outcome activeElsewhere(boolean readHere) {
            return readHere
                    ? Outcome.moved(place)
                    : Outcome.failed("Group " + place.group() + " has active members that are not this Kafka Session's,"
                            + " and only a partition's owner may commit. Nothing was committed for " + place + ".");
        }
    }

    private void overwrite(String group, Map<TopicPartition, Checkpoint> checkpoints) {
        Map<TopicPartition, OffsetAndMetadata> before = cluster.committed(group);
        Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
        checkpoints.forEach((partition, checkpoint) -> {
            Starts.checkpointOf(before.get(partition))
                    .ifPresent(last -> history.note(Place.of(group, partition), last));
            offsets.put(partition, new OffsetAndMetadata(checkpoint.position(), CheckpointFormat.encode(checkpoint)));
        });
        history.save();
        cluster.await(cluster.admin().alterConsumerGroupOffsets(group, offsets).all());
    }

    private Map<TopicPartition, Long> resolve(List<TopicPartition> partitions, ResetTarget target) {
        Map<TopicPartition, Long> earliest = cluster.earliest(partitions);
        Map<TopicPartition, Long> latest = cluster.latest(partitions);
        Map<TopicPartition, Long> offsets = new HashMap<>(latest);
        switch (target) {
            case ResetTarget.Latest ignored -> {}
            case ResetTarget.Earliest ignored -> offsets.putAll(earliest);
            case ResetTarget.Timestamp at ->
                cluster.offsets(partitions, OffsetSpec.forTimestamp(at.time().toEpochMilli()))
                        .forEach((partition, offset) -> {
                            if (offset >= 0) {
                                offsets.put(partition, offset);
                            }
                        });
            case ResetTarget.Offset at ->
                offsets.replaceAll((partition, end) -> {
                    long start = earliest.getOrDefault(partition, 0L);
                    if (at.offset() < start || at.offset() > end) {
                        throw new SessionException("Offset " + at.offset() + " is outside partition "
                                + partition.partition() + " of topic " + partition.topic() + ", where " + start + " to "
                                + end + " is valid. Nothing was reset.");
                    }
                    return at.offset();
                });
        }
        return offsets;
    }

    private void refuseOtherMembers(String group) {
        Set<String> ours = readers.members(group).stream().map(Member::clientId).collect(Collectors.toSet());
        List<String> others = cluster.members(group).orElse(List.of()).stream()
                .filter(member -> !ours.contains(member.clientId()))
                .map(member -> member.clientId() + " at " + member.host())
                .toList();
        if (!others.isEmpty()) {
            throw new SessionException("Group " + group + " has members outside this Kafka Session on this node: "
                    + String.join(", ", others) + ". Stop them first. Nothing was reset.");
        }
    }

    static SessionException unknownGroup(String group) {
        return new SessionException("Kafka knows no group " + group + ". Check Consumer Group ID.");
    }
}
