package nifi.kafka.actions.sandbox.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static nifi.kafka.actions.sandbox.system.RecipeTest.sorted;
import static nifi.kafka.actions.sandbox.system.SystemTest.await;
import static org.junit.jupiter.api.Assertions.assertEquals;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import nifi.kafka.actions.sandbox.broker.KafkaProbe;
import nifi.kafka.actions.sandbox.broker.LocalKafka;
import nifi.kafka.actions.sandbox.flow.Types;
import nifi.kafka.actions.sandbox.nifi.LocalNiFi;
import nifi.kafka.actions.sandbox.nifi.SavedFlow;
import nifi.kafka.actions.sandbox.rest.LiveGroup;
import nifi.kafka.actions.sandbox.rest.LiveQueue;
import nifi.kafka.actions.sandbox.sink.SinkFile;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.AfterTestExecutionCallback;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * The built NAR takes over from 0.1.0 in the middle of its work. {@code releases/0.1.0/README.md} among the test
 * resources describes the flow and its events.
 */
class UpgradeTest {
    private static final String TOPIC = "payments";
    private static final String BY_TALLY = "Reconcile by tally";
    private static final String BY_ID = "Reconcile by id";
    private static final String TASK = "KafkaLineageReportingTask";
    private static final Duration LONGER_THAN_HANDOVER_WAIT = Duration.ofSeconds(11);

    private final LocalKafka kafka = LocalKafka.shared();
    private final KafkaProbe probe = kafka.probe();
    private final LocalNiFi nifi = LocalNiFi.builder().build();
    private final LiveGroup live = LiveGroup.existing(nifi.api(), "root");

    @RegisterExtension
    final AfterTestExecutionCallback explainFailure = context -> {
        if (context.getExecutionException().isPresent() && nifi.isRunning()) {
            System.out.println("NiFi's logs are in " + nifi.directory() + "\n" + live.describe());
        }
    };

    @AfterEach
    void closeNiFi() {
        nifi.close();
    }

    @Test
    void aFlowOfTheFirstReleaseGoesOnWithNothingLostOrRepeated() throws IOException {
        SavedFlow saved = OldRelease.restore("0.1.0", kafka, nifi);

        upgrade();

        assertRunsOnTheNewNar(saved);
        assertOpenEventsHoldThePositions();
        assertQueuedFlowFilesCommitAndNothingComesTwice();
        assertReconciliationGoesOnAndBalances();
        assertDeadLettersReplayUnderTheirOriginalIds();
        assertEquals(
                List.of(),
                live.bulletins().stream()
                        .filter(bulletin -> !bulletin.message().contains(TASK))
                        .toList());
    }

    /** Takes each step that the changelog asks of a user, once the NAR is replaced. */
    private void upgrade() {
        nifi.start();
        // A user takes longer over this step than the Handover Wait for which ConsumeEvents expects its FlowFiles.
        awaitPartitionsAssigned();
        await().during(LONGER_THAN_HANDOVER_WAIT)
                .until(() ->
                        live.processor("Commit").validationErrors().toString().contains(TASK));
        nifi.addLineageTask();
    }

    private void awaitPartitionsAssigned() {
        for (String group : List.of("billing", "archive")) {
            await().until(() -> probe.members(group).stream()
                    .anyMatch(member -> member.assignment().topicPartitions().size() == 2));
        }
    }

    private void assertRunsOnTheNewNar(SavedFlow saved) {
        await().until(live::runningById, saved.runningById()::equals);
        assertEquals(Types.PRODUCT_VERSION, live.service("Kafka").version());
        for (String name : List.of("Consume", "Commit", "Park", BY_TALLY)) {
            assertEquals(Types.PRODUCT_VERSION, live.processor(name).version(), name);
        }
    }

    private void assertOpenEventsHoldThePositions() throws IOException {
        JsonNode report = balancedReport(BY_TALLY, BY_TALLY);

        assertEquals(2, report.path("newEvents").asInt(), report::toString);
        assertEquals(6, report.at("/totals/doneAhead").asInt(), report::toString);
        assertEquals(8, probe.committedOffset("billing", TOPIC, 0));
        assertEquals(8, probe.committedOffset("billing", TOPIC, 1));
    }

    private void assertQueuedFlowFilesCommitAndNothingComesTwice() {
        // One for each partition. Whatever is read again comes before them.
        probe.produce(TOPIC, "new-26", "new-27");
        // They are stored while the old FlowFiles still wait.
        await().until(() -> lines("stored.csv").stream()
                        .filter(line -> line.contains("new-"))
                        .count()
                == 2);
        Stream.of("Before store", "Before commit", "Archive")
                .forEach(name -> live.processor(name).start());

        awaitDone("billing", TOPIC);
        awaitDone("archive", TOPIC);
        assertEquals(sorted(probe.readValues(TOPIC)), sorted(lines("archived.txt")));
        assertEquals(
                idsAndValues(value -> !value.startsWith("early") && !value.startsWith("bad")),
                sorted(lines("stored.csv").stream().skip(1).toList()));
        assertEquals(List.of("bad-15", "bad-20", "bad-6", "bad-9"), sorted(probe.readValues(TOPIC + "-dlt")));
    }

    /** The old checkpoints hold 10 of the group's 24 events, and the tally has judged 2 more since. */
    private void assertReconciliationGoesOnAndBalances() throws IOException {
        assertAccountsForAll(balancedReport(BY_TALLY, BY_TALLY), 12);
        assertAccountsForAll(balancedReport("Read the store", BY_ID), 14);

        live.processor(BY_ID).stop();
        Stream.of(BY_TALLY, BY_ID).forEach(name -> live.processor(name).set(Map.of("Mode", "Full Audit")));
        live.processor(BY_ID).start();
        assertAccountsForAll(balancedReport(BY_TALLY, BY_TALLY), 24);
        assertAccountsForAll(balancedReport("Read the store", BY_ID), 24);
    }

    private void assertDeadLettersReplayUnderTheirOriginalIds() {
        live.processor("Replay").start();

        awaitDone("replay", TOPIC + "-dlt");
        assertEquals(idsAndValues(value -> value.startsWith("bad")), sorted(lines("replayed.csv")));
    }

    /** No FlowFile may stay behind, as one in {@code pending} or {@code failure} would. */
    private void awaitDone(String group, String topic) {
        await().until(() -> probe.lag(group, topic), lag -> lag == 0);
        await().until(live::queued, queued -> queued == 0);
    }

    private JsonNode balancedReport(String trigger, String reconcile) throws IOException {
        LiveQueue balanced = live.queue(reconcile, "balanced");
        List<LiveQueue> alarms = List.of(live.queue(reconcile, "mismatch"), live.queue(reconcile, "failure"));
        live.processor(trigger).runOnce();
        await().until(() -> balanced.size() > 0 || alarms.stream().anyMatch(queue -> queue.size() > 0));
        assertEquals(
                List.of(),
                alarms.stream()
                        .filter(queue -> queue.size() > 0)
                        .flatMap(queue -> queue.flowFiles().stream())
                        .map(alarm -> alarm.attributes() + alarm.text())
                        .toList());
        byte[] report = balanced.flowFiles().getFirst().content();
        balanced.empty();
        return new ObjectMapper().readTree(report);
    }

    private static void assertAccountsForAll(JsonNode report, int newEvents) {
        assertEquals(
                List.of(newEvents, 24, 20, 4, 0),
                Stream.of(
                                "/newEvents",
                                "/totals/source",
                                "/totals/processed",
                                "/totals/deadLettered",
                                "/totals/duplicated")
                        .map(field -> report.requiredAt(field).asInt())
                        .toList(),
                report::toString);
    }

    /** The lines that a sink writes for these events, each with the id that 0.1.0 gives it. */
    private List<String> idsAndValues(Predicate<String> wanted) {
        String topicId = probe.topicId(TOPIC);
        return probe.readAll(TOPIC).stream()
                .filter(event -> wanted.test(new String(event.value(), UTF_8)))
                .map(event -> "%s:%d:%d:0,%s"
                        .formatted(topicId, event.partition(), event.offset(), new String(event.value(), UTF_8)))
                .sorted()
                .toList();
    }

    private List<String> lines(String sink) {
        return new SinkFile(nifi.directory().resolve(sink)).lines();
    }
}
