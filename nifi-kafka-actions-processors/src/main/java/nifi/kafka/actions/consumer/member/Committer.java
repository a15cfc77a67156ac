package nifi.kafka.actions.consumer.member;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import nifi.kafka.actions.common.Clock;
import nifi.kafka.actions.consumer.CommitLimits;
import nifi.kafka.actions.consumer.partition.OwnedPartition;
import nifi.kafka.actions.kafka.Commit;
import nifi.kafka.actions.kafka.GroupClient;
import nifi.kafka.actions.ledger.Checkpoint;
import nifi.kafka.actions.ledger.CheckpointFormat;
import nifi.kafka.actions.ledger.CommittedState;
import nifi.kafka.actions.state.History;
import org.apache.kafka.common.TopicPartition;

/**
 * Sends the ledgers' checkpoints to the broker. Each topic has at most one commit on its way, so acknowledgements that
 * come meanwhile share the next one, and a topic that Kafka refuses does not hold up the others.
 */
final class Committer {

    /** The pace of commits that nobody waits for, and of attempts after a routine failure. */
    private static final long PAUSE_MILLIS = 100;

    private static final long PAUSE_AFTER_REFUSAL_MILLIS = 1_000;

    /** Under {@code group.protocol=consumer}, an offset's retention counts from its last commit. */
    private static final long RENEW_MILLIS = Duration.ofMinutes(10).toMillis();

    private record Proposal(OwnedPartition partition, Checkpoint checkpoint, int leaderEpoch, long revision) {
        int tailLength() {
            return CheckpointFormat.tail(checkpoint).length();
        }
    }

    private final GroupClient client;
    private final History history;
    private final Alarms alarms;
    private final Clock clock;
    private final Set<String> topicsInFlight = new HashSet<>();
    private final Map<String, Long> retryAt = new HashMap<>();
    private final Map<String, Long> restsUntil = new HashMap<>();
    private final long minIntervalMillis;
    private int roomForMarks;
    private long routineAt;
    private long renewAt;

    Committer(GroupClient client, CommitLimits limits, History history, Alarms alarms, Clock clock) {
        this.history = history;
        this.alarms = alarms;
        this.clock = clock;
        this.client = client;
        minIntervalMillis = limits.minInterval().toMillis();
        roomForMarks = limits.metadataBytes() - CheckpointFormat.HEADER_LENGTH;
        renewAt = clock.millis() + RENEW_MILLIS;
    }

    boolean isWaiting() {
        return !topicsInFlight.isEmpty();
    }

    /** Starts the commits that are due, without waiting. */
    void tick(Collection<OwnedPartition> partitions) {
        long now = clock.millis();
        if (now >= renewAt) {
            renewAt = now + RENEW_MILLIS;
            partitions.forEach(partition -> partition.confirmations.renew());
        }
        boolean routine = now >= routineAt;
        if (routine) {
            routineAt = now + PAUSE_MILLIS;
            retryAt.values().removeIf(time -> time <= now);
        }
        Predicate<OwnedPartition> hasRested = restedAt(now);
        partitions.forEach(partition -> partition.confirmations.expire(now));
        Predicate<OwnedPartition> isDue = it -> (routine || it.confirmations.isUrgent())
                && !topicsInFlight.contains(it.partitionId.topic())
                && !retryAt.containsKey(it.partitionId.topic())
                && hasRested.test(it);
        propose(partitions, isDue).forEach((topic, ofTopic) -> {
            topicsInFlight.add(topic);
            rest(topic);
            client.commit(offsets(ofTopic), result -> {
                topicsInFlight.remove(topic);
                settle(topic, ofTopic, result);
            });
        });
    }

    /** As {@link #commitNow}, for each pass of a handover. It keeps to Min Commit Interval. */
    void commitIfDue(Collection<OwnedPartition> partitions, long deadline) {
        commitOnce(partitions, restedAt(clock.millis()), deadline);
    }

    /** Commits what has changed and waits, for use where the loop cannot poll. Gives up at the deadline. */
    void commitNow(Collection<OwnedPartition> partitions, long deadline) {
        int roomBefore;
        do {
            roomBefore = roomForMarks;
            commitOnce(partitions, it -> true, deadline);
        } while (roomForMarks < roomBefore);
    }

    private void commitOnce(Collection<OwnedPartition> partitions, Predicate<OwnedPartition> isDue, long deadline) {
        propose(partitions, isDue).forEach((topic, ofTopic) -> {
            long left = Math.max(0, deadline - clock.millis());
            settle(topic, ofTopic, client.commitNow(offsets(ofTopic), left));
        });
    }

    private void rest(String topic) {
        restsUntil.put(topic, clock.millis() + minIntervalMillis);
    }

    /** The partitions for which Min Commit Interval has passed since their topic's last commit was sent or answered. */
    private Predicate<OwnedPartition> restedAt(long now) {
        restsUntil.values().removeIf(time -> time <= now);
        return it -> !restsUntil.containsKey(it.partitionId.topic());
    }

    /** The commits to send, by topic. A partition whose checkpoint has not changed is confirmed at once, with no commit. */
    private Map<String, List<Proposal>> propose(
            Collection<OwnedPartition> partitions, Predicate<OwnedPartition> isDue) {
        Map<String, List<Proposal>> proposals = new HashMap<>();
        for (OwnedPartition partition : partitions) {
            if (partition.confirmations.isBehind() && isDue.test(partition)) {
                Checkpoint checkpoint = partition.propose(roomForMarks);
                Checkpoint confirmed = partition.ledger.committed().checkpoint();
                long revision = partition.confirmations.revision();
                if (checkpoint.isNewsAfter(confirmed) || partition.confirmations.needsCommit()) {
                    proposals
                            .computeIfAbsent(partition.partitionId.topic(), topic -> new ArrayList<>())
                            .add(new Proposal(partition, checkpoint, partition.ledger.positionLeaderEpoch(), revision));
                } else {
                    partition.confirmations.confirm(confirmed, revision);
                }
            }
        }
        return proposals;
    }

    private void settle(String topic, List<Proposal> proposals, GroupClient.CommitResult result) {
        rest(topic);
        switch (result.kind()) {
            case CONFIRMED ->
                proposals.forEach(proposal -> {
                    proposal.partition().confirmations.confirm(proposal.checkpoint(), proposal.revision());
                    history.note(proposal.partition().partitionId, proposal.checkpoint());
                });
            case METADATA_TOO_LARGE -> makeRoom(topic, proposals);
            case TRY_AGAIN -> {
                retryAt.put(topic, clock.millis());
                proposals.forEach(proposal -> proposal.partition().confirmations.failed(result.reason()));
            }
            case REFUSED -> refuse(topic, proposals, result.reason());
        }
    }

    private void makeRoom(String topic, List<Proposal> proposals) {
        Proposal longest = Collections.max(proposals, Comparator.comparingInt(Proposal::tailLength));
        if (longest.tailLength() == 0) {
            refuse(
                    topic,
                    proposals,
                    "Its metadata is too long. Raise the broker's offset.metadata.max.bytes to at least "
                            + CheckpointFormat.HEADER_LENGTH + ".");
            return;
        }
        roomForMarks = Math.min(roomForMarks, longest.tailLength() * 3 / 4);
        proposals.forEach(proposal -> proposal.partition().ledger.committed().withdrawPromise());
        CommittedState recorded = longest.partition().ledger.committed();
        Checkpoint marksAlone = recorded.checkpoint().withoutFailures();
        if (longest.checkpoint().failures().isEmpty()
                && longest.tailLength() <= CheckpointFormat.tail(marksAlone).length()) {
            recorded.shedMarks();
        }
    }

    private void refuse(String topic, List<Proposal> proposals, String reason) {
        retryAt.put(topic, clock.millis() + PAUSE_AFTER_REFUSAL_MILLIS);
        proposals.forEach(proposal -> proposal.partition().confirmations.refused(reason));
        alarms.raise(
                "commit " + topic,
                "Kafka refuses the commits of group "
                        + proposals.getFirst().partition().partitionId.group() + " for topic " + topic + ": " + reason
                        + " Nothing is lost, and the commit is tried again.");
    }

    private static Map<TopicPartition, Commit> offsets(List<Proposal> proposals) {
        return proposals.stream()
                .collect(Collectors.toMap(
                        it -> it.partition().partitionId.id(), it -> Commit.of(it.checkpoint(), it.leaderEpoch())));
    }
}
