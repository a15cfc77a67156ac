package nifi.kafka.actions.kafka;

import java.security.SecureRandom;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import nifi.kafka.actions.ledger.Checkpoint;
import nifi.kafka.actions.ledger.CheckpointFormat;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** A group's offset in one partition, as Kafka stores it. */
public record Commit(long offset, int leaderEpoch, String metadata) {
    private static final SecureRandom EPOCHS = new SecureRandom();

    public static Commit of(Checkpoint checkpoint, int leaderEpoch) {
        return new Commit(checkpoint.position(), leaderEpoch, CheckpointFormat.encode(checkpoint));
    }

    /** The first checkpoint of an epoch that no earlier receipt has. */
    public static Checkpoint newEpoch(String topicId, long position) {
        return Checkpoint.begin(topicId, EPOCHS.nextLong(Long.MAX_VALUE), position);
    }

    public static Optional<Checkpoint> checkpointOf(@Nullable Commit commit) {
        return commit == null ? Optional.empty() : commit.checkpoint();
    }

    /** Nothing if another client made the commit. */
    public Optional<Checkpoint> checkpoint() {
        return CheckpointFormat.decode(offset, metadata);
    }

    static Map<TopicPartition, OffsetAndMetadata> forKafka(Map<TopicPartition, Commit> commits) {
        return commits.keySet().stream()
                .collect(Collectors.toMap(
                        id -> id, id -> Objects.requireNonNull(commits.get(id)).forKafka()));
    }

    OffsetAndMetadata forKafka() {
        return new OffsetAndMetadata(offset, leaderEpoch < 0 ? Optional.empty() : Optional.of(leaderEpoch), metadata);
    }
}
