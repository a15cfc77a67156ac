package nifi.kafka.actions.sandbox.chaos;

import java.util.BitSet;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;

/** Holds what one consumer group has stored, parked and committed against what was sent. Thread-safe. */
final class Judge {
    /**
     * Counts of distinct events, and the ids of those that fail the run.
     *
     * @param stored events of which every sink has every piece
     * @param replayed events that are both parked and stored
     * @param duplicates for each event, the arrivals after the first at the place that got it most often
     * @param lost neither stored nor parked, or replayed and not stored
     * @param early committed before they were stored or parked
     * @param misplaced poison that reached a sink without a replay, good events that were parked, and ids that were never sent
     */
    record Verdict(
            int sent,
            int stored,
            int parked,
            int replayed,
            long duplicates,
            List<Integer> lost,
            List<Integer> early,
            List<Integer> misplaced) {
        boolean isClean() {
            return lost.isEmpty() && early.isEmpty() && misplaced.isEmpty();
        }
    }

    private final Map<Sink, Arrivals> sinks = new EnumMap<>(Sink.class);
    private final Arrivals letters = new Arrivals();
    private final Positions positions = new Positions();
    private final BitSet early = new BitSet();
    private final BitSet mustBeReplayed = new BitSet();
    private final BitSet mayBeReplayed = new BitSet();
    private int settled;
    private long duplicates;

    synchronized void stored(Sink sink, String text) {
        arrive(text, at(sink));
    }

    synchronized void parked(String text) {
        arrive(text, letters);
    }

    /** A replay is about to be asked for. It must bring every event that is parked by now to the sinks. */
    synchronized void replayBegins() {
        letters.ids().forEach(mustBeReplayed::set);
    }

    /** The replay has chosen its letters. It may have taken those that were parked since it was asked for. */
    synchronized void replayHasChosen() {
        letters.ids().forEach(mayBeReplayed::set);
    }

    /** Whether all events below these offsets are known to be stored or parked. */
    synchronized boolean allows(Map<TopicPartition, Long> offsets) {
        return positions.passedBy(offsets).allMatch(this::isDone);
    }

    /** Takes the group's committed offsets. The judge must have been told all that had arrived when they were read. */
    synchronized void committed(Map<TopicPartition, Long> offsets) {
        positions.passedBy(offsets).filter(id -> !isDone(id)).forEach(early::set);
        positions.advance(offsets);
    }

    /** Returns the lowest id that is neither stored nor parked. */
    synchronized int settled() {
        while (isDone(settled)) {
            settled++;
        }
        return settled;
    }

    synchronized int firstUncommitted() {
        return positions.firstUncommitted();
    }

    synchronized long duplicates() {
        return duplicates;
    }

    /** Returns how many events of a topic were stored and never parked. */
    synchronized int processedFrom(String topic, int sent) {
        return count(sent, id -> Events.topic(id).equals(topic) && isStored(id) && !letters.hasAllOf(id));
    }

    synchronized int parkedFrom(String topic, int sent) {
        return count(sent, id -> Events.topic(id).equals(topic) && letters.hasAllOf(id));
    }

    /** Judges the ids from 0 up to {@code sent}. */
    synchronized Verdict verdict(int sent) {
        IntStream arrived = places().flatMapToInt(Arrivals::ids).sorted().distinct();
        return new Verdict(
                sent,
                count(sent, this::isStored),
                count(sent, letters::hasAllOf),
                count(sent, id -> letters.hasAllOf(id) && isStored(id)),
                duplicates,
                IntStream.range(0, sent).filter(this::isLost).boxed().toList(),
                early.stream().boxed().toList(),
                arrived.filter(id -> id >= sent || isMisplaced(id)).boxed().toList());
    }

    private void arrive(String text, Arrivals place) {
        Events.piecesIn(text).forEach(piece -> {
            int before = Math.max(1, timesOf(piece.id()));
            place.add(piece);
            duplicates += place.timesOf(piece.id()) > before ? 1 : 0;
        });
    }

    private int timesOf(int id) {
        return places().mapToInt(place -> place.timesOf(id)).max().orElseThrow();
    }

    private boolean isStored(int id) {
        return Stream.of(Sink.values()).allMatch(sink -> at(sink).hasAllOf(id));
    }

    private boolean isDone(int id) {
        return isStored(id) || letters.hasAllOf(id);
    }

    private boolean isLost(int id) {
        boolean isReplayed = mustBeReplayed.get(id) || (mayBeReplayed.get(id) && reachedASink(id));
        return isReplayed ? !isStored(id) : !isDone(id);
    }

    private boolean isMisplaced(int id) {
        return Events.isPoison(id) ? reachedASink(id) && !mayBeReplayed.get(id) : letters.hasAnyOf(id);
    }

    private boolean reachedASink(int id) {
        return sinks.values().stream().anyMatch(sink -> sink.hasAnyOf(id));
    }

    private Arrivals at(Sink sink) {
        return sinks.computeIfAbsent(sink, any -> new Arrivals());
    }

    private Stream<Arrivals> places() {
        return Stream.concat(sinks.values().stream(), Stream.of(letters));
    }

    private static int count(int sent, IntPredicate which) {
        return (int) IntStream.range(0, sent).filter(which).count();
    }
}
