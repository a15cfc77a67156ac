package nifi.kafka.actions.session;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import nifi.kafka.actions.ledger.Range;
import nifi.kafka.actions.ledger.TopicIds;
import org.apache.kafka.clients.admin.MemberDescription;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/** What can be asked of Kafka without joining a group. Every call blocks, for a bounded time, and is thread-safe. */
public interface Cluster {
    /**
     * A topic as it is now.
     *
     * @param id the brokers' own, which changes when the topic is recreated; the derived one if they give none
     * @param derivedId see {@link TopicIds#derive}
     */
    record Topic(String name, String id, String derivedId, int partitionCount) {
        public List<TopicPartition> partitions() {
            return IntStream.range(0, partitionCount)
                    .mapToObj(partition -> new TopicPartition(name, partition))
                    .toList();
        }

        /** That one partition, or all if none is given. */
        public List<TopicPartition> partitions(OptionalInt only) {
            if (only.isEmpty()) {
                return partitions();
            }
            if (only.getAsInt() >= partitionCount) {
                throw new SessionException("Topic " + name + " has no partition " + only.getAsInt() + ": it has 0 to "
                        + (partitionCount - 1) + ".");
            }
            return List.of(new TopicPartition(name, only.getAsInt()));
        }

        /** Whether what was stored under that topic id speaks of this topic. */
        public boolean hasId(String storedId) {
            return storedId.equals(id) || storedId.equals(derivedId) || storedId.equals(TopicIds.NONE);
        }

        /** The id for a partition to go on under. It keeps a derived one after the brokers' upgrade, so its events keep theirs. */
        String idAfter(Optional<String> storedId) {
            return storedId.filter(derivedId::equals).orElse(id);
        }
    }

    /** Tells this cluster from others. Empty if the brokers give no id. */
    String id();

    /** Without Kafka's internal topics. */
    Set<String> topicNames();

    /** Leaves out the topics that do not exist. */
    Map<String, Topic> describe(Collection<String> topics);

    /** Throws {@link SessionException} if there is no such topic. */
    default Topic describe(String name) {
        Topic topic = describe(List.of(name)).get(name);
        if (topic == null) {
            throw new SessionException("Topic " + name + " does not exist.");
        }
        return topic;
    }

    Map<TopicPartition, OffsetAndMetadata> committed(String group);

    /** Absent if the broker does not know the group. */
    Optional<Collection<MemberDescription>> members(String group);

    /** The broker allows this only while the group has no members. */
    void setOffsets(String group, Map<TopicPartition, OffsetAndMetadata> offsets);

    Map<TopicPartition, Long> earliest(Collection<TopicPartition> partitions);

    /** The end of what a {@code read_committed} consumer can see. */
    Map<TopicPartition, Long> latest(Collection<TopicPartition> partitions);

    /**
     * Shows the visitor every event that the log still holds in the ranges, in one pass, until it returns false. It
     * throws rather than return early, so an event that was not shown is truly gone.
     */
    void read(TopicPartition partition, List<Range> ascending, Predicate<Event> visitor);
}
