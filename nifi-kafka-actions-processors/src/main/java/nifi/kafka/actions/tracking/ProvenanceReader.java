package nifi.kafka.actions.tracking;

import java.util.Comparator;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import nifi.kafka.actions.api.Clock;

/** Hands provenance events on in the order of their ids, and waits for those that are late. */
final class ProvenanceReader {
    private static final int BATCH = 1_000;
    /** An id that has not appeared after this long never will. */
    private static final long GAP_MILLIS = 5_000;
    /** Lets other callers have their turn while a long history is read. */
    private static final long TURN_MILLIS = 500;

    private final Clock clock;
    private final BiConsumer<Provenance, Step> onStep;
    private final Consumer<Provenance> onLoss;
    private long next;
    private long gapAt = -1;
    private long gapSince;
    /** Before the first event, a gap only means that older ones have aged off. */
    private boolean begun;

    ProvenanceReader(long firstId, Clock clock, BiConsumer<Provenance, Step> onStep, Consumer<Provenance> onLoss) {
        next = firstId;
        this.clock = clock;
        this.onStep = onStep;
        this.onLoss = onLoss;
    }

    long next() {
        return next;
    }

    void skipTo(long id) {
        next = Math.max(next, id);
        begun = true;
    }

    /** Reads for a short while, and says whether it has come past all that was written when {@code maxId} was the highest. */
    boolean readUpTo(Provenance provenance, long maxId) {
        long deadline = clock.millis() + TURN_MILLIS;
        long wanted = maxId;
        boolean sawEnd = false;
        do {
            List<Step> steps = provenance.read(next, BATCH).stream()
                    .sorted(Comparator.comparingLong(Step::id))
                    .toList();
            if (steps.size() < BATCH && !sawEnd) {
                // The volatile repository gives the id of the event that it stored last, which may not be the highest.
                sawEnd = true;
                wanted = steps.isEmpty()
                        ? wanted
                        : Math.max(wanted, steps.getLast().id());
            }
            long before = next;
            for (Step step : steps) {
                if (step.id() > next && !givesUpOnGap(provenance, step.id())) {
                    break;
                }
                if (step.id() == next) {
                    begun = true;
                    onStep.accept(provenance, step);
                    next++;
                }
            }
            if (next > wanted + (sawEnd ? 0 : BATCH)) {
                return true;
            }
            if (next == before && !(steps.isEmpty() && givesUpOnGap(provenance, wanted + 1))) {
                return false;
            }
        } while (clock.millis() < deadline);
        return false;
    }

    private boolean givesUpOnGap(Provenance provenance, long end) {
        if (gapAt != next) {
            gapAt = next;
            gapSince = clock.millis();
        }
        if (begun) {
            if (clock.millis() - gapSince < GAP_MILLIS) {
                return false;
            }
            onLoss.accept(provenance);
        }
        next = end;
        return true;
    }
}
