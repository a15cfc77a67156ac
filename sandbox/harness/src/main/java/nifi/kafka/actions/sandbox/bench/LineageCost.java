package nifi.kafka.actions.sandbox.bench;

import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.function.Function;
import nifi.kafka.actions.sandbox.bench.Backlogs.Backlog;
import nifi.kafka.actions.sandbox.bench.Contender.FlowTrial;
import nifi.kafka.actions.sandbox.broker.KafkaProbe;
import nifi.kafka.actions.sandbox.flow.Flow;
import nifi.kafka.actions.sandbox.flow.Processor;
import nifi.kafka.actions.sandbox.flow.Types;
import nifi.kafka.actions.sandbox.rest.LiveGroup;
import nifi.kafka.actions.sandbox.rest.LiveReportingTask;
import nifi.kafka.actions.sandbox.rest.NiFiApi;

/** What following the lineage costs. The baseline is the same flow under Complete The Events. */
final class LineageCost {
    private static final int LIVE = 200_000;
    private static final int MERGED = 20_000;
    private static final String MERGE = "Merge";
    private static final Duration BETWEEN_WEIGHINGS = Duration.ofSeconds(3);

    private LineageCost() {}

    static void perEvent(Rig rig) {
        Backlog backlog = rig.backlogs().of(PerEvent.PARTITIONS, rig.options().scaled(PerEvent.EVENTS));
        compareRates(
                rig,
                Rounds.UNTIL_STEADY,
                group -> Flows.withStep(rig, backlog.topic(), group),
                PerEvent.span(rig, backlog),
                0.85);
    }

    static void batches(Rig rig) {
        Backlog backlog = rig.backlogs().of(Batches.PARTITIONS, rig.options().scaled(Batches.EVENTS));
        compareRates(
                rig,
                Rounds.SHORT_ROUNDS,
                group -> Flows.direct(rig, backlog.topic(), group, Map.of("Output Format", "Demarcated")),
                Batches.span(backlog),
                0.95);
    }

    static void slowSink(Rig rig) {
        Backlog backlog = SlowSink.backlog(rig);
        compareRates(
                rig,
                Rounds.UNTIL_STEADY,
                group -> SlowSink.safe(rig, backlog, group),
                SlowSink.span(rig, backlog),
                0.95);
    }

    /** Weighs the same queued FlowFiles before and after the task has read their provenance. */
    static void heap(Rig rig) {
        int live = rig.options().scaled(LIVE);
        Backlog backlog = rig.backlogs().of(PerEvent.PARTITIONS, live);
        Map<String, String> settings = Map.of("Max In-Flight FlowFiles", Integer.toString(live));
        Flows flows = new Flows(rig, backlog.topic(), KafkaProbe.uniqueName("bench"), settings);
        flows.addStepAndCommit().backPressure(0);
        LiveGroup flow = rig.nifi().upload(completeTheEvents(flows.flow).definition());
        LiveReportingTask task = rig.nifi().lineageTasks().getFirst();
        try {
            task.stop();
            flow.startExcept(Flows.STEP).queueInto(Flows.STEP).awaitSize(live);
            double before = steadyHeap(rig);
            task.start();
            double after = steadyHeap(rig);
            rig.report()
                    .result("NiFi's heap after GC: %.0f MB with the lineage, %.0f without".formatted(after, before));
            rig.report().atMost("MB for the lineage of %,d FlowFiles".formatted(live), after - before, 100);
        } finally {
            task.start();
            flow.remove();
        }
    }

    /** A cost that grew with the square would make the time per event four times as long. */
    static void merge(Rig rig) {
        int events = rig.options().scaled(MERGED);
        Figures[] rates =
                Rounds.alternate(rig, Rounds.UNTIL_STEADY, "events/s", merging(rig, events), merging(rig, events / 4));
        rig.report().atMost("time per event, large merge / small merge", rates[1].over(rates[0]), 1.5);
    }

    static void latency(Rig rig) {
        latencyBeside(rig, "5,000 FlowFiles a second", "200 ms");
        latencyBeside(rig, "a flow at full speed", "0 sec");
    }

    /** The task runs on both sides, or each round would begin by reading what the round before had left. */
    private static void latencyBeside(Rig rig, String load, String period) {
        Function<String, Flow> forGroup = group -> Flows.withStep(rig, group, group);
        FlowTrial trial = (flow, round) -> {
            LiveGroup busy = rig.nifi().upload(PerEvent.generated(period).definition());
            try {
                busy.start();
                return Latency.ofOneRound(rig, flow, round);
            } finally {
                busy.remove();
            }
        };
        Figures[] millis = Rounds.alternate(
                rig,
                Rounds.afterWarmUps(1),
                "p99 in ms",
                Contender.ofFlow(rig, "lineage", forGroup, trial),
                Contender.ofFlow(rig, "no lineage", forGroup.andThen(LineageCost::completeTheEvents), trial));
        rig.report().atMost("ms added to p99 beside " + load, millis[0].minus(millis[1]), 500);
    }

    /** In MB. Nothing shows from outside how far the task has read, so this waits until the heap stops changing. */
    private static double steadyHeap(Rig rig) {
        double before;
        double now = 0;
        do {
            before = now;
            Meter.sleep(BETWEEN_WEIGHINGS);
            now = rig.liveHeap() / 1e6;
        } while (Math.abs(now - before) > 1);
        return now;
    }

    private static void compareRates(
            Rig rig, Rounds.Plan plan, Function<String, Flow> forGroup, Meter.Span span, double target) {
        Contender plain =
                Contender.committing(rig, "no lineage", forGroup.andThen(LineageCost::completeTheEvents), span);
        LiveReportingTask task = rig.nifi().lineageTasks().getFirst();
        Figures[] rates = Rounds.alternate(
                rig,
                plan,
                "events/s",
                Contender.committing(rig, "lineage", forGroup, span),
                new Contender(plain.name(), plain.settings() + "; the task is stopped", round -> {
                    task.stop();
                    try {
                        return plain.trial().applyAsDouble(round);
                    } finally {
                        task.start();
                        awaitLineage(rig);
                    }
                }));
        rig.report().atLeast("lineage / no lineage", rates[0].over(rates[1]), target);
    }

    /** The task starts after some seconds, and then reads the baseline's provenance. A commit shows that it is through. */
    private static void awaitLineage(Rig rig) {
        String group = KafkaProbe.uniqueName("bench");
        String topic = rig.backlogs().of(1, 1).topic();
        LiveGroup flow =
                rig.nifi().upload(Flows.direct(rig, topic, group, Map.of()).definition());
        flow.start();
        NiFiApi.await("the lineage task to catch up").until(() -> rig.committed(group) == 1);
        flow.remove();
    }

    private static Flow completeTheEvents(Flow flow) {
        flow.json()
                .path("processors")
                .valueStream()
                .filter(processor -> processor.path("type").asText().equals(Types.COMMIT_OFFSETS))
                .forEach(commit ->
                        commit.withObjectProperty("properties").put("Partial FlowFiles", "Complete The Events"));
        return flow;
    }

    /** Timed from the start of the merge, with all its FlowFiles queued, until the last event is committed. */
    private static Contender merging(Rig rig, int events) {
        Backlog backlog = rig.backlogs().of(PerEvent.PARTITIONS, events);
        String name = "merge of %,d".formatted(events);
        return Contender.ofFlow(rig, name, group -> mergeAndSplit(rig, backlog, group), (flow, round) -> {
            flow.startExcept(MERGE).queueInto(MERGE).awaitSize(events);
            flow.processor(MERGE).start();
            Instant began = Instant.now();
            NiFiApi.await("the merged events to be committed").until(() -> rig.committed(round.group()) == events);
            round.measuredSince(began);
            return events * 1e9 / Duration.between(began, Instant.now()).toNanos();
        });
    }

    private static Flow mergeAndSplit(Rig rig, Backlog backlog, String group) {
        String events = Integer.toString(backlog.events());
        Flows flows = new Flows(rig, backlog.topic(), group, Map.of("Max In-Flight FlowFiles", events));
        Processor merge = flows.flow
                .processor(MERGE, Types.standard("MergeContent"))
                .set("Minimum Number of Entries", events)
                .set("Maximum Number of Entries", events)
                .set("Delimiter Strategy", "Text")
                .set("Demarcator File", "\n")
                .terminate("original", "failure");
        Processor split = flows.flow
                .processor("Split", Types.standard("SplitText"))
                .set("Line Split Count", "1")
                .terminate("original", "failure");
        flows.consume.to(merge, "success").backPressure(0);
        merge.to(split, "merged");
        split.to(flows.commit().terminate("success"), "splits");
        return flows.flow;
    }
}
