package nifi.kafka.actions.sandbox.bench;

import java.time.Duration;
import java.util.Map;
import nifi.kafka.actions.sandbox.bench.Backlogs.Backlog;
import nifi.kafka.actions.sandbox.rest.NiFiApi;
import org.apache.kafka.clients.consumer.KafkaConsumer;

/** How much of a bare consumer's speed is left when batches go through NiFi and are committed. */
final class Batches {
    static final int PARTITIONS = 8;
    static final int EVENTS = 3_000_000;

    /** A round takes three seconds, and on two cores the JIT needs about half a minute of this work. */
    private static final int WARM_UPS = 5;

    private static final Map<String, String> BARE_SETTINGS = Map.of("max.poll.records", "10000");

    private Batches() {}

    static void run(Rig rig) {
        Backlog backlog = rig.backlogs().of(PARTITIONS, rig.options().scaled(EVENTS));
        System.out.println("  " + backlog);
        Meter.Span span = span(backlog);
        double[] rates = Rounds.alternate(
                rig,
                warmUps(rig),
                "events/s",
                Contender.committing(
                        rig,
                        "flow",
                        group -> Flows.direct(
                                rig,
                                backlog.topic(),
                                group,
                                Map.of("Output Format", "Demarcated", "Max Events", "10000")),
                        span),
                Contender.committing(
                        rig,
                        "flow, 1,000 a run",
                        group -> Flows.direct(rig, backlog.topic(), group, Map.of("Output Format", "Demarcated")),
                        span),
                new Contender(
                        "bare consumer",
                        BARE_SETTINGS + ", fetch.max.wait.ms=50, read_committed, no group; counted as polled",
                        round -> bareLoop(rig, backlog, span)));
        rig.report().atLeast("flow / bare consumer", rates[0] / rates[2], 0.55);
        rig.report().result("with the default Max Events: %.2f".formatted(rates[1] / rates[2]));
    }

    static int warmUps(Rig rig) {
        return rig.warmUps("batches") > 0 ? WARM_UPS : 0;
    }

    static Meter.Span span(Backlog backlog) {
        return new Meter.Span(backlog.events() / 10, backlog.events(), Duration.ofSeconds(4));
    }

    private static double bareLoop(Rig rig, Backlog backlog, Meter.Span span) {
        try (KafkaConsumer<byte[], byte[]> consumer = rig.probe().consumer(BARE_SETTINGS)) {
            consumer.assign(rig.probe().partitions(backlog.topic()));
            long before = poll(consumer, span.from());
            long start = System.nanoTime();
            return poll(consumer, span.until() - before) * 1e9 / (System.nanoTime() - start);
        }
    }

    private static long poll(KafkaConsumer<byte[], byte[]> consumer, long atLeast) {
        long events = 0;
        while (events < atLeast) {
            int polled = consumer.poll(NiFiApi.PATIENCE).count();
            if (polled == 0) {
                throw new IllegalStateException("The broker has stopped sending events");
            }
            events += polled;
        }
        return events;
    }
}
