package nifi.kafka.actions.deadletter;

import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;
import nifi.kafka.actions.api.DeadLetterOrigin;
import nifi.kafka.actions.kafka.Topic;
import nifi.kafka.actions.ledger.OffsetSet;
import nifi.kafka.actions.ledger.Range;
import nifi.kafka.actions.replay.Decision;

/** The parked events of a topic that are resolved or discarded, so that their letters are no longer needed. */
public final class SettledEvents {
    private static final OffsetSet NONE = new OffsetSet();

    private final LetterStates states;
    private final Topic source;
    private final Map<Integer, OffsetSet> all = new HashMap<>();
    private final Map<Integer, OffsetSet> resolved = new HashMap<>();
    private final Map<Integer, OffsetSet> discarded = new HashMap<>();
    private final Map<Letter.Discard, Long> discards = new LinkedHashMap<>();

    /** Only the events of the period are counted. */
    public SettledEvents(LetterStates states, Topic source, Period period) {
        this.states = states;
        this.source = source;
        states.forEachDecided(decision -> {
            DeadLetterOrigin origin = decision.origin();
            Letter.State state = states.of(decision.letter())
                    .filter(it -> source.hasId(origin.topicId()))
                    .orElse(Letter.State.OUTSTANDING);
            boolean isSettled = state == Letter.State.RESOLVED || state == Letter.State.DISCARDED;
            if (isSettled && add(all, origin) && period.contains(origin.firstTimestamp())) {
                add(state == Letter.State.RESOLVED ? resolved : discarded, origin);
                states.discardOf(decision.letter())
                        .filter(it -> state == Letter.State.DISCARDED)
                        .ifPresent(discard -> discards.merge(discard, 1L, Long::sum));
            }
        });
    }

    public boolean isResolved(int partition, long offset) {
        return resolved.getOrDefault(partition, NONE).contains(offset);
    }

    public boolean contains(int partition, long offset) {
        return all.getOrDefault(partition, NONE).contains(offset);
    }

    public long resolvedWithin(int partition, Range range) {
        return resolved.getOrDefault(partition, NONE).within(range).count();
    }

    public long discardedWithin(int partition, Range range) {
        return discarded.getOrDefault(partition, NONE).within(range).count();
    }

    /** Each discard, with how many events it gave up. */
    public Map<Letter.Discard, Long> discards() {
        return Collections.unmodifiableMap(discards);
    }

    /** Shows a decision for each letter of these events, whether or not its topic still holds the letter. */
    public void forEachLetter(Consumer<Decision> visitor) {
        if (!all.isEmpty()) {
            states.forEachDecided(decision -> {
                DeadLetterOrigin origin = decision.origin();
                if (source.hasId(origin.topicId()) && contains(origin.partition(), origin.offset())) {
                    visitor.accept(decision);
                }
            });
        }
    }

    private static boolean add(Map<Integer, OffsetSet> events, DeadLetterOrigin origin) {
        return events.computeIfAbsent(origin.partition(), it -> new OffsetSet()).add(origin.offset());
    }
}
