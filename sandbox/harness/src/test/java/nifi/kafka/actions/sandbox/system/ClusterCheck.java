package nifi.kafka.actions.sandbox.system;

import static java.util.stream.Collectors.toSet;
import static nifi.kafka.actions.sandbox.system.SystemTest.commit;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import nifi.kafka.actions.sandbox.broker.KafkaProbe;
import nifi.kafka.actions.sandbox.broker.LocalKafka;
import nifi.kafka.actions.sandbox.flow.Flow;
import nifi.kafka.actions.sandbox.flow.Processor;
import nifi.kafka.actions.sandbox.flow.Service;
import nifi.kafka.actions.sandbox.flow.Types;
import nifi.kafka.actions.sandbox.nifi.LocalCluster;
import nifi.kafka.actions.sandbox.nifi.LocalNiFi;
import nifi.kafka.actions.sandbox.rest.LiveGroup;
import nifi.kafka.actions.sandbox.rest.LiveProcessor;
import nifi.kafka.actions.sandbox.rest.LiveQueue;
import nifi.kafka.actions.sandbox.rest.LiveQueue.QueuedFlowFile;
import nifi.kafka.actions.sandbox.rest.NiFiApi;
import nifi.kafka.actions.sandbox.sink.SinkFile;
import org.apache.kafka.clients.admin.MemberDescription;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What only a NiFi cluster shows. It needs a network namespace, so {@code ./run cluster} runs it and the suite does not. */
class ClusterCheck {
    private static final int EVENTS = 8_000;
    private static final int FEW_EVENTS = 400;
    private static final int IN_FLIGHT = 40;

    private static LocalCluster cluster;

    private final LocalKafka kafka = LocalKafka.shared();
    private final KafkaProbe probe = kafka.probe();
    private final List<LiveGroup> uploaded = new ArrayList<>();

    @TempDir
    Path scratch;

    /** Each line of the sink is the home of the node that stored an event, and the event's number. */
    private record Trial(String topic, String group, SinkFile sink, LiveGroup live) {
        List<String> stored() {
            return sink.lines().stream()
                    .map(line -> line.substring(line.lastIndexOf(' ') + 1))
                    .toList();
        }

        long storedBy(LocalNiFi node) {
            return sink.lines().stream()
                    .filter(line -> line.startsWith(node.directory() + " "))
                    .count();
        }
    }

    @BeforeAll
    static void startCluster() {
        cluster = LocalCluster.start(node -> node);
    }

    @AfterAll
    static void closeCluster() {
        if (cluster != null) {
            cluster.close();
        }
    }

    @AfterEach
    void removeFlows() {
        cluster.restart();
        uploaded.forEach(LiveGroup::remove);
    }

    @Test
    void aNodeThatJoinsABusyGroupRepeatsNothing() {
        List<Trial> trials = List.of(slowFlow("classic", consume -> {}), slowFlow("consumer", consume -> {}));
        trials.forEach(trial -> await().until(() -> probe.members(trial.group()).size() == 2));
        cluster.node(1).stop();
        for (Trial trial : trials) {
            probe.produceNumbered(trial.topic(), EVENTS);
            await().until(() -> trial.storedBy(cluster.node(0)) > 0);
        }

        cluster.restart();

        trials.forEach(trial -> await().until(() -> trial.storedBy(cluster.node(1)) > 0));
        trials.forEach(this::assertEachStoredOnce);
    }

    @Test
    void theStatusPageOfEachNodeSaysWhichItIsAndGivesThePositionsOfTheOther() {
        Trial trial = slowFlow("classic", Processor::primaryNodeOnly);
        probe.produceNumbered(trial.topic(), FEW_EVENTS);
        await().until(() -> probe.lag(trial.group(), trial.topic()) == 0);

        for (LocalNiFi node : List.of(cluster.node(0), cluster.node(1))) {
            LiveProcessor consume = trial.live().through(node.api()).processor("Consume");
            JsonNode page = await().until(
                            consume::pageFigures,
                            it -> it.at("/status/totals/committed").asLong() == FEW_EVENTS);
            assertEquals(
                    node.api().origin(), "http://" + page.at("/status/node").asText() + ":" + page.path("port"));
            assertEquals(
                    node == cluster.primary(),
                    page.at("/status/partitions/0/owned").isObject());
            assertEquals(0, page.at("/status/partitions/0/lag").asLong(-1));
        }
    }

    @Test
    void onlyThePrimaryNodeReadsAndANewPrimaryTakesOverWithNoRepeat() {
        LocalNiFi first = cluster.primary();
        LocalNiFi second = cluster.node(first == cluster.node(0) ? 1 : 0);
        Trial trial = slowFlow("classic", Processor::primaryNodeOnly);
        probe.produceNumbered(trial.topic(), EVENTS);
        await().until(() -> trial.storedBy(first) > 100);
        List<MemberDescription> before = probe.members(trial.group());
        assertEquals(1, before.size());
        assertEquals(0, trial.storedBy(second));

        // The node stays alive, so only its own leaving frees the partitions.
        cluster.disconnect(first);

        try {
            await().until(() -> trial.storedBy(second) > 0);
            await().until(() -> probe.members(trial.group()).size() == 1);
        } finally {
            cluster.reconnect(first);
        }
        assertNotEquals(
                before.getFirst().clientId(),
                probe.members(trial.group()).getFirst().clientId());
        assertEachStoredOnce(trial);
        assertEquals(1, probe.members(trial.group()).size());
    }

    @Test
    void anOffloadedNodesPartitionsGoOnElsewhere() {
        LocalNiFi leaving = cluster.node(1);
        String stuckThere = "${'user.dir':equals('" + leaving.directory() + "'):ifElse('1 hour', '0 ms')}";
        Trial trial = flow("classic", consume -> {}, stuckThere);
        await().until(
                        () -> probe.members(trial.group()).stream()
                                .map(member ->
                                        member.assignment().topicPartitions().size())
                                .toList(),
                        List.of(2, 2)::equals);
        probe.produceNumbered(trial.topic(), FEW_EVENTS);
        await().until(() -> probe.lag(trial.group(), trial.topic()), lag -> lag == FEW_EVENTS / 2);
        trial.live().queueInto("Record").awaitSize(IN_FLIGHT);

        cluster.disconnect(leaving);
        try {
            cluster.offload(leaving);

            await().atMost(Duration.ofSeconds(30))
                    .until(() -> probe.lag(trial.group(), trial.topic()), lag -> lag == 0);
            assertEquals(1, probe.members(trial.group()).size());
        } finally {
            cluster.reconnect(leaving);
        }
        assertEquals(FEW_EVENTS, Set.copyOf(trial.stored()).size(), "distinct events");
    }

    @Test
    void aLoadBalancedConnectionIsNamedAsAWrongEndAndCommitsNothing() {
        String topic = probe.createTopic(1);
        String group = KafkaProbe.uniqueName("group");
        Flow flow = new Flow("Load balanced");
        Service session = session(flow, "classic");
        consume(flow, session, topic, group)
                .to(commit(flow, session), "success")
                .roundRobin();
        LiveGroup live = start(flow);
        await().until(() -> probe.members(group).size() == 2);

        probe.produceNumbered(topic, 20);

        live.queue("Commit", "success").awaitSize(10);
        List<QueuedFlowFile> strays =
                live.queue("Commit", "failure").awaitSize(10).flowFiles();
        for (QueuedFlowFile stray : strays) {
            assertEquals("false", stray.attribute("kafka.committed"));
            String reason = stray.attribute("kafka.commit.reason");
            assertTrue(reason.contains("another node"), reason);
        }
        await().until(
                        live.processor("Commit")::bulletins,
                        bulletins -> bulletins.stream()
                                .anyMatch(bulletin -> bulletin.message().contains("Remove load balancing")));
        String wrongEnd =
                "left this node, by load balancing or an offload, through the connection from Consume to Commit";
        await().until(
                        live.processor("Consume")::bulletins,
                        bulletins -> bulletins.stream()
                                .anyMatch(bulletin -> bulletin.message().contains(wrongEnd)));
        Set<Long> open = offsets(strays);
        assertEquals(Collections.min(open), probe.committedOffset(group, topic, 0));

        // No mark covers them either: a new member reads exactly those events again.
        live.stop();
        live.disableServices();
        live.startExcept("Commit");
        LiveQueue again = live.queueInto("Commit").awaitSize(10);
        // A listing leaves out the FlowFiles that are on their way to the other node.
        await().until(() -> offsets(again.flowFiles()), open::equals);
    }

    @Test
    void aReplayThatIsRunOnEitherNodeReachesTheFlow() {
        try (PostingFlow posting = new PostingFlow("Replay", 4)) {
            posting.web.answer(post -> WebService.REFUSED);
            probe.produceNumbered(posting.topic, 40);
            LiveGroup live = PostingFlow.start(cluster.node(0).upload(posting.flow.definition()));
            uploaded.add(live);
            await().until(() ->
                    probe.members(posting.group).size() == 2 && probe.lag(posting.group, posting.topic) == 0);
            posting.web.answer(post -> WebService.OK);
            live.processor("Letters").configure(Map.of("executionNode", "ALL"));

            for (int node = 0; node < 2; node++) {
                // Each node has its own half of the events to select, and on the other node the selection is refused.
                String ids = posting.web.posts().stream()
                        .limit(40)
                        .skip(20L * node)
                        .limit(20)
                        .map(WebService.Post::idempotencyKey)
                        .collect(Collectors.joining(","));
                String there =
                        "${'user.dir':equals('" + cluster.node(node).directory() + "'):ifElse('" + ids + "', '')}";
                assertEquals(
                        20,
                        Operator.run(live, "Letters", "success", "Action", "Replay", "Event ID", there)
                                .get("changed")
                                .asInt());
            }

            live.processor("Letters").configure(Map.of("executionNode", "PRIMARY"));
            await().until(
                            () -> Operator.states(
                                    Operator.run(live, "Letters", "success", "Action", "List", "Event ID", null)),
                            List.of(0, 0, 40, 0)::equals);
            assertEquals(40, posting.web.accepted().size());
        }
    }

    private static Set<Long> offsets(List<QueuedFlowFile> flowFiles) {
        return flowFiles.stream()
                .map(flowFile -> Long.valueOf(flowFile.attribute("kafka.offset")))
                .collect(toSet());
    }

    /** Always has work queued, and drains it in about two seconds: well within Handover Wait. */
    private Trial slowFlow(String protocol, Consumer<Processor> adjustConsume) {
        return flow(protocol, adjustConsume, "50 ms");
    }

    private Trial flow(String protocol, Consumer<Processor> adjustConsume, String delay) {
        String topic = probe.createTopic(4);
        String group = KafkaProbe.uniqueName(protocol);
        SinkFile sink = new SinkFile(scratch.resolve(group));
        Flow flow = new Flow("Slow");
        Service session = session(flow, protocol);
        Processor consume = consume(flow, session, topic, group)
                .set("Max Events", "5")
                .set("Max In-Flight FlowFiles", Integer.toString(IN_FLIGHT));
        adjustConsume.accept(consume);
        Processor record =
                sink.recordContent(flow, "Record").set("Line", "${'user.dir'} ").set("Delay", delay);
        consume.to(record, "success");
        record.to(commit(flow, session), "success");
        return new Trial(topic, group, sink, start(flow));
    }

    private void assertEachStoredOnce(Trial trial) {
        assertTrue(probe.lag(trial.group(), trial.topic()) > 0, "The change came while there was work");
        LiveProcessor record = trial.live().processor("Record");
        record.stop();
        record.set(Map.of("Delay", "0 ms"));
        record.start();
        await().until(() -> probe.lag(trial.group(), trial.topic()), lag -> lag == 0);
        trial.live().queueInto("Record").awaitSize(0);

        List<String> events = trial.stored();
        assertEquals(EVENTS, Set.copyOf(events).size(), "distinct events");
        assertEquals(EVENTS, events.size(), "events with their repeats");
    }

    private LiveGroup start(Flow flow) {
        LiveGroup live = cluster.node(0).upload(flow.definition());
        uploaded.add(live);
        return live.start();
    }

    private Service session(Flow flow, String protocol) {
        return flow.service("Kafka", Types.KAFKA_SESSION)
                .set("Bootstrap Servers", kafka.bootstrapServers())
                .set("group.protocol", protocol);
    }

    private static Processor consume(Flow flow, Service session, String topic, String group) {
        return flow.processor("Consume", Types.CONSUME_EVENTS)
                .set("Kafka Session", session)
                .set("Topics", topic)
                .set("Consumer Group ID", group);
    }

    private static ConditionFactory await() {
        return LocalCluster.patiently("the cluster").atMost(NiFiApi.PATIENCE.multipliedBy(2));
    }
}
