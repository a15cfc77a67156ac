package nifi.kafka.actions.sandbox.system;

import static nifi.kafka.actions.sandbox.system.TwoLineFlow.route;
import static nifi.kafka.actions.sandbox.system.TwoLineFlow.step;

import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import nifi.kafka.actions.sandbox.flow.Group;
import nifi.kafka.actions.sandbox.flow.Node;
import nifi.kafka.actions.sandbox.flow.Processor;
import nifi.kafka.actions.sandbox.flow.Types;
import nifi.kafka.actions.sandbox.sink.LocalDatabase;
import org.junit.jupiter.api.Test;

/** Flows with FlowFiles that provenance does not tell of in time. Each is run beside a twin that has none. */
class BlindSpotTest extends SystemTest {
    private static final int EVENTS = 4;

    /** Many times what a commit takes. */
    private static final Duration TIME_TO_COMMIT = Duration.ofSeconds(1);

    @Test
    void aStatelessInputPortWithSeveralConnectionsHoldsItsEventsAndIsNamed() {
        TwoLineFlow untouched = fanOutAtPort(true, false, false);
        TwoLineFlow touched = fanOutAtPort(true, true, false);
        TwoLineFlow bypassed = fanOutAtPort(true, false, true);
        TwoLineFlow standard = fanOutAtPort(false, false, true);
        Stream.of(untouched, touched, bypassed, standard).forEach(trial -> start(trial, EVENTS));

        assertHeld(List.of(untouched, touched, bypassed), "port Fork", "one connection");
        assertFinishes(standard);
    }

    @Test
    void aStatelessRunThatOutgrowsItsProvenanceHoldsItsEventsAndIsNamed() {
        TwoLineFlow large = splitAndLoop(5_100);
        TwoLineFlow larger = splitAndLoop(5_600);
        TwoLineFlow small = splitAndLoop(10);
        Stream.of(large, larger, small).forEach(trial -> start(trial, 1));

        assertHeld(List.of(large, larger), "group Inner", "10,000");
        small.live().processor("Held").start();
        assertFinishes(small);
    }

    @Test
    void aQueryWithAnOutputBatchSizeHoldsItsEventsAndIsNamed() {
        try (LocalDatabase database = new LocalDatabase()) {
            TwoLineFlow batched = query(database, "2", false);
            TwoLineFlow batchedAfterSplit = query(database, "2", true);
            List<TwoLineFlow> whole = List.of(query(database, "0", false), query(database, "0", true));
            Stream.concat(Stream.of(batched, batchedAfterSplit), whole.stream()).forEach(trial -> start(trial, 1));

            assertHeld(List.of(batched, batchedAfterSplit), "Query", "Output Batch Size");
            whole.forEach(BlindSpotTest::assertFinishes);
        }
    }

    /** The bypass is a way round the group that no FlowFile takes. With it, the wiring does not say which way one came. */
    private TwoLineFlow fanOutAtPort(boolean stateless, boolean touched, boolean bypass) {
        TwoLineFlow trial =
                new TwoLineFlow("Stateless %s, touched %s, bypass %s".formatted(stateless, touched, bypass), scratch);
        Group inner = stateless ? trial.flow.group("Inner").stateless(1) : trial.flow.group("Inner");
        Node in = inner.inputPort("Fork");
        Processor commit = trial.commit(trial.flow, "Commit");
        trial.source(trial.flow).to(bypass ? route(trial.flow, "${uuid:notNull()}", in, commit) : in, "success");
        for (String name : List.of("Left", "Right")) {
            Node out = inner.outputPort(name);
            Node branch = touched ? step(inner, name).set("seen", "yes") : inner.funnel();
            in.to(branch);
            branch.to(out, touched ? new String[] {"success"} : new String[0]);
            out.to(commit);
        }
        return trial;
    }

    /** The split is the run's first event, and each round of the loop writes two more. */
    private TwoLineFlow splitAndLoop(int rounds) {
        TwoLineFlow trial = new TwoLineFlow(rounds + " rounds", scratch);
        Group inner = trial.flow.group("Inner").stateless(1);
        Node in = inner.inputPort("In");
        Node pieces = inner.outputPort("Pieces");
        Node looped = inner.outputPort("Looped");
        Processor split = splitLines(inner);
        Processor count = step(inner, "Count").set("round", "${round:replaceNull(0):plus(1)}");
        Processor held = step(trial.flow, "Held");
        Processor commit = trial.commit(trial.flow, "Commit");
        trial.source(trial.flow).to(in, "success");
        in.to(split);
        split.to(pieces, "splits");
        split.to(count, "original");
        count.to(route(inner, "${round:lt(" + rounds + ")}", count, looped), "success");
        pieces.to(held);
        held.to(commit, "success");
        looped.to(commit);
        return trial;
    }

    /** Five rows make three FlowFiles. After the split they inherit a fragment.count of 2, the size of a batch. */
    private TwoLineFlow query(LocalDatabase database, String batchSize, boolean afterSplit) {
        TwoLineFlow trial =
                new TwoLineFlow("Batches of %s, after a split %s".formatted(batchSize, afterSplit), scratch);
        Processor query = trial.flow
                .processor("Query", Types.standard("ExecuteSQLRecord"))
                .set(
                        "Database Connection Pooling Service",
                        trial.flow
                                .service("Pool", Types.H2_CONNECTION_POOL)
                                .set("Database Connection URL", database.url()))
                .set("SQL Query", "SELECT * FROM SYSTEM_RANGE(1, 5)")
                .set("esqlrecord-record-writer", trial.flow.service("Writer", Types.JSON_WRITER))
                .set("esql-max-rows", "2")
                .set("esql-output-batch-size", batchSize)
                .hold("failure");
        Processor first = afterSplit ? splitLines(trial.flow).terminate("original") : query;
        trial.source(trial.flow).to(first, "success");
        if (afterSplit) {
            first.to(query, "splits");
        }
        query.to(trial.commit(trial.flow, "Commit"), "success");
        return trial;
    }

    private static Processor splitLines(Group in) {
        return in.processor("Split", Types.standard("SplitText"))
                .set("Line Split Count", "1")
                .terminate("failure");
    }

    private void start(TwoLineFlow trial, int events) {
        trial.upload(this::upload).start();
        trial.live().processors().stream()
                .filter(processor -> processor.name().equals("Held"))
                .forEach(processor -> processor.stop());
        trial.produce(events);
    }

    private static void assertHeld(List<TwoLineFlow> trials, String component, String cure) {
        trials.forEach(trial -> trial.awaitTaken("Commit", trial.events()));
        await().during(TIME_TO_COMMIT)
                .failFast(() -> trials.forEach(TwoLineFlow::assertNothingCommitted))
                .until(() -> trials.stream()
                        .allMatch(trial -> trial.live().processor("Consume").bulletins().stream()
                                .anyMatch(it -> it.message().contains(component)
                                        && it.message().contains(cure))));
    }

    private static void assertFinishes(TwoLineFlow trial) {
        trial.awaitFinished();
        trial.assertNothingRepeated();
    }
}
