package nifi.kafka.actions.sandbox.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import nifi.kafka.actions.sandbox.broker.KafkaProbe;
import nifi.kafka.actions.sandbox.broker.LocalKafka;
import nifi.kafka.actions.sandbox.flow.Flow;
import nifi.kafka.actions.sandbox.flow.Processor;
import nifi.kafka.actions.sandbox.flow.Service;
import nifi.kafka.actions.sandbox.flow.Types;
import nifi.kafka.actions.sandbox.nifi.LocalNiFi;
import nifi.kafka.actions.sandbox.rest.LiveGroup;
import nifi.kafka.actions.sandbox.rest.NiFiApi;
import nifi.kafka.actions.sandbox.sink.LocalDatabase;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;

import static nifi.kafka.actions.sandbox.system.SystemTest.await;
import static org.junit.jupiter.api.Assertions.assertFalse;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.concurrent.CountDownLatch;
import java.util.HashMap;
import nifi.kafka.actions.sandbox.rest.LiveQueue;
import nifi.kafka.actions.sandbox.rest.LiveProcessor;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import java.nio.ByteBuffer;

/** Runs a processor once, as an operator would, and reads its report. */
final class Operator {
    private Operator() {}

    /** Sets the pairs of property names and values first. A null value unsets one. */
    static JsonNode run(LiveGroup live, String processor, String relationship, String... properties) {
        Map<String, String> changes = new HashMap<>();
        for (int i = 0; i < properties.length; i += 2) {
            changes.put(properties[i], properties[i + 1]);
        }
        live.processor(processor).set(changes);
        live.processor(processor).runOnce();
        LiveQueue reports = live.queue(processor, relationship).awaitSize(1);
        try {
            return new ObjectMapper().readTree(reports.flowFiles().getFirst().content());
        } catch (IOException notJson) {
            throw new UncheckedIOException(notJson);
        } finally {
            reports.empty();
        }
    }

    /** The totals of a list: outstanding, replaying, resolved and discarded. */
    static List<Integer> states(JsonNode report) {
        return Stream.of("outstanding", "replaying", "resolved", "discarded").map(state -> report.get("totals").get(state).asInt()).toList();
    }
}
