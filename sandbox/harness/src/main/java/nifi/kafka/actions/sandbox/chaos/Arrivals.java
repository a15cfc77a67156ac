package nifi.kafka.actions.sandbox.chaos;

import java.util.Arrays;
import java.util.IntSummaryStatistics;
import java.util.stream.IntStream;

/** How often each piece of each event has arrived at one place: a sink, or the dead-letter topics. */
final class Arrivals {
    private int[] counts = new int[0];

    void add(Events.Piece piece) {
        int slot = slot(piece);
        if (slot >= counts.length) {
            counts = Arrays.copyOf(counts, 2 * slot + 1);
        }
        counts[slot]++;
    }

    boolean hasAllOf(int id) {
        return countsOf(id).getMin() > 0;
    }

    boolean hasAnyOf(int id) {
        return timesOf(id) > 0;
    }

    /** Returns how often the event's most frequent piece has arrived. */
    int timesOf(int id) {
        return countsOf(id).getMax();
    }

    /** Returns the events of which any piece has arrived. */
    IntStream ids() {
        return IntStream.rangeClosed(0, counts.length / Events.MAX_PIECES).filter(this::hasAnyOf);
    }

    private IntSummaryStatistics countsOf(int id) {
        return Events.pieces(id).stream()
                .mapToInt(Arrivals::slot)
                .map(slot -> slot < counts.length ? counts[slot] : 0)
                .summaryStatistics();
    }

    private static int slot(Events.Piece piece) {
        return piece.id() * Events.MAX_PIECES + piece.index();
    }
}
