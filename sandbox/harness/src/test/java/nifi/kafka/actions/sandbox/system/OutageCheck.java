package nifi.kafka.actions.sandbox.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import nifi.kafka.actions.sandbox.broker.KafkaProbe;
import nifi.kafka.actions.sandbox.broker.LocalKafka;
import nifi.kafka.actions.sandbox.flow.Processor;
import nifi.kafka.actions.sandbox.nifi.LocalNiFi;
import nifi.kafka.actions.sandbox.rest.LiveGroup;
import nifi.kafka.actions.sandbox.rest.NiFiApi;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;

/** Outages at their real length and size, on default settings. It takes a quarter of an hour, so {@code ./run test OutageCheck} runs it and the suite does not. */
class OutageCheck {
    private static final Duration OUTAGE = Duration.ofMinutes(Long.getLong("outage.minutes", 10));
    private static final Duration PATIENCE = Duration.ofMinutes(5);
    private static final int BACKLOG = 30_000;
    private static final int MAX_IN_FLIGHT = 20_000;

    private final KafkaProbe probe = LocalKafka.shared().probe();

    /** A flow that gets five events a second. */
    private record Trial(String name, PostingFlow posting, LiveGroup live, int percentAround, List<String> events) {
        void produce(KafkaProducer<byte[], byte[]> producer) {
            int number = events.size();
            events.add((number * 37 % 100 < percentAround ? "around " : "event ") + number);
            var unused = producer.send(new ProducerRecord<>(
                    posting.topic,
                    Integer.toString(number % 500).getBytes(UTF_8),
                    events.getLast().getBytes(UTF_8)));
        }

        boolean says(String text) {
            return live.processor("Consume").bulletins().stream()
                    .anyMatch(it -> it.message().contains(text));
        }
    }

    @Test
    void nothingIsParkedWhileTheSinkIsDown() throws InterruptedException {
        try (LocalNiFi nifi = LocalNiFi.builder().start();
                KafkaProducer<byte[], byte[]> producer = probe.producer(Map.of())) {
            Consumer<Processor> batches = consume -> consume.set("Output Format", "Demarcated");
            List<Trial> trials = List.of(
                    trial(nifi, "per event", 0, consume -> {}),
                    trial(nifi, "per event, 30% around", 30, consume -> {}),
                    trial(nifi, "batches, 30% around", 30, batches),
                    trial(nifi, "by key, 30% around", 30, consume -> consume.set("Ordering", "Key")),
                    trial(nifi, "by partition", 0, consume -> consume.set("Ordering", "Partition")),
                    trial(nifi, "full speed, per event, 30% around", 30, consume -> {}),
                    trial(nifi, "full speed, batches", 0, batches));
            produceFor(Duration.ofSeconds(15), trials, producer, () -> {});

            trials.forEach(trial -> trial.posting().web.answer(post -> WebService.UNAVAILABLE));
            long downAt = System.nanoTime();
            trials.subList(5, 7).forEach(trial -> IntStream.range(0, BACKLOG).forEach(i -> trial.produce(producer)));
            List<Trial> untold = new ArrayList<>(trials);
            produceFor(
                    OUTAGE,
                    trials,
                    producer,
                    () -> untold.removeIf(trial -> trial.says("is paused for an outage")
                            && report(trial, "told after %.1f s", (System.nanoTime() - downAt) / 1e9)));
            assertEquals(List.of(), untold);

            long upAt = System.nanoTime();
            for (Trial trial : trials) {
                assertTrue(!trial.says("is over after"), trial.name());
                trial.posting().web.answer(post -> WebService.OK);
                // What was queued in front of the sink when it went down has failed by then.
                long from = downAt + (upAt - downAt) / 5;
                double rate = trial.posting().web.posts().stream()
                                .filter(post -> post.nanoTime() > from)
                                .count()
                        * 1e9
                        / (upAt - from);
                report(trial, "%.2f calls a second", rate);
                assertTrue(rate < 5, trial.name());
            }
            trials.forEach(this::assertDrainsAndBalances);
        }
    }

    @Test
    void theHeapStaysFlatWhileFiveMillionEventsWaitAndAPoisonEventOutlastsKills() throws InterruptedException {
        try (LocalNiFi nifi = LocalNiFi.builder().heap("256m").start();
                PostingFlow batches = new PostingFlow("Batches", 4);
                PostingFlow singles = new PostingFlow("Singles", 4)) {
            batches.consume.set("Output Format", "Demarcated");
            for (PostingFlow posting : List.of(batches, singles)) {
                posting.web.answer(post -> WebService.UNAVAILABLE);
                try (KafkaProducer<byte[], byte[]> producer =
                        probe.producer(Map.of("batch.size", 262_144, "linger.ms", 50))) {
                    IntStream.range(0, 5_000_000)
                            .forEach(i -> producer.send(new ProducerRecord<>(
                                    posting.topic,
                                    i % 4,
                                    null,
                                    Integer.toString(i).getBytes(UTF_8))));
                }
                LiveGroup live = PostingFlow.start(nifi.upload(posting.flow.definition()));
                List<Long> heaps = new ArrayList<>();
                for (int second = 1; second <= 120; second++) {
                    Thread.sleep(1_000);
                    assertTrue(live.queued() <= MAX_IN_FLIGHT * 1.01, live.queued() + " FlowFiles");
                    if (second % 20 == 0) {
                        String histogram =
                                nifi.process().jcmd("GC.class_histogram").strip();
                        heaps.add(Long.parseLong(histogram.substring(histogram.lastIndexOf(' ') + 1)) >> 20);
                    }
                }
                System.out.println("Live heap in MiB, every 20 s: " + heaps);
                assertEquals(0, live.processor("Park").flowFilesIn());
                assertTrue(heaps.getLast() - heaps.get(2) < 8, heaps::toString);
                live.remove();
            }
            assertPoisonOutlastsKills(nifi);
        }
    }

    private void assertPoisonOutlastsKills(LocalNiFi nifi) {
        try (PostingFlow posting = new PostingFlow("Poison", 1)) {
            posting.session.set("session.timeout.ms", "6000").set("heartbeat.interval.ms", "500");
            posting.retry.set("Initial Backoff", "1 min").set("Max Attempts", "3");
            posting.web.answer(post -> WebService.UNAVAILABLE);
            probe.produce(posting.topic, "poison");
            nifi.awaitSaved(PostingFlow.start(nifi.upload(posting.flow.definition())));
            for (String stored : List.of(".AB", ".AC")) {
                NiFiApi.await("the count " + stored)
                        .until(() -> probe.committed(posting.group, posting.topic, 0)
                                .filter(it -> it.metadata().endsWith(stored))
                                .isPresent());
                nifi.kill();
                nifi.deleteRepositories();
                nifi.start();
            }
            NiFiApi.await("the letter").until(() -> probe.lag(posting.group, posting.topic) == 0);
            assertEquals(List.of("poison"), probe.readValues(posting.topic + "-dlt"));
            assertEquals(3, posting.web.posts().size());
        }
    }

    private static Trial trial(LocalNiFi nifi, String name, int percentAround, Consumer<Processor> settings) {
        PostingFlow posting = new PostingFlow(name, 3);
        settings.accept(posting.consume);
        return new Trial(
                name,
                posting,
                PostingFlow.start(nifi.upload(posting.flow.definition())),
                percentAround,
                new ArrayList<>());
    }

    private static void produceFor(
            Duration time, List<Trial> trials, KafkaProducer<byte[], byte[]> producer, Runnable meanwhile)
            throws InterruptedException {
        long start = System.nanoTime();
        for (long due = 0; due < time.toMillis(); due += 200) {
            Thread.sleep(Math.max(0, due - (System.nanoTime() - start) / 1_000_000));
            trials.forEach(trial -> trial.produce(producer));
            if (due % 1_000 == 0) {
                meanwhile.run();
            }
        }
        producer.flush();
    }

    private void assertDrainsAndBalances(Trial trial) {
        try (PostingFlow posting = trial.posting()) {
            NiFiApi.await(trial.name() + " to drain")
                    .atMost(PATIENCE)
                    .until(() -> probe.lag(posting.group, posting.topic) == 0);
            assertTrue(trial.says("is over after"), trial.name());
            trial.live().processor("Reconcile").runOnce();
            var report = trial.live()
                    .queue("Reconcile", "balanced")
                    .awaitSize(1)
                    .flowFiles()
                    .getFirst();
            assertEquals(
                    Integer.toString(trial.events().size()),
                    report.attribute("kafka.reconcile.processed"),
                    trial.name());
            Set<String> stored = Set.copyOf(
                    posting.web.accepted().stream().flatMap(String::lines).toList());
            assertTrue(
                    trial.events().stream().allMatch(event -> event.startsWith("around") || stored.contains(event)),
                    trial.name());
            report(trial, "%d events processed, none parked", trial.events().size());
        }
    }

    private static boolean report(Trial trial, String format, Object figure) {
        System.out.printf("%-36s" + format + "%n", trial.name(), figure);
        return true;
    }
}
