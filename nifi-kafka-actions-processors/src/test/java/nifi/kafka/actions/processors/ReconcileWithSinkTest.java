package nifi.kafka.actions.processors;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.nifi.reporting.InitializationException;
import org.apache.nifi.util.MockFlowFile;
import org.junit.jupiter.api.Test;

class ReconcileWithSinkTest extends ReconcileTestBase {
    @Test
    void namesARowDeletedFromTheSink() {
        flow.useSink("ID", "Event ID", "Full Audit");
        flow.finish(produceAndReceive(10));
        assertTotals("source=10 processed=10", flow.expect("balanced"));

        flow.sink.remove(6);

        JsonNode report = flow.expect("mismatch");
        assertTotals("source=10 processed=9 missing=1", report);
        assertEquals("6-6", offsets(report, "missing"));
    }

    @Test
    void findsCommitsWithoutWritesUpToTheLastEventOnceTheSnapshotIsLateEnough() {
        flow.useSink("id", "Event ID", "Incremental");
        List<MockFlowFile> events = produceAndReceive(10);
        without(events, 4, 5, 9).forEach(flow::store);
        flow.commit(events);

        JsonNode first = flow.expect("balanced");
        assertTotals("source=4 processed=4 unconfirmed=6", first);
        assertFalse(first.get("complete").asBoolean());

        assertEquals("4-5 9-9", offsets(flow.expect("mismatch"), "missing"));
        assertTotals("source=10 processed=7 missing=3", flow.expect("mismatch"));
    }

    @Test
    void raisesNoAlarmOnSnapshotsThatWaitedInAQueue() {
        flow.useSink("id", "Event ID", "Incremental");
        List<MockFlowFile> events = produceAndReceive(10);
        flow.finish(events.subList(0, 5));
        MockFlowFile first = flow.snapshot();
        MockFlowFile second = flow.snapshot();
        flow.finish(events.subList(5, 10));

        flow.expect("balanced", first);
        assertTotals("source=5 processed=5 unconfirmed=5", flow.expect("balanced", second));
        assertTotals("source=10 processed=10", flow.expect("balanced"));
    }

    @Test
    void givesALaggingSinkItsDelay() {
        flow.useSink("id", "Event ID", "Incremental");
        flow.reconcile.setProperty("Sink Delay", "1 hour");
        flow.commit(produceAndReceive(2));

        flow.expect("balanced");
        assertTotals("unconfirmed=2", flow.expect("balanced"));
    }

    @Test
    void staysBalancedWhileTheFlowRuns() throws InitializationException {
        replaceFlow(3, Map.of());
        flow.useSink("id", "Event ID", "Incremental");
        flow.finish(produceAndReceive(3));
        List<MockFlowFile> events = new ArrayList<>(produceAndReceive(1_500));
        Collections.shuffle(events, new Random(1));
        events.sort(Comparator.comparingLong(event -> AuditedFlow.offset(event) / 40));
        CompletableFuture<Void> work = CompletableFuture.runAsync(() -> {
            for (int from = 0; from < events.size(); from += 50) {
                flow.park(events.get(from));
                flow.finish(events.subList(from + 1, from + 50));
            }
        });

        while (!work.isDone()) {
            flow.expect("balanced");
        }
        work.join();

        assertTotals("source=1503 processed=1473 deadLettered=30", flow.expect("balanced"));
    }

    @Test
    void findsANestedFieldHoweverItsPathIsTyped() {
        List<MockFlowFile> events = produceAndReceive(2);
        flow.commit(events);
        String row = "{\"metadata\":{\"id\":\"%1$s\",\"a.b\":\"%1$s\"},\"x.y\":\"%1$s\"}"
                .formatted(events.getFirst().getAttribute("kafka.event.id"));

        for (String path : List.of("/metadata/id", "metadata.id", " Metadata / ID ", "/metadata/a.b", "x.y", "/x.y")) {
            flow.useSink(path, "Event ID", "Full Audit");
            assertEquals("1-1", offsets(flow.expect("mismatch", rows(row + "{\"metadata\":null}")), "missing"), path);
        }
        flow.useSink("/metadata/id/deeper", "Event ID", "Full Audit");
        BrokerTest.assertContains(
                "None of the 1 records", flow.run("failure", rows(row)).getAttribute("kafka.error"));
    }

    @Test
    void theRecordsOfOneEventAreNoRepeatsOfIt() {
        flow.useSink("id", "Event ID", "Full Audit");
        List<MockFlowFile> events = produceAndReceive(2);
        flow.commit(events);
        for (String index : List.of("#1", "#0", "#10")) {
            flow.sink.add(Map.of("id", events.getFirst().getAttribute("kafka.event.id") + index));
        }

        assertTotals("source=2 processed=1 missing=1", flow.expect("mismatch"));
    }

    private static MockFlowFile rows(String json) {
        MockFlowFile rows = new MockFlowFile(System.nanoTime());
        rows.setData(BrokerTest.bytes(json));
        return rows;
    }

    @Test
    void countsRepeatsWithoutLettingThemHideALoss() {
        flow.useSink("id", "Event ID", "Full Audit");
        List<MockFlowFile> events = produceAndReceive(5);
        flow.store(events.get(0));
        flow.store(events.get(1));
        flow.park(events.get(1));
        flow.finish(without(events, 1));
        assertTotals("source=5 processed=5 duplicated=2", flow.expect("balanced"));

        flow.sink.removeLast();
        assertEquals("4-4", offsets(flow.expect("mismatch"), "missing"));
    }

    @Test
    void namesTheEventOfADeletedDeadLetter() {
        flow.useSink("id", "Event ID", "Full Audit");
        List<MockFlowFile> events = produceAndReceive(8);
        flow.park(events.get(2));
        flow.park(events.get(5));
        flow.finish(without(events, 2, 5));
        flow.probe.deleteRecordsBefore(flow.topic + "-dlt", 0, 1);

        JsonNode report = flow.expect("mismatch");
        assertTotals("source=8 processed=6 deadLettered=1 missing=1", report);
        assertEquals("2-2", offsets(report, "missing"));
    }

    @Test
    void balancesATransactionalTopic() {
        flow.useSink("id", "Event ID", "Full Audit");
        produceTransactions();
        flow.finish(flow.receive(6));

        assertTotals("source=6 processed=6", flow.expect("balanced"));
    }

    @Test
    void balancesACompactedTopicOnEveryKindOfEvidence() throws InitializationException {
        replaceFlow(1, Map.of("segment.ms", "1"));
        produceKeys("a b a b a");
        flow.finish(flow.receive(5));
        produceKeys("c");
        flow.finish(flow.receive(1));
        compactTo(3);

        assertTotals("source=3 expired=3 processed=6", flow.expect("balanced"));
        flow.useSink("id", "Event ID", "Full Audit");
        assertTotals("source=3 expired=3 processed=6", flow.expect("balanced"));
        flow.useSink("key", "Key", "Full Audit");
        assertTotals("source=3 expired=3 processed=6", flow.expect("balanced"));
    }

    @Test
    void callsExpiredEventsUnknownUnlessTheSinkNamesThem() {
        produceKeys("a b c d");
        flow.finish(flow.receive(4));
        flow.probe.deleteRecordsBefore(flow.topic, 0, 3);
        flow.useSink("id", "Event ID", "Full Audit");
        assertTotals("source=1 expired=3 processed=4", flow.expect("balanced"));

        flow.sink.removeFirst();
        assertTotals("source=1 expired=3 processed=3 unknown=1", flow.expect("mismatch"));
        flow.useSink("key", "Key", "Full Audit");
        assertTotals("source=1 expired=3 processed=1 unknown=3", flow.expect("mismatch"));
    }

    @Test
    void expectsEveryKeyButThoseThatATombstoneDeleted() {
        flow.useSink("key", "Key", "Full Audit");
        produceKeys("a b -b c -d d");
        flow.commit(flow.receive(6));
        flow.sink.add(Map.of("key", "a"));
        assertEquals("3-3 5-5", offsets(flow.expect("mismatch"), "missing"));

        flow.useSink("key", "Hex Key", "Full Audit");
        flow.sink.clear();
        Stream.of("61", "63", "64").forEach(hex -> flow.sink.add(Map.of("key", hex)));
        flow.expect("balanced");
    }

    @Test
    void cannotVouchForAnEventWithoutAKey() {
        flow.useSink("key", "Key", "Full Audit");
        flow.finish(produceAndReceive(2));

        assertTotals("source=2 unknown=2", flow.expect("mismatch"));
    }

    @Test
    void countsAllLossesButListsOnlyTheFirst() {
        flow.useSink("id", "Event ID", "Full Audit");
        List<MockFlowFile> events = produceAndReceive(200);
        events.stream().filter(event -> AuditedFlow.offset(event) % 2 == 0).forEach(flow::store);
        flow.commit(events);

        JsonNode report = flow.expect("mismatch");
        assertTotals("source=200 processed=100 missing=100", report);
        assertEquals(25, report.at("/partitions/0/offsets/missing").size());
    }

    @Test
    void refusesInputThatWouldMakeEverythingLookMissing() {
        flow.finish(produceAndReceive(2));
        flow.useSink("no_such_field", "Event ID", "Incremental");
        assertFailure("None of the 2 records has a value", flow.snapshot());
        flow.useSink("key", "Event ID", "Incremental");
        assertFailure("holds no value of kafka.event.id", flow.snapshot());
        flow.useSink("id", "Hex Key", "Incremental");
        assertFailure("not hexadecimal", flow.snapshot());

        flow.useSink("id", "Event ID", "Incremental");
        MockFlowFile fragment = flow.snapshot();
        fragment.putAttributes(Map.of("fragment.index", "0", "fragment.count", "2"));
        assertFailure("is a fragment", fragment);
        MockFlowFile cutOff = flow.snapshot();
        cutOff.setData("[{\"id\": ".getBytes(StandardCharsets.UTF_8));
        assertFailure("Record Reader failed", cutOff);
        assertFailure("no connection brings the sink's records");

        assertTotals("source=2 processed=2", flow.expect("balanced"));
    }

    private void assertFailure(String words, MockFlowFile... input) {
        String reason = flow.run("failure", input).getAttribute("kafka.error");
        assertTrue(reason.contains(words), reason);
    }
}
