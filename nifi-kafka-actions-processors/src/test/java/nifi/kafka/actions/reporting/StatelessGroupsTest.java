package nifi.kafka.actions.reporting;

import static nifi.kafka.actions.reporting.FakeNiFi.addProcessors;
import static nifi.kafka.actions.reporting.FakeNiFi.connect;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import nifi.kafka.actions.lineage.Descent;
import nifi.kafka.actions.tracking.Finding;
import nifi.kafka.actions.tracking.LineageTracker;
import org.apache.nifi.controller.status.ConnectionStatus;
import org.apache.nifi.controller.status.PortStatus;
import org.apache.nifi.provenance.ProvenanceEventRecord;
import org.apache.nifi.provenance.ProvenanceEventType;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a Stateless group leaves out of provenance. The flow is Consume, the group's port In, its processor Send, Commit. */
class StatelessGroupsTest {
    private final FakeNiFi nifi = new FakeNiFi();
    private final PortStatus port = nifi.addInputPort("In");
    private final ConnectionStatus intoPort = connect(nifi.root, "Consume", "In");
    private LineageTracker tracker = nifi.startTracker(new LineageTracker.Start(0, 0));

    @BeforeEach
    void wire() {
        addProcessors(nifi.root, "Consume", "Other consume", "Commit");
        addProcessors(nifi.inner, "Send");
        connect(nifi.inner, "In", "Send");
        connect(nifi.root, "Send", "Commit");
        connect(nifi.root, "Other consume", "Commit");
    }

    @Test
    void aFlowFileThatHasPassedAForkWithNoCloneIsHeldThoughNothingIsCounted() {
        fork();
        UUID other = nifi.receive("Other consume");

        assertFalse(finishes(nifi.receive("Consume")));
        assertEquals(List.of("In"), named());
        assertTrue(finishes(other));
    }

    @Test
    void aStandardPortThatGotItsSecondConnectionLaterHoldsNothing() {
        UUID flowFile = nifi.receive("Consume");
        port.setInputCount(1);
        intoPort.setOutputCount(1);
        fork();

        assertTrue(finishes(flowFile));
    }

    @Test
    void withAWayRoundTheForkItsCountsDecideAsTheyAreOnArrival() {
        fork();
        connect(nifi.root, "Consume", "Commit");
        assertTrue(finishes(nifi.receive("Consume")));

        UUID flowFile = nifi.receive("Consume");
        port.setInputCount(1);

        assertFalse(finishes(flowFile));
    }

    @Test
    void whatPassedAForkStaysHeldAfterTheCureAndAfterARestart() {
        ConnectionStatus second = fork();
        UUID flowFile = nifi.receive("Consume");
        port.setInputCount(1);
        tracker.readAhead();
        nifi.inner.getConnectionStatus().remove(second);
        nifi.now += 10_000;
        LineageTracker.Start saved = tracker.nextStart();

        assertFalse(finishes(flowFile));
        assertTrue(finishes(nifi.receive("Consume")));
        tracker = nifi.startTracker(saved);
        assertFalse(finishes(flowFile));
    }

    @Test
    void aProcessorLearnsThatItRunsStatelessFromItsGroupsThreads() {
        assertFalse(tracker.runsStateless("Send"));

        nifi.inner.setStatelessActiveThreadCount(1);

        assertTrue(tracker.runsStateless("Send"));
        assertFalse(tracker.runsStateless("Commit"));
    }

    @Test
    void aRunThatLostOneEventIsHeld() {
        port.setInputCount(1);
        UUID other = nifi.receive("Other consume");
        UUID flowFile = nifi.receive("Consume");
        copyOutOfRing(sends(10_001));

        assertFalse(finishes(flowFile));
        assertEquals(List.of("Inner"), named());
        assertTrue(finishes(other));
        assertTrue(finishes(nifi.receive("Consume")));
    }

    @Test
    void aRunIsHeldThoughItsLaterEventsWereReadableBeforeTheRepeats() {
        port.setInputCount(1);
        UUID flowFile = nifi.receive("Consume");
        copyOutOfRing(sends(10_100));
        nifi.isReadable = id -> id <= 1_000 || id > 2_000;
        tracker.readAhead();
        nifi.isReadable = id -> true;

        assertFalse(finishes(flowFile));
        assertEquals(List.of("Inner"), named());
    }

    @Test
    void aRunIsHeldThoughNiFiStalledWhileWritingIt() {
        port.setInputCount(1);
        UUID flowFile = nifi.receive("Consume");
        List<ProvenanceEventRecord> run = sends(10_000);
        nifi.registerEvents(run.subList(0, 1_000));
        nifi.registerEvents(run.subList(500, 5_000));
        readAndWait(60_000);
        nifi.registerEvents(run.subList(5_000, 10_000));

        assertFalse(finishes(flowFile));
    }

    @Test
    void aRunIsHeldThoughItsGroupHasGrownSinceARunFailed() {
        port.setInputCount(1);
        UUID flowFile = nifi.receive("Consume");
        failRunAndWait(1);
        addProcessors(nifi.inner, "Added");
        copyOutOfRing(Stream.concat(sends(2_000).stream(), sends("Added", 8_500).stream())
                .toList());

        assertFalse(finishes(flowFile));
    }

    @Test
    void runsThatFailNowAndThenDoNotAddUp() {
        port.setInputCount(1);
        UUID flowFile = nifi.receive("Consume");
        for (int run = 0; run < 5; run++) {
            failRunAndWait(2_000);
        }

        assertTrue(finishes(flowFile));
    }

    @Test
    void anEventThatIsWrittenTwiceAndIsNoSendIsProofByItself() {
        port.setInputCount(1);
        UUID flowFile = nifi.receive("Consume");
        ProvenanceEventRecord route = FakeNiFi.event(ProvenanceEventType.ROUTE, "Send", UUID.randomUUID())
                .build();
        nifi.registerEvents(List.of(route, route));

        assertFalse(finishes(flowFile));
    }

    @Test
    void tenRoundsShowAFullRunOnlyIfTheLoopIsInsideTheGroup() {
        port.setInputCount(1);
        connect(nifi.root, "Send", "Retry");
        connect(nifi.root, "Retry", "In");
        assertTrue(finishes(afterTenRounds()));

        connect(nifi.inner, "Send", "Send");
        nifi.now += 10_000;
        assertFalse(finishes(afterTenRounds()));
    }

    @ParameterizedTest
    @ValueSource(ints = {106, 110})
    void aLookAheadThatLandsOnARoundHidesNoneBeforeIt(int eventsBefore) {
        port.setInputCount(1);
        connect(nifi.inner, "Send", "Send");
        tracker.removed("Commit", Stream.generate(UUID::randomUUID).limit(101).toList());
        nifi.registerEvents(sends(eventsBefore));

        assertFalse(finishes(afterTenRounds()));
    }

    @Test
    void aRunThatWasNotReadBeforeARestartIsHeldThoughNothingIsCounted() {
        UUID flowFile = nifi.receive("Consume");
        copyOutOfRing(sends(10_001));

        tracker = nifi.restart(tracker);

        assertFalse(finishes(flowFile));
    }

    @Test
    void theRoundsOfAStandardLoopHoldNothingAfterARestart() {
        connect(nifi.inner, "Send", "Send");
        UUID flowFile = afterTenRounds();
        assertTrue(tracker.catchUp(10_000));

        tracker = nifi.restart(tracker);

        assertTrue(finishes(flowFile));
    }

    @Test
    void aRunIsHeldThoughTheTaskWasStoppedHalfwayThroughIt() {
        port.setInputCount(1);
        UUID flowFile = nifi.receive("Consume");
        ProvenanceEventRecord route = FakeNiFi.event(ProvenanceEventType.ROUTE, "Send", UUID.randomUUID())
                .build();
        nifi.registerEvent(route);
        assertTrue(tracker.catchUp(10_000));

        tracker.detach(nifi.provenance);
        tracker.attach(nifi.startTask(), new LineageTracker.Start(0, 0), () -> {});
        nifi.registerEvent(route);

        assertFalse(finishes(flowFile));
    }

    @Test
    void roundsCountOnThoughTheTaskStoodStillBetweenThem() {
        port.setInputCount(1);
        connect(nifi.inner, "Send", "Send");
        UUID flowFile = nifi.receive("Consume");
        goRound(flowFile, 0, 5);
        assertTrue(tracker.catchUp(10_000));

        nifi.now += 60_000;
        nifi.overruns.resume(0);
        goRound(flowFile, 5, 10);

        assertFalse(finishes(flowFile));
    }

    @Test
    void aRunThatJustFitsIsNotHeld() {
        port.setInputCount(1);
        UUID flowFile = nifi.receive("Consume");
        copyOutOfRing(sends(10_000));

        assertTrue(finishes(flowFile));
    }

    @Test
    void whatAFailedRunWritesTwiceHoldsNothing() {
        port.setInputCount(1);
        UUID flowFile = nifi.receive("Consume");
        failRunAndWait(5);
        nifi.registerEvents(sends(10_000));
        assertTrue(tracker.catchUp(10_000));
        assertEquals(List.of(), named());

        tracker = nifi.restart(tracker);
        assertTrue(finishes(flowFile));
    }

    @Test
    void equalEventsInAStandardGroupHoldNothing() {
        port.setInputCount(1);
        intoPort.setOutputCount(1);
        UUID flowFile = nifi.receive("Consume");
        copyOutOfRing(sends(10_001));

        assertTrue(finishes(flowFile));
    }

    private ConnectionStatus fork() {
        return connect(nifi.inner, "In", "Commit");
    }

    private UUID afterTenRounds() {
        UUID flowFile = nifi.receive("Consume");
        goRound(flowFile, 0, 10);
        return flowFile;
    }

    private void goRound(UUID flowFile, int from, int until) {
        for (int round = from; round < until; round++) {
            nifi.write(
                    FakeNiFi.event(ProvenanceEventType.ROUTE, "Send", flowFile).setDetails("round " + round));
        }
    }

    private static List<ProvenanceEventRecord> sends(int count) {
        return sends("Send", count);
    }

    private static List<ProvenanceEventRecord> sends(String component, int count) {
        return Stream.generate(() -> FakeNiFi.event(ProvenanceEventType.SEND, component, UUID.randomUUID())
                        .build())
                .limit(count)
                .toList();
    }

    /** Asks for a thousand from the run's event 0, 1,000 and so on, of which only the last 10,000 are there. */
    private void copyOutOfRing(List<ProvenanceEventRecord> run) {
        for (int asked = 0; asked < run.size(); asked += 1_000) {
            int first = Math.max(asked, run.size() - 10_000);
            nifi.registerEvents(run.subList(first, Math.min(first + 1_000, run.size())));
        }
    }

    /** A run that fails writes its sends twice, and nothing follows them in time. */
    private void failRunAndWait(int sends) {
        List<ProvenanceEventRecord> failed = sends(sends);
        nifi.registerEvents(failed);
        nifi.registerEvents(failed);
        readAndWait(4_000);
    }

    private void readAndWait(long millis) {
        assertTrue(tracker.catchUp(10_000));
        nifi.now += millis;
        assertTrue(tracker.catchUp(10_000));
    }

    private boolean finishes(UUID flowFile) {
        assertTrue(tracker.catchUp(10_000) && tracker.reached(List.of(flowFile), "Commit"));
        Descent<?> descent = tracker.arrive(List.of(flowFile)).getFirst();
        return descent != null && descent.complete();
    }

    private List<String> named() {
        return tracker.findings(FakeNiFi.NODE).stream().map(Finding::component).toList();
    }
}
