package nifi.kafka.actions.consumer.partition;

import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SequencedSet;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import nifi.kafka.actions.common.Clock;
import nifi.kafka.actions.kafka.GroupPartition;
import nifi.kafka.actions.ledger.Receipt;

/**
 * Finds deliveries whose FlowFile has vanished, without flooding a flow that is only slow or stopped.
 *
 * <p>Age alone says nothing: a long queue is old and healthy. So nothing is resent while the oldest deliveries keep
 * coming back. Once they have stood still for the timeout, a few go out again as probes. If a probe returns before its
 * original, the original is not in the queue, and everything overdue from before the probe follows.
 * NiFi's queues are not in order, so that leaves out the deliveries of which the lineage knows a FlowFile.
 */
public final class Watchdog {
    /** Asks the lineage, off the member's thread. */
    public interface Lookout {
        /** Raises a bulletin, whose text depends on where these deliveries were last seen. */
        void tell(List<Receipt> receipts, Function<Map<Receipt, String>, String> message);

        /** Answers later, on the member's thread, with those that have a FlowFile in the flow. */
        void findAlive(List<Receipt> receipts, Consumer<Set<Receipt>> answer);
    }

    private static final int MAX_PROBES = 3;

    /** The wait between rounds of probes doubles this often: to 32 timeouts, or to 4 while other work gets through. */
    private static final int MAX_DOUBLINGS = 5;

    private static final int MAX_DOUBLINGS_WHILE_ALIVE = 2;

    private final Clock clock;
    private final Lookout lookout;
    private final DeliverySchedule schedule;
    private final long timeout;

    /** Deliveries sent this close together count as equally old, because NiFi's queues reorder them. */
    private final long generation;

    private long progressAt;
    private long probedAt;
    private int rounds;
    private boolean aliveSinceProbe;
    private long provenLostUpTo = -1;
    private boolean isAsking;

    /** The deliveries sent up to this time count as lost, except those in {@link #alive}. It is -1 if there are none. */
    private long lostUpTo = -1;

    private Set<Receipt> alive = Set.of();

    public Watchdog(Duration redeliveryTimeout, DeliverySchedule schedule, Clock clock, Lookout lookout) {
        this.clock = clock;
        this.lookout = lookout;
        this.schedule = schedule;
        timeout = redeliveryTimeout.toMillis();
        generation = timeout / 4;
    }

    /**
     * Notes that a FlowFile of the delivery has reached the end of some path. Call it before the delivery changes.
     *
     * @param endsAttempt false for a mere part, whose siblings may be queued before a stopped processor
     */
    void heardOf(Delivery delivery, int attempt, boolean endsAttempt) {
        Delivery oldest = schedule.oldestSent();
        boolean isProbe =
                delivery.isTimedOut() && delivery.state() == Delivery.State.SENT && attempt == delivery.attempts();
        if (isProbe && !endsAttempt) {
            return;
        }
        aliveSinceProbe = true;
        if (isProbe) {
            provenLostUpTo = Math.max(provenLostUpTo, delivery.sentAt());
            rounds = 0;
        } else if (delivery.isTimedOut() || oldest == null || delivery.sentAt() <= oldest.sentAt() + generation) {
            progressAt = clock.millis();
            rounds = 0;
        }
    }

    /** Sends overdue deliveries again, through the partition that owns each. */
    public void tick(Function<GroupPartition, OwnedPartition> owners) {
        long now = clock.millis();
        if (provenLostUpTo >= 0 && !isAsking) {
            long until = Math.min(provenLostUpTo, now - timeout);
            provenLostUpTo = -1;
            isAsking = true;
            lookout.findAlive(
                    schedule.sentNoLaterThan(until)
                            .map(it -> Objects.requireNonNull(it.receipt()))
                            .toList(),
                    found -> {
                        isAsking = false;
                        lostUpTo = until;
                        alive = found;
                    });
        }
        if (lostUpTo >= 0) {
            List<Delivery> lost = schedule.sentNoLaterThan(lostUpTo)
                    .filter(it -> !alive.contains(it.receipt()))
                    .toList();
            lostUpTo = -1;
            alive = Set.of();
            resend(lost, owners, "Taken as lost, because a later copy of another event came through");
        }
        Delivery oldest = schedule.oldestSent();
        if (isAsking
                || oldest == null
                || now - Math.max(progressAt, oldest.sentAt()) < timeout
                || now < nextRoundAt()) {
            return;
        }
        List<Delivery> overdue = schedule.sentNoLaterThan(now - timeout).toList();
        rounds++;
        SequencedSet<Delivery> probes = overdue.stream()
                .takeWhile(delivery -> delivery.sentAt() <= oldest.sentAt() + generation)
                .limit(Math.min(rounds, MAX_PROBES))
                .collect(Collectors.toCollection(LinkedHashSet::new));
        if (rounds > MAX_PROBES && aliveSinceProbe) {
            // The oldest may be events that the flow drops every time. They must not hide a newer loss.
            overdue.reversed().stream()
                    .filter(delivery -> !delivery.isTimedOut())
                    .findFirst()
                    .ifPresent(probes::add);
        }
        probedAt = now;
        aliveSinceProbe = false;
        resend(List.copyOf(probes), owners, "Overdue FlowFiles: " + overdue.size() + ". Tried first");
    }

    private long nextRoundAt() {
        int doublings = Math.min(rounds - 1, aliveSinceProbe ? MAX_DOUBLINGS_WHILE_ALIVE : MAX_DOUBLINGS);
        return rounds == 0 ? 0 : probedAt + (timeout << doublings);
    }

    private void resend(List<Delivery> deliveries, Function<GroupPartition, OwnedPartition> owners, String which) {
        if (deliveries.isEmpty()) {
            return;
        }
        Map<Receipt, String> named = new LinkedHashMap<>();
        deliveries.stream()
                .limit(MAX_PROBES + 1)
                .forEach(delivery -> named.merge(
                        Objects.requireNonNull(delivery.receipt()), describe(delivery), (first, second) -> first));
        lookout.tell(
                List.copyOf(named.keySet()),
                lastSeen -> "Not finished: "
                        + named.keySet().stream()
                                .map(receipt -> named.get(receipt)
                                        + (lastSeen.containsKey(receipt)
                                                ? ", last seen at " + lastSeen.get(receipt)
                                                : ""))
                                .collect(Collectors.joining("; "))
                        + ". " + which + ", and delivered again: "
                        + deliveries.size()
                        + ". Look for a stopped processor, or a path that"
                        + " ends in none of CommitOffsets, RetryEvents and DeadLetterEvents. If the flow is only slow, raise"
                        + " Redelivery Timeout.");
        deliveries.forEach(it -> owners.apply(it.partitionId).comeAgainIfSent(it, Cause.Plain.TIMED_OUT));
    }

    private String describe(Delivery delivery) {
        return delivery.partitionId + ", offset " + delivery.range + ", open for "
                + TimeUnit.MILLISECONDS.toSeconds(clock.millis() - delivery.firstSentAt()) + " sec"
                + delivery.describe(clock.millis())
                        .lastSeenAt()
                        .map(end -> " (" + end + ")")
                        .orElse("");
    }
}
