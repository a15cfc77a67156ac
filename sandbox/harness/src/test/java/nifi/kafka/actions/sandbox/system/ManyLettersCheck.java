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

/** Memory for a large dead-letter topic. It needs a NiFi of its own, so {@code ./run test ManyLettersCheck} runs it and the suite does not. */
class ManyLettersCheck {
    private static final int LETTERS = 1_000_000;

    @Test
    void aMillionLettersWithAReasonEachAreListedAndDiscardedInASmallHeap() {
        try (LocalNiFi nifi = LocalNiFi.builder().heap("256m").fullSpeed().start(); PostingFlow posting = new PostingFlow("Many letters", 1)) {
            posting.web.answer(post -> WebService.REFUSED);
            posting.probe.produce(posting.topic, "the model");
            LiveGroup live = PostingFlow.start(nifi.upload(posting.flow.definition()));
            await().until(() -> posting.probe.lag(posting.group, posting.topic) == 0);
            copy(posting.probe.readAll(posting.topic + "-dlt").getFirst(), posting.probe);

            live.processor("Letters").runOnce();
            live.queue("Letters", "success").awaitSize(1);
            await().until(() -> live.processor("Letters").provenance().stream().anyMatch(event -> Integer.toString(LETTERS).equals(event.attributes().get("kafka.dead.letters.outstanding"))));
            live.queue("Letters", "success").empty();

            assertEquals(LETTERS, Operator.run(live, "Letters", "success", "Action", "Discard", "Note", "All of them").get("changed").asInt());
            assertEquals(List.of(0, 0, 0, LETTERS), Operator.states(Operator.run(live, "Letters", "success")));
            assertFalse(nifi.log().contains("OutOfMemoryError"));
        }
    }

    private static void copy(ConsumerRecord<byte[], byte[]> model, KafkaProbe probe) {
        try (KafkaProducer<byte[], byte[]> producer = probe.producer(Map.of("batch.size", 262_144, "linger.ms", 50))) {
            for (long number = 1; number < LETTERS; number++) {
                var letter = new ProducerRecord<>(model.topic(), 0, ("key " + number).getBytes(UTF_8), new byte[200], List.of(model.headers().toArray()));
                letter.headers().remove("kafka_dlt-original-offset").add("kafka_dlt-original-offset", ByteBuffer.allocate(Long.BYTES).putLong(50 * number).array());
                letter.headers().remove("kafka_dlt-exception-message").add("kafka_dlt-exception-message", ("No card " + number).getBytes(UTF_8));
                var unused = producer.send(letter);
            }
        }
    }
}
