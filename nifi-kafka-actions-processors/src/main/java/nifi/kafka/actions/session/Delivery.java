package nifi.kafka.actions.session;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import nifi.kafka.actions.ledger.Range;
import org.jspecify.annotations.Nullable;

/**
 * Open events that travel together, through all their attempts. It takes one in-flight slot. Only {@link Deliveries}
 * changes its state.
 */
final class Delivery {
    enum State {
        /** Has its events, and waits for a processor to ask. */
        READY,
        /** In a handout that has not been reported as emitted. */
        PACKED,
        /** In the flow. */
        SENT,
        /** To be read again when it is due. */
        WAITING,
        /** Acknowledged, under After Loop, where the rest of its batch is awaited. */
        ARRIVED,
        /** Dead-lettered, under After Loop, where the rest of its batch is awaited. */
        PARKED,
        /** Done, or replaced by its pieces. */
        CLOSED
    }

    final OwnedPartition partition;
    final Range range;
    final int count;

    /** Of the last event. */
    final int leaderEpoch;

    /** The key that it keeps busy, under Key ordering. */
    final byte @Nullable [] key;

    State state = State.READY;

    /** Empty while the events are not needed. */
    List<Event> events = List.of();

    /** The memory counted for {@link #events} that are kept while the delivery is open. */
    long keptBytes;

    /** How often it was handed out. */
    int attempts;

    int failures;
    int rollbacks;
    boolean isolated;

    /** Receipts of this attempt or an earlier one commit nothing, because the flow asked for a retry. */
    int spentThrough;

    /** Whether the latest attempt was made only because the one before had not come back. */
    boolean timedOut;

    /** Fingerprints of the requests that have come for it without finishing it. */
    private @Nullable Set<Integer> heard;

    long firstSentAt;
    long sentAt;
    long dueAt;

    Delivery(OwnedPartition partition, List<Event> events, byte @Nullable [] key) {
        this.partition = partition;
        this.key = key;
        range = Range.through(events.getFirst().offset(), events.getLast().offset());
        count = events.size();
        leaderEpoch = events.getLast().leaderEpoch();
    }

    /** A delivery of some of these events, with the same past. */
    Delivery piece(List<Event> some) {
        Delivery piece = new Delivery(partition, some, key);
        piece.attempts = attempts;
        piece.failures = failures;
        piece.rollbacks = rollbacks;
        piece.isolated = isolated;
        piece.spentThrough = spentThrough;
        piece.timedOut = timedOut;
        piece.firstSentAt = firstSentAt;
        piece.heard = heard == null ? null : new HashSet<>(heard);
        return piece;
    }

    /** Notes a request, and says whether it is new. One that has come before is from a FlowFile that circles. */
    boolean isNews(Request request) {
        if (heard == null) {
            heard = new HashSet<>();
        }
        return heard.add(request.hashCode());
    }

    /** Whether a FlowFile that could finish it may be in the flow. */
    boolean isInFlow() {
        return switch (state) {
            case PACKED, SENT -> true;
            case READY, WAITING -> timedOut;
            case ARRIVED, PARKED, CLOSED -> false;
        };
    }
}
