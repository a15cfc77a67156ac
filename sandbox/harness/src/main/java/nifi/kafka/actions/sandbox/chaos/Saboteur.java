package nifi.kafka.actions.sandbox.chaos;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.function.Consumer;
import nifi.kafka.actions.sandbox.nifi.LocalCluster;
import nifi.kafka.actions.sandbox.nifi.LocalNiFi;
import nifi.kafka.actions.sandbox.rest.LiveGroup;
import nifi.kafka.actions.sandbox.rest.LiveProcessor;
import nifi.kafka.actions.sandbox.rest.LiveReportingTask;

/** Strikes one fault after another, and repairs each. The seed decides their order, their targets and their lengths. */
final class Saboteur {
    private final Rig rig;
    private final Watch watch;
    private final Random random;

    Saboteur(Rig rig, Watch watch, long seed) {
        this.rig = rig;
        this.watch = watch;
        this.random = new Random(seed);
    }

    /** Starts no fault after this time. */
    void strikeFor(Duration length) {
        Deque<Fault> round = new ArrayDeque<>();
        while (watch.elapsed().compareTo(length) < 0) {
            if (round.isEmpty()) {
                round.addAll(Fault.round(random));
            }
            strike(round.remove());
        }
    }

    private void strike(Fault fault) {
        String consume = ChaosFlow.consume(pick(Events.TOPICS));
        String finisher = pick(List.of(ChaosFlow.COMMIT, ChaosFlow.COMMIT, ChaosFlow.RETRY, ChaosFlow.PARK));
        LocalNiFi node = pick(rig.cluster().nodes());
        switch (fault) {
            case NODE_KILLED, NODE_KILLED_AND_WIPED -> crash(fault, node);
            case NODE_FROZEN -> watch.record(fault, name(node), () -> freeze(node));
            case NODE_LEAVES -> {
                watch.record(fault, name(node), node::stop);
                watch.record(Fault.NODE_JOINS, name(node), rig::awaitWhole);
            }
            case CONSUME_STOPPED -> interrupt(fault, consume, LiveProcessor::stop);
            case SINK_STOPPED -> interrupt(fault, ChaosFlow.SINK, LiveProcessor::stop);
            case FINISHER_STOPPED -> interrupt(fault, finisher, LiveProcessor::stop);
            case PROCESSOR_TERMINATED ->
                interrupt(fault, pick(List.of(consume, ChaosFlow.SINK, finisher)), LiveProcessor::terminate);
            case SERVICE_DISABLED -> disableService();
            case LINEAGE_TASK_STOPPED -> stopLineageTask();
            case NODE_JOINS, BROKER_KILLED -> throw new IllegalArgumentException(fault + " is a part of another fault");
        }
    }

    private void crash(Fault fault, LocalNiFi node) {
        rig.awaitReplicas();
        int anyBroker = random.nextInt(Rig.BROKERS);
        int broker = random.nextBoolean() ? rig.coordinator() : anyBroker;
        watch.record(fault, name(node), () -> {
            node.kill();
            if (fault == Fault.NODE_KILLED_AND_WIPED) {
                node.deleteRepositories();
            }
            node.launch();
            // Before, during or after the rebalance that the session timeout brings.
            pause(0, 10_000);
            watch.record(Fault.BROKER_KILLED, "broker " + broker, () -> {
                rig.kafka().broker(broker).kill();
                pause(1_000, 6_000);
                rig.kafka().broker(broker).start();
            });
            rig.awaitWhole();
        });
    }

    /** The node wakes with FlowFiles and commits for partitions that the other node has taken over. */
    private void freeze(LocalNiFi node) {
        node.process().freeze();
        try {
            for (Protocol protocol : Protocol.values()) {
                Rig.awaitKafka("the frozen node to be expelled")
                        .until(() -> rig.owners(protocol) <= Events.TOPICS.size());
            }
            pause(500, 2_500);
        } finally {
            node.process().thaw();
        }
        rig.awaitWhole();
    }

    private void interrupt(Fault fault, String name, Consumer<LiveProcessor> how) {
        Protocol protocol = pick(List.of(Protocol.values()));
        LiveProcessor processor =
                LocalCluster.patiently(name).until(() -> rig.flow(protocol).processor(name), Objects::nonNull);
        watch.record(fault, name + " of " + protocol.group(), () -> {
            insist(() -> how.accept(processor));
            pause(200, 1_500);
            insist(processor::start);
        });
    }

    private void disableService() {
        Protocol protocol = pick(List.of(Protocol.values()));
        LiveGroup flow = rig.flow(protocol);
        // After a node's start it is invalid until the lineage task runs, and a group's stop would pass it over.
        LocalCluster.patiently("Commit to be valid")
                .until(() -> flow.processor("Commit").validationErrors().isEmpty());
        watch.record(Fault.SERVICE_DISABLED, protocol.group(), () -> {
            insist(flow::stop);
            insist(flow::disableServices);
            insist(flow::start);
            rig.awaitWhole();
        });
    }

    private void stopLineageTask() {
        watch.record(Fault.LINEAGE_TASK_STOPPED, "both nodes", () -> {
            insist(() -> rig.cluster().node(0).lineageTasks().forEach(LiveReportingTask::stop));
            pause(200, 1_500);
            insist(() -> rig.cluster().node(0).lineageTasks().forEach(LiveReportingTask::start));
        });
    }

    /** NiFi refuses changes while a node connects. */
    private static void insist(Runnable change) {
        LocalCluster.patiently("NiFi to take a change").untilAsserted(change::run);
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    private String name(LocalNiFi node) {
        return "node " + rig.cluster().nodes().indexOf(node);
    }

    private void pause(int leastMillis, int mostMillis) {
        try {
            Thread.sleep(random.nextInt(leastMillis, mostMillis));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(e);
        }
    }
}
