package nifi.kafka.actions.sandbox.broker;

import java.util.HashMap;
import java.util.Map;

/** The settings of a sandbox broker, other than its addresses. */
final class BrokerSettings {
    private BrokerSettings() {}

    /** What a cluster cannot do without. Kafka's internal topics would ask for three replicas. */
    static Map<String, String> required(int nodes) {
        Map<String, String> settings = new HashMap<>();
        settings.put("process.roles", "broker,controller");
        settings.put("controller.listener.names", "CONTROLLER");
        settings.put("offsets.topic.replication.factor", replicas(nodes));
        settings.put("transaction.state.log.replication.factor", replicas(nodes));
        settings.put("transaction.state.log.min.isr", majority(nodes));
        return settings;
    }

    /** The required settings, and those that take the waiting out of tests. */
    static Map<String, String> quick(int nodes) {
        Map<String, String> settings = required(nodes);
        settings.put("inter.broker.listener.name", "PLAINTEXT");
        settings.put("default.replication.factor", replicas(nodes));
        settings.put("min.insync.replicas", majority(nodes));
        settings.put("offsets.topic.num.partitions", "1");
        settings.put("transaction.state.log.num.partitions", "1");

        settings.put("group.initial.rebalance.delay.ms", "0");
        settings.put("group.min.session.timeout.ms", "500");
        settings.put("group.consumer.min.session.timeout.ms", "500");
        settings.put("group.consumer.session.timeout.ms", "10000");
        settings.put("group.consumer.min.heartbeat.interval.ms", "50");
        settings.put("group.consumer.heartbeat.interval.ms", "200");
        settings.put("group.consumer.assignment.interval.ms", "0");

        settings.put("log.cleaner.backoff.ms", "200");
        settings.put("log.cleaner.dedupe.buffer.size", Integer.toString(8 << 20));
        settings.put("log.initial.task.delay.ms", "500");
        settings.put("log.retention.check.interval.ms", "500");
        settings.put("log.segment.delete.delay.ms", "1000");
        settings.put("log.index.size.max.bytes", Integer.toString(1 << 20));

        settings.put("num.network.threads", "2");
        settings.put("num.io.threads", "4");
        settings.put("broker.heartbeat.interval.ms", "250");
        settings.put("broker.session.timeout.ms", "6000");
        // The last nodes of a cluster would wait minutes for a controller quorum that is gone.
        settings.put("controlled.shutdown.enable", Boolean.toString(nodes == 1));
        return settings;
    }

    private static String replicas(int nodes) {
        return Integer.toString(Math.min(nodes, 3));
    }

    private static String majority(int nodes) {
        return nodes < 3 ? "1" : "2";
    }
}
