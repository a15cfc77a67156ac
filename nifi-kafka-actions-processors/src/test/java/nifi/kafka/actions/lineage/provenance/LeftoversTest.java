package nifi.kafka.actions.lineage.provenance;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import java.util.List;
import nifi.kafka.actions.lineage.Fate;
import org.apache.nifi.provenance.ProvenanceEventType;
import org.junit.jupiter.api.Test;

/** What the tracker forgets with no service to ask. */
class LeftoversTest {
    private final FakeNiFi nifi = new FakeNiFi();
    private final LineageTracker tracker = nifi.startTracker(new LineageTracker.Start(0, 0));

    @Test
    void theFindingsOfARemovedFlowAreDroppedWhileNothingIsRead() {
        nifi.write(FakeNiFi.event(ProvenanceEventType.DROP, "queue", nifi.receive("Removed"))
                .setDetails("FlowFile Queue emptied by someone"));
        tracker.readAhead();
        assertEquals(1, tracker.findings(FakeNiFi.NODE).size());

        readFor(40);

        assertEquals(List.of(), tracker.findings(FakeNiFi.NODE));
    }

    @Test
    void anOffloadedFlowFileIsNoWrongEndThatWouldWaitForTheTimeout() {
        nifi.write(FakeNiFi.event(ProvenanceEventType.DROP, "queue", nifi.receive("Consume"))
                .setComponentType("Connection"));
        tracker.readAhead();

        assertEquals(Fate.EVICTED, tracker.findings(FakeNiFi.NODE).getFirst().fate());
    }

    @Test
    void aDeliveryIsForgottenOnceNoQueueCanHoldItsFlowFile() {
        FakeNiFi.addProcessors(nifi.root, "Consume");
        FakeNiFi.connect(nifi.root, "Consume", "Step");
        var queue = FakeNiFi.connect(nifi.root, "Step", "Commit");
        queue.setQueuedCount(1);
        nifi.receive("Consume");
        nifi.receive("Removed");
        FakeNiFi.addProcessors(nifi.root, "Removed");
        readFor(5);
        nifi.root.getProcessorStatus().removeIf(it -> it.getId().equals("Removed"));

        readFor(40);
        assertEquals(
                List.of("Consume"),
                tracker.open(FakeNiFi.NODE).stream()
                        .map(it -> it.source().group())
                        .toList());

        queue.setQueuedCount(0);
        readFor(10);
        assertEquals(1, tracker.open(FakeNiFi.NODE).size());
        readFor(10);
        assertFalse(tracker.readAhead());
    }

    @Test
    void aConsumerThatTheStatusHasNeverShownKeepsItsDeliveries() {
        nifi.receive("Inside a Connector");

        readFor(120);

        assertEquals(1, tracker.open(FakeNiFi.NODE).size());
    }

    private void readFor(int seconds) {
        for (int i = 0; i < seconds; i++) {
            nifi.now += 1_000;
            tracker.readAhead();
        }
    }
}
