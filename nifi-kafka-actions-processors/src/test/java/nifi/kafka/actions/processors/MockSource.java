package nifi.kafka.actions.processors;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.nifi.util.MockFlowFile;
import org.apache.nifi.util.TestRunner;

/** A ConsumeEvents that is triggered only when a test asks for FlowFiles. */
final class MockSource {
    final TestRunner runner;
    private final List<MockFlowFile> emitted = new ArrayList<>();
    private boolean running;

    MockSource(TestRunner runner) {
        this.runner = runner;
    }

    /** Waits for that many FlowFiles, and fails if more come with them. */
    List<MockFlowFile> take(int count) {
        BrokerTest.until(() -> trigger() >= count);
        assertEquals(count, emitted.size(), () -> "Emitted offsets " + BrokerTest.offsets(emitted));
        return drain();
    }

    /** What has come so far. */
    List<MockFlowFile> drain() {
        List<MockFlowFile> taken = List.copyOf(emitted);
        emitted.clear();
        return taken;
    }

    /** Triggers once, and says how many FlowFiles have come and were not taken. */
    int trigger() {
        if (!running) {
            start();
        }
        runner.run(1, false, false);
        emitted.addAll(runner.getFlowFilesForRelationship(ConsumeEvents.SUCCESS));
        runner.clearTransferState();
        return emitted.size();
    }

    /** The first run waits until the group is joined, for Run Once. Tests act meanwhile, so it is cut short. */
    private void start() {
        ConsumeEvents processor = (ConsumeEvents) runner.getProcessor();
        runner.assertValid();
        processor.start(runner.getProcessContext());
        Thread.currentThread().interrupt();
        processor.onTrigger(runner.getProcessContext(), runner.getProcessSessionFactory());
        Thread.interrupted();
        running = true;
    }

    /** Each trigger waits for events, so whatever could come would come in these. */
    void assertNothingComes() {
        IntStream.range(0, running ? 4 : 20).forEach(i -> trigger());
        assertEquals(List.of(), BrokerTest.offsets(emitted));
    }

    void stop() {
        ((ConsumeEvents) runner.getProcessor()).stop();
        running = false;
    }

    List<String> bulletins() {
        return Stream.concat(
                        runner.getLogger().getWarnMessages().stream(), runner.getLogger().getErrorMessages().stream())
                .map(message -> Arrays.toString(message.getArgs()))
                .toList();
    }

    void awaitBulletin(String text) {
        BrokerTest.until(() -> trigger() >= 0 && bulletins().stream().anyMatch(bulletin -> bulletin.contains(text)));
    }
}
