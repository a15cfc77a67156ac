package nifi.kafka.actions.session;

import java.security.SecureRandom;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Stream;
import nifi.kafka.actions.ledger.Checkpoint;
import nifi.kafka.actions.ledger.CheckpointFormat;
import nifi.kafka.actions.ledger.Ledger;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Decides where newly assigned partitions of one topic go on. It blocks, so it runs off the loop. */
final class Starts {
    /**
     * Where to go on.
     *
     * @param inherited whether the broker has that checkpoint already; otherwise it opens a new epoch
     * @param brokersTopicId which may differ from the checkpoint's, if that one is derived
     */
    record Start(Checkpoint checkpoint, int leaderEpoch, boolean inherited, String brokersTopicId) {}

    /**
     * What the last owner, this member, knew when it dropped the partition because its log had changed.
     *
     * @param leaderEpoch goes with the new start, so that the broker can tell of a further truncation below it
     */
    record Break(String topicId, OptionalLong rewrittenFrom, int leaderEpoch) {}

    private static final SecureRandom EPOCHS = new SecureRandom();

    private final Context context;
    private final String group;
    private final Cluster.Topic topic;
    private final Map<TopicPartition, OffsetAndMetadata> committed;
    private final boolean topicIsNew;
    private Map<Integer, List<Checkpoint>> stretches = Map.of();
    private List<Long> latest = List.of();

    /** A topic is new if it appeared while this member was running, so that all its events are new. */
    Starts(Context context, String name, boolean topicIsNew) {
        this.context = context;
        group = context.subscription().group();
        topic = context.cluster().describe(name);
        committed = context.cluster().committed(group);
        this.topicIsNew = topicIsNew;
    }

    static Checkpoint newEpoch(String topicId, long position) {
        return Checkpoint.begin(topicId, EPOCHS.nextLong(Long.MAX_VALUE), position);
    }

    static Optional<Checkpoint> checkpointOf(@Nullable OffsetAndMetadata commit) {
        return commit == null ? Optional.empty() : CheckpointFormat.decode(commit.offset(), commit.metadata());
    }

    Map<TopicPartition, Start> find(Map<TopicPartition, Optional<Break>> partitions) {
        // A group with checkpoints of its own goes on without NiFi's state, which may be unavailable.
        if (!partitions.keySet().stream()
                .allMatch(partition -> checkpointOf(committed.get(partition)).isPresent())) {
            stretches = context.history().stretches(group, topic);
            latest = latestStarts(topicIsNew
                    || !stretches.isEmpty()
                    || topic.partitions().stream().anyMatch(committed::containsKey));
        }
        Map<TopicPartition, Start> starts = new HashMap<>();
        Set<TopicPartition> withoutOffset = new HashSet<>();
        partitions.forEach((partition, broken) -> fromCommit(partition, broken)
                .ifPresentOrElse(start -> starts.put(partition, start), () -> withoutOffset.add(partition)));
        if (!withoutOffset.isEmpty()) {
            context.cluster()
                    .earliest(withoutOffset)
                    .forEach((partition, earliest) -> starts.put(
                            partition,
                            fromLog(partition, partitions.getOrDefault(partition, Optional.empty()), earliest)));
        }
        if (withoutOffset.stream()
                .anyMatch(partition ->
                        partitions.getOrDefault(partition, Optional.empty()).isEmpty()
                                && committed.containsKey(partition))) {
            context.alarms()
                    .raise(
                            "other topic " + topic.name(),
                            "The offsets of group " + group + " in topic " + topic.name()
                                    + " were committed for another topic of that name: it was recreated, or this is a mirror on another cluster. They say"
                                    + " nothing sure about this one, so it is read from its start, under new event ids. If a mirror's events up to some point are done,"
                                    + " move the group there with ManageOffsets' Reset.");
        }
        return starts;
    }

    /** Nothing if the group has no offset that holds for this log. */
    private Optional<Start> fromCommit(TopicPartition partition, Optional<Break> broken) {
        OffsetAndMetadata commit = committed.get(partition);
        if (commit == null
                || isRecreated(partition, broken)
                || broken.filter(it -> it.rewrittenFrom().isPresent()).isPresent()) {
            return Optional.empty();
        }
        Optional<Checkpoint> ours = checkpointOf(commit);
        String topicId = topicId(partition);
        return Optional.of(new Start(
                ours.map(it -> it.withTopicId(topicId)).orElseGet(() -> newEpoch(topicId, commit.offset())),
                commit.leaderEpoch().orElse(Ledger.NO_LEADER_EPOCH),
                ours.isPresent(),
                topic.id()));
    }

    /** A start below the log's is not raised to it: what retention has taken since is a loss to report. */
    private Start fromLog(TopicPartition partition, Optional<Break> broken, long earliest) {
        if (isRecreated(partition, broken)) {
            return new Start(newEpoch(topic.id(), earliest), Ledger.NO_LEADER_EPOCH, false, topic.id());
        }
        OptionalLong rewrittenFrom = broken.map(Break::rewrittenFrom).orElse(OptionalLong.empty());
        long position = earliest;
        int leaderEpoch = Ledger.NO_LEADER_EPOCH;
        if (rewrittenFrom.isPresent()) {
            position = Math.max(earliest, rewrittenFrom.getAsLong());
            leaderEpoch = position > earliest ? broken.orElseThrow().leaderEpoch() : leaderEpoch;
        } else if (stretches.containsKey(partition.partition())) {
            // The offset has expired or was deleted, and the history still knows how far the group had come.
            position = Math.min(
                    earliest, lastKnown(partition).map(Checkpoint::position).orElse(earliest));
        } else if (partition.partition() < latest.size()) {
            position = latest.get(partition.partition());
        }
        return new Start(newEpoch(topicId(partition), position), leaderEpoch, false, topic.id());
    }

    private boolean isRecreated(TopicPartition partition, Optional<Break> broken) {
        return Stream.concat(
                        checkpointOf(committed.get(partition)).map(Checkpoint::topicId).stream(),
                        broken.map(Break::topicId).stream())
                .anyMatch(id -> !topic.hasId(id));
    }

    private String topicId(TopicPartition partition) {
        return topic.idAfter(checkpointOf(committed.get(partition))
                .or(() -> lastKnown(partition))
                .map(Checkpoint::topicId));
    }

    private Optional<Checkpoint> lastKnown(TopicPartition partition) {
        return Optional.ofNullable(stretches.get(partition.partition()))
                .map(List::getLast)
                .filter(last -> topic.hasId(last.topicId()));
    }

    /** Where {@code Latest} began, for the partitions that were there when the group first met the topic. */
    private List<Long> latestStarts(boolean metBefore) {
        if (context.subscription().startingPosition() != Subscription.StartingPosition.LATEST) {
            return List.of();
        }
        return context.history().start(group, topic, () -> {
            if (metBefore) {
                return List.of();
            }
            Map<TopicPartition, Long> ends = context.cluster().latest(topic.partitions());
            return topic.partitions().stream()
                    .map(partition -> ends.getOrDefault(partition, 0L))
                    .toList();
        });
    }
}
