package nifi.kafka.actions.session;

import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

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

    private List<PartitionStatus> statuses(String group, String topic, OptionalInt partition) {
        List<TopicPartition> partitions = cluster.describe(topic).partitions(partition);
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
        Map<TopicPartition, Long> earliest = cluster.earliest(partitions);
        Map<TopicPartition, Long> latest = cluster.latest(partitions);
        return partitions.stream()
                .map(each -> new PartitionStatus(
                        each.partition(),
                        Stream.ofNullable(committed.get(each))
                                .mapToLong(OffsetAndMetadata::offset)
                                .findAny(),
                        earliest.getOrDefault(each, 0L),
                        latest.getOrDefault(each, 0L),
                        Optional.ofNullable(open.get(each))))
                .toList();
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
