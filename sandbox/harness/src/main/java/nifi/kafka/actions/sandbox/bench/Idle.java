package nifi.kafka.actions.sandbox.bench;

import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.stream.IntStream;
import nifi.kafka.actions.sandbox.bench.Backlogs.Backlog;
import nifi.kafka.actions.sandbox.broker.KafkaProbe;
import nifi.kafka.actions.sandbox.flow.Flow;
import nifi.kafka.actions.sandbox.flow.Processor;
import nifi.kafka.actions.sandbox.rest.LiveGroup;
import nifi.kafka.actions.sandbox.rest.NiFiApi;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;

/** What many consumers cost once they have committed everything and no more events come. */
final class Idle {
    private static final int CONSUMERS = 50;
    private static final int PARTITIONS = 8;
    private static final int EVENTS = 80;
    /** The consumers run on through all rounds, because the JIT needs minutes for code that runs so rarely. */
    private static final int WARM_UPS = 24;

    private static final Duration WINDOW = Duration.ofSeconds(10);

    /** Every committed offset is a record in this topic, even one that repeats the last. */
    private static final String OFFSETS_TOPIC = "__consumer_offsets";

    private final Rig rig;
    private final String group = KafkaProbe.uniqueName("bench") + "-";

    private Idle(Rig rig) {
        this.rig = rig;
    }

    static void run(Rig rig) {
        new Idle(rig).measure();
    }

    private void measure() {
        Backlog backlog = rig.backlogs().of(PARTITIONS, EVENTS);
        System.out.printf("  %s, all committed; processor time of NiFi's whole process%n", backlog);
        LiveGroup flow = rig.nifi().upload(flow(backlog).definition());
        try {
            Figures stopped = Rounds.alternate(
                    rig,
                    Rounds.afterWarmUps(1),
                    "% of a core",
                    new Contender("idle NiFi", "the flow is stopped", this::percentOfCore))[0];
            flow.start();
            IntStream.range(0, CONSUMERS)
                    .forEach(i -> NiFiApi.await("the last commit").until(() -> rig.committed(group + i) == EVENTS));
            Map<TopicPartition, Long> before = rig.probe().endOffsets(OFFSETS_TOPIC);
            Figures running = Rounds.alternate(
                    rig,
                    Rounds.afterWarmUps(WARM_UPS),
                    "% of a core",
                    new Contender(
                            CONSUMERS + " consumers",
                            "one service, one CommitOffsets, a group for each",
                            this::percentOfCore))[0];
            rig.report().atMost("% of a core above an idle NiFi", running.minus(stopped), 5);
            rig.report().atMost("offsets committed while idle", (double) recordsSince(before), 0);
        } finally {
            flow.remove();
        }
    }

    private Flow flow(Backlog backlog) {
        Flows flows = new Flows(rig, backlog.topic(), group + 0, Map.of());
        Processor commit = flows.commit().terminate("success");
        flows.consume.to(commit, "success");
        IntStream.range(1, CONSUMERS)
                .forEach(i -> flows.consumer(backlog.topic(), group + i).to(commit, "success"));
        return flows.flow;
    }

    private double percentOfCore(Round round) {
        Instant began = Instant.now();
        Duration before = rig.processorTime();
        Meter.sleep(rig.options().scaled(WINDOW));
        Duration used = rig.processorTime().minus(before);
        round.measuredSince(began);
        return 100.0 * used.toNanos() / Duration.between(began, Instant.now()).toNanos();
    }

    /** The groups of earlier rounds leave records too, when they expire. A record's key holds its group's name. */
    private long recordsSince(Map<TopicPartition, Long> starts) {
        Map<TopicPartition, Long> ends = rig.probe().endOffsets(OFFSETS_TOPIC);
        long records = 0;
        try (KafkaConsumer<byte[], byte[]> consumer = rig.probe().consumer(Map.of())) {
            consumer.assign(starts.keySet());
            starts.forEach(consumer::seek);
            while (ends.entrySet().stream().anyMatch(end -> consumer.position(end.getKey()) < end.getValue())) {
                for (ConsumerRecord<byte[], byte[]> record : consumer.poll(Duration.ofSeconds(1))) {
                    records += new String(record.key(), StandardCharsets.ISO_8859_1).contains(group) ? 1 : 0;
                }
            }
        }
        return records;
    }
}
