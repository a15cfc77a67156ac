package nifi.kafka.actions.reconcile;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import nifi.kafka.actions.deadletter.Letter;

/**
 * The result of a run. Its figures add up all runs since the checkpoint began.
 *
 * @param totals of the partitions, and of losses that belong to none of them
 * @param notes explain the losses that have no offsets
 * @param mismatchId names the losses on record, for clearing exactly these
 * @param newEvents how many events of the source this run judged
 * @param discards each with how many events it gave up
 */
public record Report(
        List<Partition> partitions,
        Balance totals,
        List<String> notes,
        Optional<String> mismatchId,
        long newEvents,
        Map<Letter.Discard, Long> discards) {

    /** The parked events by what has become of them. One whose replay is under way is outstanding. */
    public record Parked(long outstanding, long resolved, long discarded) {
        static Parked of(long all, long resolved, long discarded) {
            long settled = Math.min(all, resolved + discarded);
            return new Parked(all - settled, Math.min(settled, resolved), settled - Math.min(settled, resolved));
        }

        private Parked plus(Parked other) {
            return new Parked(outstanding + other.outstanding, resolved + other.resolved, discarded + other.discarded);
        }
    }

    /**
     * One partition, whose window reaches from {@code from} up to, and not including, {@code until}.
     *
     * @param countedToEnd false if so many events lie above the window that their figures are lower bounds
     */
    public record Partition(
            int partition,
            long from,
            long until,
            long position,
            long end,
            boolean countedToEnd,
            Balance balance,
            Parked parked) {}

    public Parked parked() {
        return partitions.stream().map(Partition::parked).reduce(new Parked(0, 0, 0), Parked::plus);
    }

    public boolean isBalanced() {
        return totals.losses() == 0;
    }

    /** Whether the windows take in every event that the topic has. */
    public boolean isComplete() {
        return Stream.of(Figure.UNCONFIRMED, Figure.IN_FLIGHT, Figure.DONE_AHEAD, Figure.UNREAD)
                .allMatch(figure -> totals.count(figure) == 0);
    }
}
