package nifi.kafka.actions.session;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import nifi.kafka.actions.ledger.Checkpoint;
import nifi.kafka.actions.ledger.CheckpointFormat;
import nifi.kafka.actions.ledger.Range;
import org.apache.kafka.common.TopicPartition;

/** What reconciliation may see of a {@link Cluster}, free of Kafka's types. Failures are {@link SessionException}s. */
public final class Survey {
    /** One partition of a topic. */
    public record Log(String topic, int partition) {}

    /** A group's committed offset, with the checkpoint if we wrote it. */
    public record Commit(long offset, Optional<Checkpoint> checkpoint) {}

    private final Cluster cluster;

    public Survey(Cluster cluster) {
        this.cluster = cluster;
    }

    public Cluster.Topic describe(String topic) {
        return KafkaErrors.explained(() -> cluster.describe(topic));
    }

    /** Leaves out the topics that do not exist. */
    public Map<String, Cluster.Topic> describe(Set<String> topics) {
        return KafkaErrors.explained(() -> cluster.describe(topics));
    }

    public Map<Log, Commit> commits(String group) {
        return byLog(
                () -> cluster.committed(group),
                commit -> new Commit(commit.offset(), CheckpointFormat.decode(commit.offset(), commit.metadata())));
    }

    public Map<Log, Long> earliest(Cluster.Topic topic) {
        return byLog(() -> cluster.earliest(topic.partitions()), offset -> offset);
    }

    public long earliest(Log log) {
        return KafkaErrors.explained(() -> cluster.earliest(List.of(partition(log))))
                .getOrDefault(partition(log), 0L);
    }

    /** See {@link Cluster#latest}. */
    public Map<Log, Long> latest(Cluster.Topic topic) {
        return byLog(() -> cluster.latest(topic.partitions()), offset -> offset);
    }

    /** See {@link Cluster#read}. */
    public void read(Log log, Range range, Predicate<Event> visitor) {
        KafkaErrors.explained(() -> {
            cluster.read(partition(log), List.of(range), visitor);
            return range;
        });
    }

    private static TopicPartition partition(Log log) {
        return new TopicPartition(log.topic(), log.partition());
    }

    private static <T, R> Map<Log, R> byLog(Supplier<Map<TopicPartition, T>> question, Function<T, R> convert) {
        Map<Log, R> answers = new HashMap<>();
        KafkaErrors.explained(question)
                .forEach((partition, answer) ->
                        answers.put(new Log(partition.topic(), partition.partition()), convert.apply(answer)));
        return answers;
    }
}
