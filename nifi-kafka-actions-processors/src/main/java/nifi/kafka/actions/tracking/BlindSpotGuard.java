package nifi.kafka.actions.tracking;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import nifi.kafka.actions.api.Clock;
import nifi.kafka.actions.ledger.Receipt;
import nifi.kafka.actions.lineage.Lineage;

/** Holds the deliveries that can get to a blind spot, before any of them finishes. */
final class BlindSpotGuard {
    /** For this long, a FlowFile that comes out of a blind spot is known by its receipt. */
    private static final long HOLD_MILLIS = 300_000;

    private final Lineage<Receipt> lineage;
    private final Consumers consumers;
    private final Clock clock;
    private long heldAt = -1;

    BlindSpotGuard(Lineage<Receipt> lineage, Consumers consumers, Clock clock) {
        this.lineage = lineage;
        this.consumers = consumers;
        this.clock = clock;
    }

    /** When a delivery was last held, in epoch milliseconds. Provenance may not show the reason again after a restart. */
    long heldAt() {
        return heldAt;
    }

    /** Call it before the step is applied. */
    void check(Provenance source, Step step) {
        switch (step.kind()) {
            // A clone at an output port is reported out of turn, so it does not say where its parent is.
            case RECEIVED, DESCENDED_AT_PORT -> {}
            case DESCENDED -> step.parents().forEach(parent -> moved(source, parent, step.component()));
            default -> moved(source, step.flowFile(), step.component());
        }
    }

    /** Call it before the FlowFiles arrive. One that is not known may be a clone from a blind spot. */
    void check(Provenance source, List<UUID> flowFiles, String component) {
        flowFiles.forEach(flowFile -> moved(source, flowFile, component));
        if (!flowFiles.stream().allMatch(lineage::knows)) {
            source.blindSpotBetween("", component).ifPresent(spot -> hold(source, spot));
        }
    }

    /** Call it when all events below that id have been applied. */
    void settle(Provenance source, long nextId) {
        source.blindSpots(nextId).forEach(spot -> hold(source, spot));
        lineage.giveUpOnSiblings(clock.millis() - HOLD_MILLIS);
    }

    private void moved(Provenance source, UUID flowFile, String to) {
        String from = lineage.lastSeenAt(flowFile);
        if (from != null) {
            source.blindSpotBetween(from, to).ifPresent(spot -> {
                lineage.hold(flowFile, spot.component(), spot.how(), clock.millis());
                heldAt = source.now();
                hold(source, spot);
            });
        }
    }

    private void hold(Provenance source, BlindSpot spot) {
        Set<Receipt.Source> affected = new HashSet<>();
        spot.upstream().forEach(component -> affected.addAll(consumers.sourcesOf(component)));
        if (!affected.isEmpty()
                && lineage.hold(it -> affected.contains(it.source()), spot.component(), spot.how(), clock.millis())) {
            heldAt = source.now();
        }
    }
}
