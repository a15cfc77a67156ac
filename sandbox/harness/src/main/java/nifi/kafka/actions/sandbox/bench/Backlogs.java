package nifi.kafka.actions.sandbox.bench;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import nifi.kafka.actions.sandbox.broker.KafkaProbe;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;

/** Topics full of events. Benchmarks that ask for the same size share one. */
final class Backlogs {
    static final int EVENT_BYTES = 512;

    /** Events go to one partition at a time, or a thousand partitions would get tiny record batches. */
    private static final int RUN = 100;

    private static final Map<String, String> PRODUCER = Map.of(
            "acks",
            "1",
            "enable.idempotence",
            "false",
            "linger.ms",
            "20",
            "batch.size",
            "262144",
            "buffer.memory",
            "134217728");

    record Backlog(String topic, int partitions, int events, int eventBytes) {
        @Override
        public String toString() {
            return "%,d events of %d bytes in %,d partition%s"
                    .formatted(events, eventBytes, partitions, partitions == 1 ? "" : "s");
        }
    }

    private final KafkaProbe probe;
    private final Map<List<Integer>, Backlog> filled = new HashMap<>();

    Backlogs(KafkaProbe probe) {
        this.probe = probe;
    }

    /** Returns letters, with no demarcator among them. */
    static byte[] value(int bytes) {
        byte[] value = new byte[bytes];
        for (int i = 0; i < bytes; i++) {
            value[i] = (byte) ('a' + i % 26);
        }
        return value;
    }

    Backlog of(int partitions, int events) {
        return filled.computeIfAbsent(
                List.of(partitions, events), size -> fill(partitions, events, value(EVENT_BYTES), value(EVENT_BYTES)));
    }

    Backlog of(int partitions, int events, byte[] value) {
        return fill(partitions, events, value, value);
    }

    /** Returns one partition whose first event holds a newline, and so is alone in its FlowFile even among batches. */
    Backlog withLoneFirstEvent(int events, int eventBytes) {
        byte[] first = value(eventBytes);
        first[1] = '\n';
        return fill(1, events, first, value(eventBytes));
    }

    private Backlog fill(int partitions, int events, byte[] first, byte[] other) {
        String topic = probe.createTopic(partitions);
        try (KafkaProducer<byte[], byte[]> producer = probe.producer(PRODUCER)) {
            for (int i = 0; i < events; i++) {
                var unused =
                        producer.send(new ProducerRecord<>(topic, i / RUN % partitions, null, i == 0 ? first : other));
            }
        }
        long stored = probe.endOffsets(topic).values().stream()
                .mapToLong(Long::longValue)
                .sum();
        if (stored != events) {
            throw new IllegalStateException(
                    "The broker holds " + stored + " of " + events + " events. Is the disk full?");
        }
        return new Backlog(topic, partitions, events, other.length);
    }
}
