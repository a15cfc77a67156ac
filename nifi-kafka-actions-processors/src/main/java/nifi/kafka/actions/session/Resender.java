package nifi.kafka.actions.session;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import nifi.kafka.actions.ledger.Range;
import nifi.kafka.actions.ledger.Ranges;
import org.apache.kafka.common.TopicPartition;

/** Gets the events of due deliveries again, from memory or from Kafka: one partition at a time, in one pass. */
final class Resender {
    private static final long RETRY_MILLIS = 1_000;

    /** Enough that a pass is worth its fetch, whatever Max Events is. */
    private static final int MAX_DELIVERIES = 5_000;

    /** The events that were read, by offset. All that the log holds of the wanted ones below {@code until} are there. */
    private record Found(NavigableMap<Long, Event> events, long until) {}

    private final Context context;
    private final Schedule schedule;
    private boolean reading;

    Resender(Context context, Schedule schedule) {
        this.context = context;
        this.schedule = schedule;
    }

    /** Call it only when what was read before has gone out, so that one pass is the most that memory holds. */
    void tick() {
        long now = context.now();
        if (reading || !schedule.hasDueAt(now)) {
            return;
        }
        OwnedPartition partition = schedule.dueAt(now).findFirst().orElseThrow().partition;
        List<Delivery> unread = new ArrayList<>();
        for (Delivery delivery : schedule.dueAt(now)
                .limit(MAX_DELIVERIES)
                .filter(each -> each.partition == partition)
                .sorted(Comparator.comparingLong(each -> each.range.first()))
                .toList()) {
            if (delivery.events.isEmpty()) {
                unread.add(delivery);
            } else {
                partition.refill(delivery, delivery.events);
            }
        }
        if (!unread.isEmpty()) {
            reading = true;
            List<Range> ranges = unread.stream().map(delivery -> delivery.range).toList();
            context.mailbox()
                    .inBackground(
                            () -> read(partition.place.topicPartition(), partition.source.topicId(), ranges),
                            found -> refill(partition, unread, found),
                            failure -> postpone(partition, unread, failure));
        }
    }

    private Found read(TopicPartition partition, String topicId, List<Range> ranges) {
        NavigableMap<Long, Event> events = new TreeMap<>();
        AtomicLong bytes = new AtomicLong();
        long atLeastUntil = ranges.getFirst().next();
        AtomicLong until = new AtomicLong(Long.MAX_VALUE);
        context.cluster().read(partition, ranges, event -> {
            if (bytes.addAndGet(event.bytes()) > Limits.HANDOUT_BYTES && event.offset() >= atLeastUntil) {
                until.set(event.offset());
                return false;
            }
            events.put(event.offset(), event);
            return true;
        });
        if (!context.cluster().describe(partition.topic()).hasId(topicId)) {
            throw new SessionException("The topic was recreated.");
        }
        return new Found(events, until.get());
    }

    private void refill(OwnedPartition partition, List<Delivery> deliveries, Found found) {
        if (found.events().values().stream()
                .anyMatch(event -> partition.ledger.contradicts(event.offset(), event.leaderEpoch()))) {
            postpone(partition, deliveries, new SessionException("The log was truncated."));
            return;
        }
        reading = false;
        List<Range> lost = new ArrayList<>();
        for (Delivery delivery : deliveries) {
            if (isDue(delivery) && delivery.range.next() <= found.until()) {
                List<Event> events = List.copyOf(found.events()
                        .subMap(delivery.range.first(), delivery.range.next())
                        .values());
                Ranges present = Ranges.of(
                        events.stream().map(event -> Range.of(event.offset())).toList());
                for (Range open : partition.ledger.openWithin(delivery.range)) {
                    present.missingFrom(open).forEach(gone -> lost.addAll(partition.ledger.vanished(gone)));
                }
                partition.refill(delivery, events);
            }
        }
        partition.reportLost(lost);
    }

    private void postpone(OwnedPartition partition, List<Delivery> deliveries, Throwable failure) {
        reading = false;
        // Later, so that a partition without a leader does not hold up the others.
        List<Delivery> due = deliveries.stream().filter(this::isDue).toList();
        due.stream()
                .filter(this::isDue)
                .forEach(delivery -> partition.deliveries.resend(delivery, RETRY_MILLIS, each -> {}));
        if (!due.isEmpty()) {
            context.alarms()
                    .raise(
                            "reread",
                            "Cannot read events of " + partition.place + " again",
                            failure,
                            "They stay open, and it is tried again.");
        }
    }

    private boolean isDue(Delivery delivery) {
        return delivery.state == Delivery.State.WAITING && delivery.dueAt <= context.now();
    }
}
