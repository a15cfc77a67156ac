package nifi.kafka.actions.session;

import java.time.Duration;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import nifi.kafka.actions.ledger.Checkpoint;
import nifi.kafka.actions.ledger.CheckpointFormat;
import org.apache.kafka.clients.admin.MemberDescription;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Says where a group stands. It changes nothing, and is thread-safe. */
public final class OffsetReports {
    private final KafkaCluster cluster;
    private final Readers readers;

    OffsetReports(KafkaCluster cluster, Readers readers) {
        this.cluster = cluster;
        this.readers = readers;
    }

    public List<PartitionStatus> read(String group, String topic, OptionalInt partition) {
        return KafkaErrors.explained(() -> statuses(group, topic, partition));
    }

    public GroupStatus groupStatus(String group, String topic) {
        return KafkaErrors.explained(() -> groupStatus(cluster, group, topic));
    }

    public static GroupStatus groupStatus(KafkaCluster cluster, String group, String topic) {
        Collection<TopicPartition> committed = cluster.committed(group).keySet();
        if (committed.stream().anyMatch(partition -> partition.topic().equals(topic))) {
            return GroupStatus.KNOWN;
        }
        Optional<Collection<MemberDescription>> members = cluster.members(group);
        if (committed.isEmpty() && members.isEmpty()) {
            return GroupStatus.UNKNOWN;
        }
        return members.orElse(List.of()).stream()
                        .flatMap(member -> member.assignment().topicPartitions().stream())
                        .anyMatch(partition -> partition.topic().equals(topic))
                ? GroupStatus.KNOWN
                : GroupStatus.NEW_TO_TOPIC;
    }

    /** Whether this service has a member in the group on this node. Only a member knows its open deliveries. */
    public boolean hasMemberHere(String group) {
        return !readers.members(group).isEmpty();
    }

    private List<PartitionStatus> statuses(String group, String topic, OptionalInt partition) {
        Cluster.Topic described = cluster.describe(topic);
        List<TopicPartition> partitions = described.partitions(partition);
        // Asked before the positions, so that events which are finished and then removed meanwhile count as no loss.
        Map<TopicPartition, Long> earliest = cluster.earliest(partitions);
        Map<TopicPartition, OffsetAndMetadata> committed = cluster.committed(group);
        if (committed.isEmpty() && cluster.members(group).isEmpty()) {
            throw Offsets.unknownGroup(group);
        }
        Map<TopicPartition, PartitionStatus.Open> open = new HashMap<>();
        for (Member member : readers.members(group)) {
            open.putAll(cluster.await(member.inspect(owned -> owned.stream()
                    .filter(each -> each.id.topic().equals(topic))
                    .collect(Collectors.toMap(each -> each.id, OffsetReports::open)))));
        }
        Map<TopicPartition, Long> latest = cluster.latest(partitions);
        return partitions.stream()
                .map(each -> new PartitionStatus(
                        each.partition(),
                        Stream.ofNullable(committed.get(each))
                                .mapToLong(OffsetAndMetadata::offset)
                                .findAny(),
                        earliest.getOrDefault(each, 0L),
                        latest.getOrDefault(each, 0L),
                        removed(described, committed.get(each), earliest.getOrDefault(each, 0L)),
                        Optional.ofNullable(open.get(each))))
                .toList();
    }

    private static long removed(Cluster.Topic topic, @Nullable OffsetAndMetadata commit, long earliest) {
        if (commit == null || commit.offset() >= earliest) {
            return 0;
        }
        long done = CheckpointFormat.decode(commit.offset(), commit.metadata())
                .filter(checkpoint -> topic.hasId(checkpoint.topicId()))
                .map(Checkpoint::marks)
                .orElse(List.of())
                .stream()
                .mapToLong(mark -> Math.max(0, Math.min(mark.next(), earliest) - mark.first()))
                .sum();
        return earliest - commit.offset() - done;
    }

    private static PartitionStatus.Open open(OwnedPartition partition) {
        return new PartitionStatus.Open(
                partition.deliveries.size(),
                partition.deliveries.stream()
                        .min(Comparator.comparingLong(delivery -> delivery.firstSentAt))
                        .map(delivery -> new PartitionStatus.Oldest(
                                delivery.range.first(),
                                Duration.ofMillis(Clock.SYSTEM.millis() - delivery.firstSentAt),
                                delivery.attempts)));
    }
}
