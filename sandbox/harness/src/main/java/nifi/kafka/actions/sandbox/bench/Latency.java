package nifi.kafka.actions.sandbox.bench;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import nifi.kafka.actions.sandbox.broker.KafkaProbe;
import nifi.kafka.actions.sandbox.flow.Flow;
import nifi.kafka.actions.sandbox.rest.LiveGroup;
import nifi.kafka.actions.sandbox.rest.NiFiApi;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;

/** The time from sending an event until the broker reports it as committed, in a flow that has little to do. */
final class Latency {
    private static final int PARTITIONS = 8;
    private static final Duration GAP = Duration.ofMillis(10);
    private static final int EVENTS_PER_ROUND = 500;
    /** So few events take long to warm the JIT up. */
    private static final int WARM_UPS = 6;

    /** Each figure is too high by up to this much, and the time that the broker takes to answer. */
    private static final Duration ASK_EVERY = Duration.ofMillis(4);

    private record Sent(int partition, long offset, long nanos) {}

    private final Rig rig;
    private final String topic;
    private final String group;
    private final List<Double> measured = new ArrayList<>();
    private long produced;

    /** The topic has the group's name. */
    private Latency(Rig rig, String group) {
        this.rig = rig;
        this.group = group;
        topic = rig.probe().createTopic(group, PARTITIONS, Map.of());
    }

    static void run(Rig rig) {
        new Latency(rig, KafkaProbe.uniqueName("bench")).measure();
    }

    /** Starts a flow that reads the topic with the name of the round's group, and returns the 99th percentile. */
    static double ofOneRound(Rig rig, LiveGroup flow, Round round) {
        Latency latency = new Latency(rig, round.group());
        try (KafkaProducer<byte[], byte[]> producer = rig.probe().producer(Map.of("linger.ms", "0"))) {
            flow.start();
            // The first events wait for the group to form.
            latency.sample(producer, PARTITIONS);
            return latency.round(producer, round);
        }
    }

    /** One flow serves all rounds: a new group would first have to catch up. */
    private void measure() {
        System.out.printf(
                "  %d partitions, linger.ms=0; the broker is asked every %d ms, which the figures include%n",
                PARTITIONS, ASK_EVERY.toMillis());
        Flow flow = Flows.withStep(rig, topic, group);
        LiveGroup live = rig.nifi().upload(flow.definition());
        try (KafkaProducer<byte[], byte[]> producer = rig.probe().producer(Map.of("linger.ms", "0"))) {
            live.start();
            Rounds.alternate(
                    rig,
                    Rounds.afterWarmUps(WARM_UPS),
                    "p99 in ms",
                    new Contender("flow", Flows.describe(flow), round -> round(producer, round)));
        } finally {
            live.remove();
        }
        rig.report()
                .result("p50 of %,d events in ms: %s"
                        .formatted(measured.size(), Report.number(percentile(measured, 50))));
        rig.report().atMost("p99 in ms", percentile(measured, 99), 100);
    }

    private double round(KafkaProducer<byte[], byte[]> producer, Round round) {
        Instant began = Instant.now();
        List<Double> millis = sample(producer, rig.options().scaled(EVENTS_PER_ROUND));
        round.measuredSince(began);
        if (!round.isWarmUp()) {
            measured.addAll(millis);
        }
        return percentile(millis, 99);
    }

    private List<Double> sample(KafkaProducer<byte[], byte[]> producer, int events) {
        Queue<Sent> open = new ConcurrentLinkedQueue<>();
        // A thread of its own keeps the pace, however slowly the broker answers questions.
        CompletableFuture<Void> sending = CompletableFuture.runAsync(() -> send(producer, events, open));
        List<Double> millis = new ArrayList<>();
        while (millis.size() < events && !sending.isCompletedExceptionally()) {
            Meter.sleep(ASK_EVERY);
            collect(open, millis);
        }
        sending.join();
        return millis;
    }

    private void send(KafkaProducer<byte[], byte[]> producer, int events, Queue<Sent> open) {
        byte[] value = Backlogs.value(Backlogs.EVENT_BYTES);
        long start = System.nanoTime();
        for (int i = 0; i < events; i++) {
            Meter.sleep(GAP.multipliedBy(i).minusNanos(System.nanoTime() - start));
            int partition = (int) (produced % PARTITIONS);
            open.add(new Sent(partition, produced++ / PARTITIONS, System.nanoTime()));
            var unused = producer.send(new ProducerRecord<>(topic, partition, null, value));
        }
    }

    private void collect(Queue<Sent> open, List<Double> millis) {
        Map<TopicPartition, OffsetAndMetadata> committed = rig.probe().committed(group);
        long now = System.nanoTime();
        for (Sent sent : List.copyOf(open)) {
            OffsetAndMetadata position = committed.get(new TopicPartition(topic, sent.partition()));
            if (position != null && position.offset() > sent.offset()) {
                open.remove(sent);
                millis.add((now - sent.nanos()) / 1e6);
            } else if (now - sent.nanos() > NiFiApi.PATIENCE.toNanos()) {
                throw new IllegalStateException("No commit has covered " + sent);
            }
        }
    }

    private static double percentile(List<Double> figures, int percent) {
        return figures.stream().sorted().toList().get(Math.ceilDiv(figures.size() * percent, 100) - 1);
    }
}
