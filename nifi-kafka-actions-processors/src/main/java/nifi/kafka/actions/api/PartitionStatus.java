package nifi.kafka.actions.api;

import java.time.Duration;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * Where a group stands in one partition.
 *
 * @param position absent if the group has not committed there
 * @param removed the offsets from the position on that have left the log, less those that are marked as done
 * @param open absent unless this node owns the partition: no other knows
 */
public record PartitionStatus(
        int partition, OptionalLong position, long earliest, long end, long removed, Optional<Open> open) {
    /** The offsets from the position on that the log still has. */
    public long lag() {
        return Math.max(0, end - Math.max(earliest, position.orElse(earliest)));
    }

    /** The open deliveries. */
    public record Open(int deliveries, Optional<Oldest> oldest) {}

    /** The open delivery that was first handed out longest ago. */
    public record Oldest(long offset, Duration age, int attempt) {}
}
