package nifi.kafka.actions.sandbox.chaos;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;
import nifi.kafka.actions.sandbox.broker.KafkaProbe;
import nifi.kafka.actions.sandbox.rest.NiFiApi;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;

/** Follows the sinks' files and the dead-letter topics, and tells each group's judge what has arrived. Thread-safe. */
final class Witness implements AutoCloseable {
    private static final String GROUP_HEADER = "kafka_dlt-original-consumer-group";

    private final Map<Protocol, Judge> judges = new ConcurrentHashMap<>();
    private final Map<Path, Long> bytesRead = new HashMap<>();
    private final RunFiles files;
    private final KafkaConsumer<byte[], byte[]> deadLetters;

    Witness(KafkaProbe probe, RunFiles files) {
        this.files = files;
        deadLetters = probe.consumer(Map.of("fetch.max.wait.ms", "100", "retry.backoff.ms", "200"));
        deadLetters.assign(Events.TOPICS.stream()
                .flatMap(topic -> probe.partitions(topic + "-dlt").stream())
                .toList());
    }

    Judge judge(Protocol protocol) {
        return judges.computeIfAbsent(protocol, any -> new Judge());
    }

    /** Returns the lowest id that some group has neither stored nor parked. */
    int settled() {
        return lowest(Judge::settled);
    }

    /** Returns the lowest id that some group has not committed. */
    int firstUncommitted() {
        return lowest(Judge::firstUncommitted);
    }

    /** Reads what is new. */
    synchronized void look() {
        for (ConsumerRecord<byte[], byte[]> letter : deadLetters.poll(Duration.ofMillis(5))) {
            String group = new String(letter.headers().lastHeader(GROUP_HEADER).value(), UTF_8);
            judge(Protocol.valueOf(group.toUpperCase(Locale.ROOT))).parked(new String(letter.value(), UTF_8));
        }
        lookAtSinks();
    }

    synchronized void lookAtSinks() {
        for (Protocol protocol : Protocol.values()) {
            for (Sink sink : Sink.values()) {
                judge(protocol).stored(sink, newLines(files.sink(protocol, sink).path()));
            }
        }
    }

    /** Reads all that is there now. */
    synchronized void lookToTheEnd() {
        Map<TopicPartition, Long> ends = deadLetters.endOffsets(deadLetters.assignment());
        NiFiApi.await("the end of the dead-letter topics").pollInSameThread().until(() -> {
            look();
            return ends.entrySet().stream().allMatch(end -> deadLetters.position(end.getKey()) >= end.getValue());
        });
    }

    @Override
    public synchronized void close() {
        deadLetters.close();
    }

    private int lowest(ToIntFunction<Judge> id) {
        return Stream.of(Protocol.values()).map(this::judge).mapToInt(id).min().orElseThrow();
    }

    private String newLines(Path file) {
        if (!Files.exists(file)) {
            return "";
        }
        try (InputStream input = Files.newInputStream(file)) {
            input.skipNBytes(bytesRead.getOrDefault(file, 0L));
            // One character to a byte, so that the length of the text is a position in the file.
            String text = new String(input.readAllBytes(), StandardCharsets.ISO_8859_1);
            String lines = text.substring(0, text.lastIndexOf('\n') + 1);
            bytesRead.merge(file, (long) lines.length(), Long::sum);
            return lines;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
