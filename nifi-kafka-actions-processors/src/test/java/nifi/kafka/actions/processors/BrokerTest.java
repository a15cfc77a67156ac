package nifi.kafka.actions.processors;

import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import nifi.kafka.actions.sandbox.broker.KafkaProbe;
import nifi.kafka.actions.sandbox.broker.LocalKafka;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.nifi.processor.Relationship;
import org.apache.nifi.util.MockFlowFile;
import org.apache.nifi.util.TestRunner;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** The base of tests that run the processors in nifi-mock against a real broker. Each has its own group and topics. */
@Execution(ExecutionMode.CONCURRENT)
public abstract class BrokerTest {
    final String group = KafkaProbe.uniqueName("group");
    private final Deque<AutoCloseable> resources = new ArrayDeque<>();
    LocalKafka kafka = LocalKafka.shared();
    KafkaProbe probe = kafka.probe();

    @AfterEach
    final void closeResources() throws Exception {
        for (AutoCloseable resource : resources) {
            resource.close();
        }
    }

    /** Uses a broker of this test's own from here on. */
    final void useOwnBroker(LocalKafka.Builder builder) {
        kafka = builder.start();
        probe = kafka.probe();
        resources.push(kafka);
    }

    /** Starts a node whose service has these pairs of property names and values. */
    final MockNode node(String... properties) {
        Map<String, String> all =
                new HashMap<>(Map.of("Bootstrap Servers", kafka.bootstrapServers(), "Handover Wait", "200 millis"));
        for (int i = 0; i < properties.length; i += 2) {
            all.put(properties[i], properties[i + 1]);
        }
        if (!"consumer".equals(all.get("group.protocol"))) {
            all.put("heartbeat.interval.ms", "100");
        }
        MockNode node = new MockNode(all);
        resources.push(node);
        return node;
    }

    final MockSource consume(MockNode node, String topics, String... properties) {
        String[] base = {"Topics", topics, "Consumer Group ID", group};
        return new MockSource(node.runner(
                new ConsumeEvents(),
                Stream.concat(Stream.of(base), Stream.of(properties)).toArray(String[]::new)));
    }

    /** A topic of one partition whose values are their offsets. */
    final String topicWith(int events) {
        String topic = probe.createTopic(1);
        probe.produceNumbered(topic, events);
        return topic;
    }

    static TestRunner commit(MockNode node, MockFlowFile... flowFiles) {
        return node.pass(new CommitOffsets(), List.of(flowFiles));
    }

    /** Commits the FlowFiles, all of which must succeed. */
    static void finish(MockNode node, List<MockFlowFile> flowFiles) {
        node.pass(new CommitOffsets(), flowFiles)
                .assertAllFlowFilesTransferred(CommitOffsets.SUCCESS, flowFiles.size());
    }

    static void finish(MockNode node, MockFlowFile... flowFiles) {
        finish(node, List.of(flowFiles));
    }

    /** The one FlowFile that came out, which must have gone to this relationship. */
    static MockFlowFile only(TestRunner runner, Relationship relationship) {
        for (Relationship other : runner.getProcessor().getRelationships()) {
            List<MockFlowFile> routed = runner.getFlowFilesForRelationship(other);
            assertEquals(
                    other.equals(relationship) ? 1 : 0,
                    routed.size(),
                    () -> other + ": "
                            + routed.stream().map(MockFlowFile::getAttributes).toList());
        }
        return runner.getFlowFilesForRelationship(relationship).getFirst();
    }

    public static void assertContains(String expected, String text) {
        assertTrue(text != null && text.contains(expected), () -> "Expected '" + expected + "' in: " + text);
    }

    static List<Integer> offsets(List<MockFlowFile> flowFiles) {
        return flowFiles.stream()
                .map(flowFile -> Integer.valueOf(flowFile.getAttribute("kafka.offset")))
                .toList();
    }

    static byte[] bytes(String text) {
        return text.getBytes(StandardCharsets.UTF_8);
    }

    final long position(String topic) {
        return probe.committedOffset(group, topic, 0);
    }

    final void awaitPosition(String topic, long position) {
        until(() -> position(topic) == position);
    }

    /** Creates a topic that {@link #compactAway} can work on. */
    final String compactedTopic(int events) {
        String topic = probe.createTopic(
                1, Map.of("cleanup.policy", "compact", "segment.ms", "1", "min.cleanable.dirty.ratio", "0.0001"));
        probe.send(IntStream.range(0, events)
                .mapToObj(i -> new ProducerRecord<>(topic, bytes("key" + i), bytes("" + i)))
                .toList());
        return topic;
    }

    /** Overwrites an event's key, and then another to close the segment. Returns when the event is gone. */
    final void compactAway(String topic, int offset) {
        long later = System.currentTimeMillis();
        probe.send(List.of(new ProducerRecord<>(topic, 0, later + 10, bytes("key" + offset), bytes("newer"))));
        probe.send(List.of(new ProducerRecord<>(topic, 0, later + 20, bytes("last"), bytes("last"))));
        until(() -> probe.readAll(topic).stream().noneMatch(record -> record.offset() == offset));
    }

    static void until(Callable<Boolean> condition) {
        await().dontCatchUncaughtExceptions()
                .pollInSameThread()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(20))
                .atMost(Duration.ofSeconds(Long.getLong("sandbox.patience", 90)))
                .until(condition);
    }
}
