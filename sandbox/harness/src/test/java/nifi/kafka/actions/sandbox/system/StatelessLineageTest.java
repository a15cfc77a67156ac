package nifi.kafka.actions.sandbox.system;

import static nifi.kafka.actions.sandbox.system.TwoLineFlow.route;
import static nifi.kafka.actions.sandbox.system.TwoLineFlow.split;
import static nifi.kafka.actions.sandbox.system.TwoLineFlow.step;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import nifi.kafka.actions.sandbox.flow.Group;
import nifi.kafka.actions.sandbox.flow.Node;
import nifi.kafka.actions.sandbox.flow.Processor;
import nifi.kafka.actions.sandbox.sink.SinkFile;
import org.junit.jupiter.api.Test;

/** A Stateless group writes its provenance at the end of a run, out of order, and only in part if the run fails. */
class StatelessLineageTest extends SystemTest {
    private static final int EVENTS = 6;

    /** Many times what a commit takes. */
    private static final Duration TIME_TO_COMMIT = Duration.ofSeconds(1);

    /** A Stateless child group that gets every delivery, and the two ways from it to "Commit". */
    private record Shape(TwoLineFlow trial, Group inner, Node in, Processor first, Processor second) {
        Node outTo(Processor... exits) {
            Node port =
                    inner.outputPort("Out " + inner.json().path("outputPorts").size());
            List.of(exits).forEach(port::to);
            return port;
        }
    }

    @Test
    void aPieceThatLeftAStatelessGroupHoldsItsEvent() {
        Shape split = shape("Split");
        split.in().to(split(split.inner(), split.outTo(split.first()), split.outTo(split.second())));

        Shape fanOut = shape("Fan-out");
        Processor fan = step(fanOut.inner(), "Fan");
        fanOut.in().to(fan);
        fan.to(fanOut.outTo(fanOut.first()), "success");
        fan.to(fanOut.outTo(fanOut.second()), "success");

        // NiFi writes the output port's CLONE before the FORK that made the FlowFile.
        Shape outputPort = shape("Fan-out at the output port");
        Node both = outputPort.outTo(outputPort.first(), outputPort.second());
        outputPort.in().to(split(outputPort.inner(), both, both));

        Shape inside = shape("Commit inside");
        inside.in()
                .to(split(
                        inside.inner(),
                        inside.trial().commit(inside.inner(), "Commit inside"),
                        inside.outTo(inside.first(), inside.second())));

        assertTheyWaitAndFinish(split, fanOut, outputPort, inside);
    }

    @Test
    void aRunThatFailsCommitsNothingThoughAPieceReachedCommitOffsets() throws IOException {
        Path missing = scratch.resolve("missing");
        TwoLineFlow whole = new TwoLineFlow("All inside", scratch);
        Group inner = whole.flow.group("Inner").stateless(1);
        Processor commit = whole.commit(inner, "Commit");
        Processor store = new SinkFile(missing.resolve("sink")).recordContent(inner, "Store");
        whole.source(inner).to(split(inner, commit, store), "success");
        store.to(commit, "success");
        whole.produce(EVENTS);
        whole.upload(this::upload).start();

        // A failure port hands out the FlowFile that the run began with.
        Shape failing = shape("Failure port");
        Node failure = failing.outTo(failing.first(), failing.second());
        failure.json().put("portFunction", "FAILURE");
        failing.in().to(split(failing.inner(), failing.trial().commit(failing.inner(), "Commit inside"), failure));
        assertTheyWaitAndFinish(failing);

        whole.awaitDeliveredTimes(2);
        whole.assertNothingCommitted();
        Files.createDirectory(missing);
        whole.awaitFinished();
    }

    /** Partition 0 is held on the first way and partition 1 on the second, so either may get the original FlowFile. */
    private Shape shape(String name) {
        TwoLineFlow trial = new TwoLineFlow(name, scratch);
        Group inner = trial.flow.group("Inner").stateless(1);
        Node in = inner.inputPort("In");
        trial.source(trial.flow).to(in, "success");
        Processor commit = trial.commit(trial.flow, "Commit");
        Processor held = step(trial.flow, "Held");
        held.to(commit, "success");
        return new Shape(
                trial,
                inner,
                in,
                route(trial.flow, "${kafka.partition:equals('0')}", held, commit),
                route(trial.flow, "${kafka.partition:equals('1')}", held, commit));
    }

    private void assertTheyWaitAndFinish(Shape... shapes) {
        List<TwoLineFlow> trials = List.of(shapes).stream().map(Shape::trial).toList();
        for (TwoLineFlow trial : trials) {
            trial.upload(this::upload).start().processor("Held").stop();
            trial.produce(EVENTS);
        }
        trials.forEach(trial -> trial.awaitTaken("Commit", EVENTS));
        await().during(TIME_TO_COMMIT).untilAsserted(() -> trials.forEach(TwoLineFlow::assertNothingCommitted));

        trials.forEach(trial -> trial.live().processor("Held").start());

        trials.forEach(TwoLineFlow::awaitFinished);
        trials.forEach(TwoLineFlow::assertNothingRepeated);
    }
}
