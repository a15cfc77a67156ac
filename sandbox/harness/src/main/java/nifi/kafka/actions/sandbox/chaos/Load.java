package nifi.kafka.actions.sandbox.chaos;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import nifi.kafka.actions.sandbox.broker.KafkaProbe;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;

/** Sends events at a steady rate, whatever happens to the brokers. */
final class Load implements AutoCloseable {
    static final int EVENTS_PER_SECOND = 1_200;

    private static final int BURSTS_PER_SECOND = 4;

    private final KafkaProducer<byte[], byte[]> producer;
    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
    private final Future<?> sending;
    private final Map<TopicPartition, Long> sentTo = new HashMap<>();
    private final AtomicInteger sent = new AtomicInteger();
    private final AtomicInteger acknowledged = new AtomicInteger();

    Load(KafkaProbe probe) {
        producer = probe.producer(Map.of(
                "acks", "all",
                "linger.ms", "20",
                "retry.backoff.ms", "200",
                "request.timeout.ms", "10000",
                "delivery.timeout.ms", "300000"));
        sending = timer.scheduleAtFixedRate(this::burst, 0, 1_000 / BURSTS_PER_SECOND, TimeUnit.MILLISECONDS);
    }

    /** Returns the next id. */
    int sent() {
        return sent.get();
    }

    /** Stops sending, and returns how many events there are. An event that Kafka did not take in its turn is nobody's loss, and voids the run. */
    int finish() {
        if (sending.isDone()) {
            KafkaProbe.join(sending);
        }
        timer.close();
        producer.flush();
        if (acknowledged.get() != sent.get()) {
            throw new IllegalStateException(
                    "Kafka took only " + acknowledged + " of " + sent + " events in their order");
        }
        return sent.get();
    }

    @Override
    public void close() {
        timer.shutdownNow();
        producer.close(Duration.ZERO);
    }

    private void burst() {
        for (int i = 0; i < EVENTS_PER_SECOND / BURSTS_PER_SECOND; i++) {
            int id = sent.getAndIncrement();
            byte[] value = Events.value(id).getBytes(UTF_8);
            TopicPartition partition = Events.partition(id);
            long offset = sentTo.merge(partition, 1L, Long::sum) - 1;
            var unused = producer.send(
                    new ProducerRecord<>(partition.topic(), partition.partition(), null, value),
                    (metadata, failure) -> {
                        if (failure == null && metadata.offset() == offset) {
                            acknowledged.incrementAndGet();
                        }
                    });
        }
    }
}
