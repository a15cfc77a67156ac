package nifi.kafka.actions.api;

import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import nifi.kafka.actions.ledger.Receipt;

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
        return lag(position.orElse(earliest), earliest, end);
    }

    public static long lag(long position, long earliest, long end) {
        return Math.max(0, end - Math.max(earliest, position));
    }

    /** The open deliveries. */
    public record Open(int deliveries, Optional<Oldest> oldest) {}

    /**
     * The open delivery that was first handed out longest ago.
     *
     * @param receipt of its latest FlowFile
     * @param lastSeenAt the component that last reported on one of its FlowFiles, or how one of them ended
     */
    public record Oldest(
            long offset, Duration age, int attempt, Optional<Receipt> receipt, Optional<String> lastSeenAt) {
        public Oldest seenAt(Map<Receipt, String> components) {
            return new Oldest(offset, age, attempt, receipt, lastSeenAt.or(() -> receipt.map(components::get)));
        }
    }
}
