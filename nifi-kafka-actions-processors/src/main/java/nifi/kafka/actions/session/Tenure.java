package nifi.kafka.actions.session;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** How long a member stays in its group: while its processor runs, and then for as long as that spares duplicates. */
final class Tenure {
    /** Bounds a stop or rebalance while the broker is away. A commit that misses it only costs duplicates. */
    static final long LAST_COMMIT_MILLIS = 3_000;

    /** Under After Each Read, a session that is being committed needs no longer than this to say so. */
    private static final long SESSION_COMMIT_MILLIS = 1_000;

    private static final long NEVER = Long.MAX_VALUE;

    private enum Phase {
        RUNNING,
        /** The processor is stopped; the member stays for the deliveries that are still in the flow. */
        STOPPED,
        /** The processor has started again; its new member joins once this one's deliveries have stopped coming in. */
        RETIRING,
        LEAVING
    }

    /** The revisions that the broker should confirm before the member goes, and how long that may take. */
    private record Farewell(Map<OwnedPartition, Long> revisions, long deadline) {
        boolean isConfirmed(OwnedPartition partition) {
            return partition.confirmations.hasConfirmed(revisions.getOrDefault(partition, 0L));
        }
    }

    private final Context context;
    private final long handoverWait;
    private Phase phase = Phase.RUNNING;
    private long leaveBy = NEVER;
    private long heardAt;
    private @Nullable Farewell farewell;

    Tenure(Context context) {
        this.context = context;
        handoverWait = context.timing().handoverWait().toMillis();
    }

    boolean isRunning() {
        return phase == Phase.RUNNING;
    }

    /** When the member stops waiting for the flow. */
    long leaveBy() {
        return leaveBy;
    }

    void stop() {
        if (phase == Phase.RUNNING) {
            phase = Phase.STOPPED;
            leaveBy = context.now() + context.subscription().redeliveryTimeout().toMillis();
        }
    }

    void retire() {
        if (phase == Phase.STOPPED) {
            phase = Phase.RETIRING;
            leaveBy = NEVER;
            heardOfFlow();
        }
    }

    void leave(Duration wait) {
        phase = Phase.LEAVING;
        long atLeast = context.uses(Subscription.CommitStrategy.AFTER_EACH_READ) ? SESSION_COMMIT_MILLIS : 0;
        leaveBy = Math.min(leaveBy, context.now() + Math.max(atLeast, wait.toMillis()));
    }

    /** A stopped member must not keep partitions from those who could read them. */
    void groupRebalanced() {
        if (phase == Phase.STOPPED) {
            leave(context.timing().handoverWait());
        }
    }

    void heardOfFlow() {
        heardAt = context.now();
    }

    /**
     * For a member that no longer runs: waits for the flow, and then for one more commit. That one is awaited pass by
     * pass, because a rebalance refuses commits until the consumer has polled.
     */
    boolean isOver(List<OwnedPartition> partitions) {
        long now = context.now();
        for (OwnedPartition partition : partitions) {
            partition.leaving = true;
            partition.givenUp |= phase == Phase.RETIRING && now - heardAt >= handoverWait;
        }
        if (farewell == null) {
            if (now < leaveBy && partitions.stream().anyMatch(OwnedPartition::isInFlow)) {
                return false;
            }
            farewell = new Farewell(
                    partitions.stream()
                            .collect(Collectors.toMap(
                                    partition -> partition, partition -> partition.confirmations.renew())),
                    now + LAST_COMMIT_MILLIS);
        }
        return now >= farewell.deadline() || partitions.stream().allMatch(farewell::isConfirmed);
    }
}
