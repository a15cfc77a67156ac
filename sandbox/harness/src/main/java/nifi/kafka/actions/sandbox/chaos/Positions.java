package nifi.kafka.actions.sandbox.chaos;

import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.common.TopicPartition;

/** Turns one group's committed offsets into ids. A partition holds its events in the order of their ids, as {@link Load} checks. */
final class Positions {
    /** The first event of a partition that is not committed. */
    private record Next(long offset, int id) {}

    private final Map<TopicPartition, Next> next = new HashMap<>();

    /** Returns the events below these offsets that were not committed before. */
    IntStream passedBy(Map<TopicPartition, Long> offsets) {
        IntStream.Builder passed = IntStream.builder();
        offsets.forEach((partition, offset) -> walk(partition, offset, passed));
        return passed.build();
    }

    void advance(Map<TopicPartition, Long> offsets) {
        offsets.forEach((partition, offset) -> next.put(partition, walk(partition, offset, IntStream.builder())));
    }

    /** Returns the lowest id that is not committed. */
    int firstUncommitted() {
        return Events.partitions().stream()
                .mapToInt(partition -> nextOf(partition).id())
                .min()
                .orElseThrow();
    }

    private Next walk(TopicPartition partition, long offset, IntStream.Builder passed) {
        Next at = nextOf(partition);
        while (at.offset() < offset) {
            passed.add(at.id());
            at = new Next(at.offset() + 1, firstFrom(at.id() + 1, partition));
        }
        return at;
    }

    private Next nextOf(TopicPartition partition) {
        return next.computeIfAbsent(partition, any -> new Next(0, firstFrom(0, partition)));
    }

    private static int firstFrom(int id, TopicPartition partition) {
        int found = id;
        while (!Events.partition(found).equals(partition)) {
            found++;
        }
        return found;
    }
}
