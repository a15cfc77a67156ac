package nifi.kafka.actions.sandbox.chaos;

import java.nio.file.Path;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import nifi.kafka.actions.sandbox.broker.KafkaProbe;
import nifi.kafka.actions.sandbox.broker.LocalKafka;
import nifi.kafka.actions.sandbox.flow.Flow;
import nifi.kafka.actions.sandbox.nifi.LocalCluster;
import nifi.kafka.actions.sandbox.rest.LiveGroup;
import nifi.kafka.actions.sandbox.sink.SinkFile;
import org.apache.kafka.common.KafkaException;
import org.awaitility.core.ConditionFactory;

/** What the faults strike: three brokers and two NiFi nodes, which run one flow for each protocol. */
record Rig(LocalKafka kafka, LocalCluster cluster, Path directory, Map<Protocol, LiveGroup> flows) {
    static final int BROKERS = 3;

    static LocalKafka startKafka() {
        return LocalKafka.builder()
                .nodes(BROKERS)
                .separateProcesses()
                .setting("group.consumer.session.timeout.ms", Protocol.SESSION_TIMEOUT_MILLIS)
                .setting("group.consumer.heartbeat.interval.ms", Protocol.HEARTBEAT_MILLIS)
                .setting("broker.heartbeat.interval.ms", "500")
                .setting("broker.session.timeout.ms", "4000")
                .setting("log.retention.check.interval.ms", "300000")
                .setting("log.cleaner.backoff.ms", "15000")
                .start();
    }

    static LocalCluster startCluster() {
        return LocalCluster.start(node -> node.heap("768m")
                .jvmOption("-Xms512m")
                .property("nifi.bored.yield.duration", "50 millis")
                .property("nifi.provenance.repository.indexed.fields", "EventType"));
    }

    /** Creates the topics and starts the flows. */
    static Rig assemble(LocalKafka kafka, LocalCluster cluster, Path directory) {
        for (String topic : Events.TOPICS) {
            kafka.probe().createTopic(topic, Events.PARTITIONS, Map.of());
            kafka.probe().createTopic(topic + "-dlt", 1, Map.of());
        }
        Rig rig = new Rig(kafka, cluster, directory, new EnumMap<>(Protocol.class));
        for (Protocol protocol : Protocol.values()) {
            Flow flow = ChaosFlow.of(protocol, kafka.bootstrapServers(), rig.sink(protocol), rig.reports(protocol));
            rig.flows.put(protocol, cluster.node(0).upload(flow.definition()).start());
        }
        rig.awaitWhole();
        return rig;
    }

    LiveGroup flow(Protocol protocol) {
        return Objects.requireNonNull(flows.get(protocol));
    }

    SinkFile sink(Protocol protocol) {
        return new SinkFile(directory.resolve(protocol.group() + ".sink"));
    }

    SinkFile reports(Protocol protocol) {
        return new SinkFile(directory.resolve(protocol.group() + ".reports"));
    }

    /** Starts the nodes that are down, and waits until every ConsumeEvents on every node owns partitions. */
    void awaitWhole() {
        cluster.restart();
        for (Protocol protocol : Protocol.values()) {
            awaitKafka("every node to own partitions in group " + protocol.group())
                    .until(() -> owners(protocol) == LocalCluster.NODES * Events.TOPICS.size());
        }
    }

    /** Waits until every partition has all its replicas, so that a broker can be spared. */
    void awaitReplicas() {
        List<String> topics = List.of(Events.BATCHED, Events.SINGLE, "__consumer_offsets");
        awaitKafka("all replicas")
                .until(() ->
                        KafkaProbe.join(kafka.probe()
                                        .admin()
                                        .describeTopics(topics)
                                        .allTopicNames())
                                .values()
                                .stream()
                                .flatMap(topic -> topic.partitions().stream())
                                .allMatch(partition -> partition.isr().size() == BROKERS));
    }

    /** Returns the broker that takes the groups' commits. */
    int coordinator() {
        List<String> group = List.of(Protocol.CLASSIC.group());
        return KafkaProbe.join(
                        kafka.probe().admin().describeConsumerGroups(group).all())
                .values()
                .iterator()
                .next()
                .coordinator()
                .id();
    }

    int owners(Protocol protocol) {
        return (int) kafka.probe().members(protocol.group()).stream()
                .filter(member -> !member.assignment().topicPartitions().isEmpty())
                .count();
    }

    long lag(Protocol protocol) {
        return Events.TOPICS.stream()
                .mapToLong(topic -> kafka.probe().lag(protocol.group(), topic))
                .sum();
    }

    static ConditionFactory awaitKafka(String what) {
        return LocalCluster.patiently(what)
                .atMost(Duration.ofMinutes(2))
                .ignoreExceptionsInstanceOf(KafkaException.class);
    }
}
