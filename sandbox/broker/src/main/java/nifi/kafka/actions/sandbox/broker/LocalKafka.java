package nifi.kafka.actions.sandbox.broker;

import static java.util.stream.Collectors.joining;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import nifi.kafka.actions.sandbox.host.ChildJvm;
import nifi.kafka.actions.sandbox.host.Directories;
import nifi.kafka.actions.sandbox.host.Loopback;
import nifi.kafka.actions.sandbox.host.Relay;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.security.auth.SecurityProtocol;
import org.jspecify.annotations.Nullable;

/** A real KRaft cluster on free loopback ports. Closing it deletes its data. */
public final class LocalKafka implements AutoCloseable {
    private static final String PLAINTEXT = "PLAINTEXT";
    private static final String CONTROLLER = "CONTROLLER";

    private static @Nullable LocalKafka shared;

    private final Path directory = Directories.temporary("kafka");
    private final Map<String, List<Integer>> portsByListener = new LinkedHashMap<>();
    private final Map<String, Relay> relays = new HashMap<>();
    private final List<Broker> brokers = new ArrayList<>();
    private final KafkaProbe probe;

    private LocalKafka(Builder builder) {
        for (String listener : builder.listeners.keySet()) {
            portsByListener.put(
                    listener,
                    Stream.generate(Loopback::freePort).limit(builder.nodes).toList());
        }
        builder.relayed.forEach(listener -> relays.put(listener, new Relay(ports(listener))));
        String clusterId = Uuid.randomUuid().toString();
        for (int node = 0; node < builder.nodes; node++) {
            brokers.add(new Broker(
                    directory.resolve("node-" + node),
                    clusterId,
                    ports(PLAINTEXT).get(node),
                    settings(builder, node),
                    builder.processClassPath,
                    builder.jvmOptions));
        }
        probe = new KafkaProbe(bootstrapServers());
    }

    /** Returns this JVM's common one-node cluster. Whoever wants to stop or configure a broker builds their own. */
    public static synchronized LocalKafka shared() {
        if (shared == null) {
            shared = builder().start();
            Runtime.getRuntime().addShutdownHook(new Thread(shared::close));
        }
        return shared;
    }

    public static Builder builder() {
        return new Builder();
    }

    public String bootstrapServers() {
        return bootstrapServers(PLAINTEXT);
    }

    /** Returns the addresses of a listener that was added with {@link Builder#listener} or {@link Builder#relayedListener}. */
    public String bootstrapServers(String listener) {
        return advertisedPorts(listener).stream().map(LocalKafka::address).collect(joining(","));
    }

    /** Returns the relay of a listener that was added with {@link Builder#relayedListener}. */
    public Relay relay(String listener) {
        Relay relay = relays.get(listener);
        if (relay == null) {
            throw new IllegalArgumentException("No relayed listener " + listener + " among " + relays.keySet());
        }
        return relay;
    }

    public KafkaProbe probe() {
        return probe;
    }

    /** Returns the node with this id. Ids count from 0. */
    public Broker broker(int node) {
        return brokers.get(node);
    }

    /** Stops every node, and keeps ports and data for {@link #restart()}. */
    public void stop() {
        onAllAtOnce(Broker::stop);
    }

    /** Starts every node that is not running, and waits until all of them serve clients. */
    public void restart() {
        onAllAtOnce(Broker::start);
        probe.awaitBrokers(brokers.size());
    }

    @Override
    public void close() {
        probe.close();
        relays.values().forEach(Relay::close);
        onAllAtOnce(Broker::discard);
        Directories.delete(directory);
    }

    /** A node's start waits for the quorum, so nodes cannot start one after another. */
    private void onAllAtOnce(Consumer<Broker> action) {
        CompletableFuture.allOf(brokers.stream()
                        .map(broker -> CompletableFuture.runAsync(
                                () -> action.accept(broker), task -> new Thread(task, "local-kafka").start()))
                        .toArray(CompletableFuture<?>[]::new))
                .join();
    }

    private Map<String, String> settings(Builder builder, int node) {
        Map<String, String> settings =
                builder.kafkaDefaults ? BrokerSettings.required(builder.nodes) : BrokerSettings.quick(builder.nodes);
        settings.put("node.id", Integer.toString(node));
        settings.put("listeners", listeners(node, Set.of(), this::ports));
        settings.put("advertised.listeners", listeners(node, Set.of(CONTROLLER), this::advertisedPorts));
        settings.put(
                "listener.security.protocol.map",
                builder.listeners.entrySet().stream()
                        .map(listener -> listener.getKey() + ":" + listener.getValue())
                        .collect(joining(",")));
        settings.put(
                "controller.quorum.voters",
                IntStream.range(0, builder.nodes)
                        .mapToObj(
                                voter -> voter + "@" + address(ports(CONTROLLER).get(voter)))
                        .collect(joining(",")));
        settings.putAll(builder.settings);
        return settings;
    }

    private String listeners(int node, Set<String> except, Function<String, List<Integer>> ports) {
        return portsByListener.keySet().stream()
                .filter(listener -> !except.contains(listener))
                .map(listener ->
                        listener + "://" + address(ports.apply(listener).get(node)))
                .collect(joining(","));
    }

    private List<Integer> advertisedPorts(String listener) {
        return relays.containsKey(listener) ? relay(listener).ports() : ports(listener);
    }

    private List<Integer> ports(String listener) {
        List<Integer> ports = portsByListener.get(listener);
        if (ports == null) {
            throw new IllegalArgumentException("No listener " + listener + " among " + portsByListener.keySet());
        }
        return ports;
    }

    private static String address(int port) {
        return Loopback.HOST + ":" + port;
    }

    /** Describes a cluster. The default is one node in this JVM. */
    public static final class Builder {
        private final Map<String, String> settings = new HashMap<>();
        private final Map<String, SecurityProtocol> listeners =
                new HashMap<>(Map.of(PLAINTEXT, SecurityProtocol.PLAINTEXT, CONTROLLER, SecurityProtocol.PLAINTEXT));
        private final Set<String> relayed = new HashSet<>();
        private List<String> jvmOptions = ChildJvm.QUICK_START;
        private int nodes = 1;
        private boolean kafkaDefaults;
        private @Nullable String processClassPath;

        private Builder() {}

        public Builder nodes(int count) {
            nodes = count;
            return this;
        }

        /**
         * Sets only what a cluster on loopback cannot do without. So an empty group waits three seconds for its first
         * rebalance ({@code group.initial.rebalance.delay.ms}), and asking for a topic can create it
         * ({@code auto.create.topics.enable}).
         */
        public Builder kafkaDefaults() {
            kafkaDefaults = true;
            return this;
        }

        public Builder setting(String name, String value) {
            settings.put(name, value);
            return this;
        }

        public Builder settings(Map<String, String> overrides) {
            settings.putAll(overrides);
            return this;
        }

        /** Adds a listener, named in upper case, beside the plaintext one that the probe and the nodes use. */
        public Builder listener(String name, SecurityProtocol protocol) {
            listeners.put(name, protocol);
            return this;
        }

        /** Adds a plaintext listener whose clients reach every node through one {@link Relay}, which can be cut. */
        public Builder relayedListener(String name) {
            relayed.add(name);
            return listener(name, SecurityProtocol.PLAINTEXT);
        }

        /** Runs each node as a process of its own, so that it can be killed. */
        public Builder separateProcesses() {
            return separateProcesses(System.getProperty("java.class.path"));
        }

        /** Runs each node as a process with this class path, which holds some version of Kafka and {@link BrokerMain}. */
        public Builder separateProcesses(String classPath) {
            processClassPath = classPath;
            return this;
        }

        /** Leaves separate processes the JVM's own compiler and collector, as a measurement needs. */
        public Builder fullSpeed() {
            jvmOptions = List.of();
            return this;
        }

        public LocalKafka start() {
            LocalKafka kafka = new LocalKafka(this);
            kafka.restart();
            return kafka;
        }
    }
}
