package nifi.kafka.actions.sandbox.nifi;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.UncheckedIOException;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import nifi.kafka.actions.sandbox.host.Loopback;
import nifi.kafka.actions.sandbox.rest.NiFiApi;
import nifi.kafka.actions.sandbox.rest.NiFiException;
import org.awaitility.core.ConditionFactory;

/**
 * A NiFi cluster of two nodes, with its ZooKeeper. NiFi binds its cluster port on every interface, so this starts only
 * where loopback is the only one.
 */
public final class LocalCluster implements AutoCloseable {
    public static final int NODES = 2;

    private static final Duration PATIENCE = Duration.ofMinutes(4);

    private final LocalZooKeeper zooKeeper = new LocalZooKeeper();
    private final List<LocalNiFi> nodes = new ArrayList<>();

    private LocalCluster() {}

    /** Starts both nodes with these further settings, and waits until they are connected. */
    public static LocalCluster start(UnaryOperator<LocalNiFi.Builder> settings) {
        return start((index, node) -> settings.apply(node));
    }

    /** The same, with settings that depend on a node's index. */
    public static LocalCluster start(BiFunction<Integer, LocalNiFi.Builder, LocalNiFi.Builder> settings) {
        requireOnlyLoopback();
        LocalCluster cluster = new LocalCluster();
        try {
            for (int node = 0; node < NODES; node++) {
                cluster.nodes.add(settings.apply(node, cluster.nodeBuilder()).build());
            }
            cluster.restart();
            cluster.node(0).prepare();
            return cluster;
        } catch (RuntimeException failure) {
            cluster.close();
            throw failure;
        }
    }

    /** Nodes count from 0. */
    public LocalNiFi node(int index) {
        return nodes.get(index);
    }

    public List<LocalNiFi> nodes() {
        return List.copyOf(nodes);
    }

    /** Starts every node that is not running, and waits until each sees all as connected. */
    public void restart() {
        nodes.forEach(LocalNiFi::launch);
        patiently("the nodes to connect").until(() -> nodes.stream().allMatch(LocalCluster::seesAllNodes));
    }

    /** Returns the primary node, once there is one. Every node must be running. */
    public LocalNiFi primary() {
        return patiently("a primary node")
                .until(this::findPrimary, Optional::isPresent)
                .orElseThrow();
    }

    /** Takes a node out of the cluster, as Disconnect on the canvas does. It goes on running its flow. */
    public void disconnect(LocalNiFi node) {
        setStatus(node, "DISCONNECTING");
    }

    /** Stops a disconnected node's processors and moves its FlowFiles to the other node, as Offload on the canvas does. */
    public void offload(LocalNiFi node) {
        setStatus(node, "OFFLOADING");
    }

    public void reconnect(LocalNiFi node) {
        setStatus(node, "CONNECTING");
        restart();
    }

    /** Starts a wait that outlasts an election, during which NiFi refuses requests. */
    public static ConditionFactory patiently(String what) {
        return NiFiApi.await(what)
                .atMost(PATIENCE)
                .pollInterval(Duration.ofMillis(300))
                .ignoreException(NiFiException.class);
    }

    @Override
    public void close() {
        try (zooKeeper) {
            nodes.forEach(LocalNiFi::close);
        }
    }

    private static boolean seesAllNodes(LocalNiFi node) {
        if (!node.process().isAlive()) {
            throw new IllegalStateException("A node has ended. See the logs in " + node.directory());
        }
        JsonNode summary = node.api().get("/flow/cluster/summary").path("clusterSummary");
        return summary.path("connectedToCluster").asBoolean()
                && summary.path("connectedNodeCount").asInt() == NODES;
    }

    private Optional<LocalNiFi> findPrimary() {
        return nodes.stream()
                .filter(node -> describe(node, node)
                        .path("roles")
                        .valueStream()
                        .anyMatch(role -> role.asText().equals("Primary Node")))
                .findFirst();
    }

    private void setStatus(LocalNiFi node, String status) {
        LocalNiFi other = nodes.get((nodes.indexOf(node) + 1) % NODES);
        patiently("a node to be " + status).until(() -> {
            String id = describe(node, other).path("nodeId").asText();
            return other.api()
                    .put("/controller/cluster/nodes/" + id, Map.of("node", Map.of("nodeId", id, "status", status)))
                    .has("node");
        });
    }

    private static JsonNode describe(LocalNiFi node, LocalNiFi asked) {
        return asked.api()
                .get("/controller/cluster")
                .at("/cluster/nodes")
                .valueStream()
                .filter(entry -> entry.path("apiPort").asInt() == node.port())
                .findFirst()
                .orElseThrow();
    }

    private LocalNiFi.Builder nodeBuilder() {
        return LocalNiFi.builder()
                .property("nifi.cluster.is.node", "true")
                .property("nifi.cluster.node.address", Loopback.HOST)
                .property("nifi.cluster.node.protocol.port", Integer.toString(Loopback.freePort()))
                .property("nifi.cluster.load.balance.host", Loopback.HOST)
                .property("nifi.cluster.load.balance.port", Integer.toString(Loopback.freePort()))
                .property("nifi.cluster.flow.election.max.candidates", Integer.toString(NODES))
                .property("nifi.cluster.protocol.heartbeat.interval", "1 sec")
                .property("nifi.cluster.node.read.timeout", "30 secs")
                .property("nifi.zookeeper.connect.string", zooKeeper.address())
                .property("nifi.zookeeper.session.timeout", "6 secs")
                .property("nifi.state.management.provider.cluster", "zookeeper")
                .confFile("state-management.xml", stateManagement());
    }

    private String stateManagement() {
        return """
                <stateManagement>
                  <local-provider>
                    <id>local-provider</id>
                    <class>org.apache.nifi.controller.state.providers.local.WriteAheadLocalStateProvider</class>
                    <property name="Directory">./state/local</property>
                  </local-provider>
                  <cluster-provider>
                    <id>zookeeper</id>
                    <class>org.apache.nifi.controller.state.providers.zookeeper.ZooKeeperStateProvider</class>
                    <property name="Connect String">%s</property>
                    <property name="Root Node">/nifi</property>
                    <property name="Session Timeout">10 seconds</property>
                    <property name="Access Control">Open</property>
                  </cluster-provider>
                </stateManagement>
                """.formatted(zooKeeper.address());
    }

    /** Throws unless no other machine can reach a port that is bound on every interface. */
    public static void requireOnlyLoopback() {
        try {
            for (NetworkInterface device : NetworkInterface.networkInterfaces().toList()) {
                if (device.isUp() && !device.isLoopback()) {
                    throw new IllegalStateException("A NiFi cluster would listen on " + device.getName()
                            + " with no authentication. Use ./run chaos or ./run cluster, which enter a network"
                            + " namespace that has only loopback.");
                }
            }
        } catch (SocketException e) {
            throw new UncheckedIOException(e);
        }
    }
}
