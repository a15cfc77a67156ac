package nifi.kafka.actions.sandbox.bench;

import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import nifi.kafka.actions.sandbox.bench.Backlogs.Backlog;
import nifi.kafka.actions.sandbox.flow.Flow;
import nifi.kafka.actions.sandbox.flow.Processor;
import nifi.kafka.actions.sandbox.flow.Types;
import nifi.kafka.actions.sandbox.rest.LiveGroup;
import nifi.kafka.actions.sandbox.rest.LiveProcessor;
import nifi.kafka.actions.sandbox.rest.NiFiApi;

/** Whether the time per event and the heap hold when one thing grows tenfold. */
final class Growth {
    private static final int PARTITIONS = 1_000;
    private static final int IN_FLIGHT = 200_000;
    private static final int DONE_BEHIND_STUCK = 10_000_000;

    /** Small events keep that many off the disk, and leave the ledger's share of the time in plain view. */
    private static final int SMALL_EVENT_BYTES = 16;

    private final Rig rig;
    private final Map<String, Long> heaps = new LinkedHashMap<>();

    private Growth(Rig rig) {
        this.rig = rig;
    }

    static void backlog(Rig rig) {
        Growth growth = new Growth(rig);
        int events = rig.options().scaled(Batches.EVENTS);
        growth.compare(
                growth.reading("%,d events".formatted(events), Batches.PARTITIONS, events),
                growth.reading("%,d events".formatted(events / 10), Batches.PARTITIONS, events / 10));
    }

    static void partitions(Rig rig) {
        Growth growth = new Growth(rig);
        int few = rig.options().scaled(PARTITIONS / 10);
        int events = rig.options().scaled(PerEvent.EVENTS);
        growth.compare(
                growth.reading("%,d partitions".formatted(few * 10), few * 10, events),
                growth.reading("%,d partitions".formatted(few), few, events));
    }

    static void inFlight(Rig rig) {
        Growth growth = new Growth(rig);
        Backlog backlog = rig.backlogs().of(PerEvent.PARTITIONS, rig.options().scaled(PerEvent.EVENTS));
        System.out.printf(
                "  %s. The step starts once the limit is reached, in a queue with no back pressure.%n", backlog);
        int limit = rig.options().scaled(IN_FLIGHT);
        growth.compare(growth.holding(backlog, limit), growth.holding(backlog, limit / 10));
    }

    static void stuck(Rig rig) {
        Growth growth = new Growth(rig);
        int done = rig.options().scaled(DONE_BEHIND_STUCK);
        Backlog backlog = rig.backlogs().withLoneFirstEvent(done * 2, SMALL_EVENT_BYTES);
        System.out.printf(
                "  %s, counted as CommitOffsets confirms them. With one stuck, timed after %,d.%n", backlog, done);
        Meter.Span early =
                new Meter.Span(done / 10, backlog.events() - 1, rig.options().scaled(Duration.ofSeconds(2)));
        growth.compare(growth.oneStuck(backlog, done, early), growth.noneStuck(backlog, early));
    }

    private void compare(Contender large, Contender small) {
        Figures[] rates = Rounds.alternate(rig, Rounds.UNTIL_STEADY, "events/s", large, small);
        rig.report()
                .atMost(
                        "time per event, %s ns / %s ns"
                                .formatted(
                                        Report.number(1e9 / rates[0].median()), Report.number(1e9 / rates[1].median())),
                        rates[1].over(rates[0]),
                        1.5);
        rig.report()
                .result(heaps.entrySet().stream()
                        .map(heap -> "%d MB with %s".formatted(heap.getValue() >> 20, heap.getKey()))
                        .collect(Collectors.joining(", ", "NiFi's heap after GC: ", "")));
    }

    private Contender reading(String name, int partitions, int events) {
        Backlog backlog = rig.backlogs().of(partitions, events);
        System.out.println("  " + backlog);
        return Contender.ofFlow(rig, name, group -> Flows.withStep(rig, backlog.topic(), group), (flow, round) -> {
            flow.start();
            double rate = Meter.ofCommits(rig, round.group()).rate(PerEvent.span(rig, backlog), round);
            weigh(name, round);
            return rate;
        });
    }

    private Contender holding(Backlog backlog, int limit) {
        String name = "%,d in flight".formatted(limit);
        Function<String, Flow> forGroup = group -> {
            Flows flows =
                    new Flows(rig, backlog.topic(), group, Map.of("Max In-Flight FlowFiles", Integer.toString(limit)));
            flows.addStepAndCommit().backPressure(0);
            return flows.flow;
        };
        return Contender.ofFlow(rig, name, forGroup, (flow, round) -> {
            flow.startExcept(Flows.STEP).queueInto(Flows.STEP).awaitSize(limit);
            weigh(name, round);
            flow.processor(Flows.STEP).start();
            return Meter.ofCommits(rig, round.group()).rate(PerEvent.span(rig, backlog), round);
        });
    }

    /** The position cannot show what is done behind a stuck event, until that is let go at the end. */
    private Contender oneStuck(Backlog backlog, int done, Meter.Span early) {
        String name = "one stuck";
        return Contender.ofFlow(rig, name, group -> firstEventApart(backlog, group), (flow, round) -> {
            flow.startExcept(Flows.STEP);
            if (round.isWarmUp()) {
                return confirmed(flow).rate(early, round);
            }
            double rate = confirmed(flow).rate(new Meter.Span(done, backlog.events() - 1, early.time()), round);
            weigh(name, round);
            if (rig.committed(round.group()) != 0) {
                throw new IllegalStateException("The position has passed the stuck event");
            }
            flow.processor(Flows.STEP).start();
            NiFiApi.await("the position to pass all that is done").until(() -> rig.committed(round.group()) >= done);
            return rate;
        });
    }

    private Contender noneStuck(Backlog backlog, Meter.Span early) {
        String name = "none stuck";
        return Contender.ofFlow(rig, name, group -> firstEventApart(backlog, group), (flow, round) -> {
            double rate = confirmed(flow.start()).rate(early, round);
            weigh(name, round);
            return rate;
        });
    }

    private static Meter confirmed(LiveGroup flow) {
        LiveProcessor counter = flow.processor(Flows.LAST);
        return new Meter(() -> counter.counter("Confirmed"), Duration.ofMillis(250));
    }

    /** Only the first event goes through the step, so it is stuck while the step is stopped. */
    private Flow firstEventApart(Backlog backlog, String group) {
        Flows flows = new Flows(rig, backlog.topic(), group, Map.of("Output Format", "Demarcated"));
        Processor route = flows.flow
                .processor("Route", Types.standard("RouteOnAttribute"))
                .set("first", "${kafka.offset:equals('0')}");
        Processor step = Flows.noOp(flows.flow, Flows.STEP);
        Processor commit = flows.commit();
        Processor count = flows.flow
                .processor(Flows.LAST, Types.standard("UpdateCounter"))
                .set("counter-name", "Confirmed")
                .set("delta", "${kafka.count}")
                .terminate("success");
        flows.consume.to(route, "success");
        route.to(step, "first");
        route.to(commit, "unmatched");
        step.to(commit, "success");
        commit.to(count, "success");
        return flows.flow;
    }

    /** A full collection takes a second, so only the last round has one. */
    private void weigh(String name, Round round) {
        if (round.isLast()) {
            heaps.put(name, rig.liveHeap());
        }
    }
}
