package nifi.kafka.actions.sandbox.bench;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import nifi.kafka.actions.sandbox.bench.Backlogs.Backlog;
import nifi.kafka.actions.sandbox.flow.Flow;
import nifi.kafka.actions.sandbox.flow.Processor;
import nifi.kafka.actions.sandbox.flow.Types;
import nifi.kafka.actions.sandbox.host.ChildJvm;
import nifi.kafka.actions.sandbox.nifi.Project;

/** Whether one partition keeps many slow tasks busy, although every event is committed only when it is done. */
final class SlowSink {
    private static final int EVENTS = 50_000;
    private static final int WORKERS = 16;
    private static final Duration DELAY = Duration.ofMillis(20);
    private static final Duration WINDOW = Duration.ofSeconds(3);

    /** A second of work, in which the source fills the queue. */
    private static final int LEAD_IN = 750;

    private static final int LEAD_IN_OF_ONE_THREAD = 20;

    private SlowSink() {}

    static void run(Rig rig) {
        Backlog backlog = backlog(rig);
        System.out.printf("  %s; %d ms of work for each%n", backlog, DELAY.toMillis());
        Meter.Span span = span(rig, backlog);
        Figures[] rates = Rounds.alternate(
                rig,
                Rounds.afterWarmUps(1),
                "events/s",
                Contender.committing(rig, "flow", group -> safe(rig, backlog, group), span),
                // Its commits run a whole queue ahead of the work, so the sink is what counts.
                Contender.finishing(rig, "After Each Read", group -> unsafe(rig, backlog, group), span),
                new Contender(
                        "Parallel Consumer",
                        "unordered, " + WORKERS + " workers, a commit every 100 ms, Kafka client 3.9",
                        round -> peer(rig, "ParallelConsumerPeer", backlog, span, round)),
                new Contender(
                        "Spring Kafka",
                        "MANUAL_IMMEDIATE, Kafka client 3.9",
                        round -> peer(rig, "SpringPeer", backlog, span(rig, backlog, LEAD_IN_OF_ONE_THREAD), round)));
        rig.report().atLeast("flow / After Each Read", rates[0].over(rates[1]), 0.95);
        rig.report().atLeast("flow / Parallel Consumer", rates[0].over(rates[2]), 0.9);
        rig.report().atLeast("flow / Spring Kafka", rates[0].over(rates[3]), 10);
    }

    static Backlog backlog(Rig rig) {
        return rig.backlogs().of(1, rig.options().scaled(EVENTS));
    }

    static Meter.Span span(Rig rig, Backlog backlog) {
        return span(rig, backlog, LEAD_IN);
    }

    private static Meter.Span span(Rig rig, Backlog backlog, int leadIn) {
        return new Meter.Span(
                rig.options().scaled(leadIn), backlog.events(), rig.options().scaled(WINDOW));
    }

    static Flow safe(Rig rig, Backlog backlog, String group) {
        Flows flows = new Flows(rig, backlog.topic(), group, Map.of());
        addSink(flows).to(flows.commit().terminate("success"), "success");
        return flows.flow;
    }

    private static Flow unsafe(Rig rig, Backlog backlog, String group) {
        Flows flows = new Flows(rig, backlog.topic(), group, Map.of("Commit Strategy", "After Each Read"));
        addSink(flows).terminate("success");
        return flows.flow;
    }

    private static Processor addSink(Flows flows) {
        Processor sink = flows.flow
                .processor(Flows.LAST, Types.RECORDING_SINK)
                .set("Delay", DELAY.toMillis() + " ms")
                .tasks(WORKERS);
        flows.consume.to(sink, "success");
        return sink;
    }

    /** Each round is a new process, so warming one up would help no other. Sleeping needs no compiler. */
    private static double peer(Rig rig, String mainClass, Backlog backlog, Meter.Span span, Round round) {
        if (round.isWarmUp()) {
            return Double.NaN;
        }
        Path target = Project.root().resolve("sandbox/peers/target");
        ChildJvm peer = ChildJvm.start(
                target,
                List.of("-Dorg.slf4j.simpleLogger.defaultLogLevel=warn"),
                target.resolve("classes") + File.pathSeparator + read(target.resolve("classpath.txt")),
                "nifi.kafka.actions.sandbox.peers." + mainClass,
                rig.bootstrapServers(),
                backlog.topic(),
                round.group(),
                Integer.toString(WORKERS),
                DELAY.toString());
        try {
            return Meter.ofCommits(rig, round.group()).rate(span, round);
        } catch (IllegalStateException e) {
            throw new IllegalStateException(mainClass + " makes no progress. See console.log in " + target, e);
        } finally {
            peer.kill();
        }
    }

    private static String read(Path file) {
        try {
            return Files.readString(file);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
