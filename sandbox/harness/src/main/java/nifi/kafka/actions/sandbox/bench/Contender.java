package nifi.kafka.actions.sandbox.bench;

import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import nifi.kafka.actions.sandbox.flow.Flow;
import nifi.kafka.actions.sandbox.rest.LiveGroup;

/**
 * One side of a comparison.
 *
 * @param settings all that differs from the defaults
 * @param trial runs a round, leaves nothing running, and returns its figure
 */
record Contender(String name, String settings, ToDoubleFunction<Round> trial) {
    /** Takes the figure of an uploaded flow, which it has to start. */
    interface FlowTrial {
        double run(LiveGroup flow, Round round);
    }

    /** A flow in NiFi, built anew for each round's consumer group. */
    static Contender ofFlow(Rig rig, String name, Function<String, Flow> forGroup, FlowTrial trial) {
        return new Contender(name, Flows.describe(forGroup.apply("any")), round -> {
            rig.awaitRest();
            LiveGroup flow = rig.nifi().upload(forGroup.apply(round.group()).definition());
            try {
                return trial.run(flow, round);
            } finally {
                // Failures are held in a dead end on purpose, so that they cannot count as committed.
                flow.bulletins().stream()
                        .filter(bulletin -> !bulletin.message().contains("The flow has a dead end"))
                        .limit(1)
                        .forEach(bulletin -> System.out.println("  " + bulletin));
                flow.remove();
            }
        });
    }

    /** A flow whose figure is the events that it commits in a second. */
    static Contender committing(Rig rig, String name, Function<String, Flow> forGroup, Meter.Span span) {
        return ofFlow(rig, name, forGroup, (flow, round) -> {
            flow.start();
            return Meter.ofCommits(rig, round.group()).rate(span, round);
        });
    }

    /** A flow whose figure is the FlowFiles that its processor {@link Flows#LAST} finishes in a second. */
    static Contender finishing(Rig rig, String name, Function<String, Flow> forGroup, Meter.Span span) {
        return ofFlow(
                rig,
                name,
                forGroup,
                (flow, round) -> Meter.ofProcessor(rig, flow.start().processor(Flows.LAST))
                        .rate(span, round));
    }
}
