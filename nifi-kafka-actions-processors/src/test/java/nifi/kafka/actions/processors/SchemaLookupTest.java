package nifi.kafka.actions.processors;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.nifi.avro.AvroReader;
import org.apache.nifi.json.JsonRecordSetWriter;
import org.apache.nifi.json.JsonTreeReader;
import org.apache.nifi.schema.access.SchemaNotFoundException;
import org.apache.nifi.util.MockFlowFile;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Where readers and writers find an event's schema, and whose fault it is when they find none. */
class SchemaLookupTest extends FormatTestBase {
    private static final Map<String, String> FROM_HEADER =
            Map.of("schema-access-strategy", "schema-text-property", "schema-text", "${kafka.header.schema}");

    private final StandInRegistry registry = new StandInRegistry();

    @BeforeEach
    void fillRegistry() {
        registry.schemas.putAll(Map.of("id 1", text("a"), "id 2", text("b"), "name a", text("a"), "name b", text("b")));
        enable("registry", registry, Map.of());
    }

    @ParameterizedTest
    @ValueSource(ints = {503, 401, 520})
    void aRegistryThatRefusesParksNothingThoughOtherEventsParseFromItsCache(int status) {
        readById();
        sendWithIds(1);
        contents(1);
        registry.status = status;
        sendWithIds(2, 1);

        assertContains("cannot get a schema", nextRollback());
        assertContains("cannot get a schema", nextRollback());
        registry.status = 200;

        assertEquals(List.of(), failuresAmong(3));
    }

    @Test
    void aRegistryThatTakesAnErrorPageForASchemaParksNothing() {
        readById();
        sendWithIds(1);
        contents(1);
        registry.failure =
                new SchemaNotFoundException("Obtained Schema with name [b] from Apicurio Schema Registry but the"
                        + " Schema Text that was returned is not a valid Avro Schema");
        sendWithIds(2);

        assertContains("cannot get a schema", nextRollback());
    }

    @Test
    void aWritersRegistryThatRefusesParksNothingEither() {
        use("Record Reader", new JsonTreeReader(), Map.of());
        use("Record Writer", new JsonRecordSetWriter(), byName("${kafka.header.schema}"));
        sendWithHeaders("a");
        contents(1);
        registry.status = 503;
        sendWithHeaders("b", "a");

        assertContains("Record Writer cannot get a schema", nextRollback());
        registry.status = 200;
        assertEquals(List.of(), failuresAmong(3));

        sendWithHeaders("unknown");
        assertEquals(List.of(3), failuresAmong(4));
    }

    @Test
    void anUnknownIdAmongEventsThatParseFailsAloneAlsoInARunByItself() {
        readById();
        sendWithIds(9, 1, 9);
        assertEquals(List.of(0, 2), failuresAmong(3));

        sendWithIds(9);
        assertEquals(List.of(0, 2, 3), failuresAmong(4));
        produce("no id at all");
        assertEquals(List.of(0, 2, 3, 4), failuresAmong(5));
    }

    @Test
    void aRegistryThatHasLostEverySchemaParksNothing() {
        readById();
        sendWithIds(1);
        contents(1);
        registry.schemas.clear();
        registry.cache.clear();
        sendWithIds(1, 2);

        assertContains("finds no schema", nextRollback());
        registry.schemas.put("id 1", text("a"));

        assertEquals(List.of(2), failuresAmong(3));
    }

    @Test
    void aReaderTakesItsSchemaFromAHeaderAndAnEventWithoutOneFailsAlone() {
        use("Record Reader", new JsonTreeReader(), FROM_HEADER);
        use("Record Writer", new JsonRecordSetWriter(), Map.of());
        sendWithHeaders(null, text("a"), text("b"), "no schema");

        assertEquals(List.of(0, 3), failuresAmong(4));
        assertEquals(List.of("[{\"a\":1}]", "[{\"b\":2}]"), contents(4).subList(1, 3));
    }

    @Test
    void eventsShareAFlowFileOnlyWhileTheirHeadersGiveTheWriterOneSchema() {
        use("Record Reader", new JsonTreeReader(), Map.of());
        use("Record Writer", new JsonRecordSetWriter(), FROM_HEADER);
        sendWithHeaders(text("a"), text("a"), text("b"), null);

        assertEquals(List.of(3), failuresAmong(4));
        assertEquals(
                List.of("[{\"a\":1},{\"a\":1}]", "[{\"b\":2}]"), contents(4).subList(0, 2));
    }

    @Test
    void aReplayShowsReaderAndWriterItsFirstTopicHoweverOftenItWasParked() {
        registry.schemas.put("name " + topic, text("a"));
        sendWithHeaders("any");
        for (String from : List.of(topic, topic + "-dlt")) {
            List<MockFlowFile> event =
                    consume(node, from, "Consumer Group ID", from).take(1);
            only(node.pass(new DeadLetterEvents(), event), DeadLetterEvents.SUCCESS);
        }
        runner.setProperty("Topics", topic + "-dlt-dlt");
        use("Record Reader", new JsonTreeReader(), byName("${kafka.topic}"));
        use("Record Writer", new JsonRecordSetWriter(), byName("${kafka.topic}"));

        assertEquals(List.of("[{\"a\":1}]"), contents(1));
    }

    private void readById() {
        use(
                "Record Reader",
                new AvroReader(),
                Map.of(
                        "schema-access-strategy",
                        "schema-reference-reader",
                        "schema-reference-reader",
                        "registry",
                        "schema-registry",
                        "registry"));
        use("Record Writer", new JsonRecordSetWriter(), Map.of());
    }

    private static Map<String, String> byName(String name) {
        return Map.of("schema-access-strategy", "schema-name", "schema-registry", "registry", "schema-name", name);
    }

    private static String text(String field) {
        return schema(field, "int").get("schema-text");
    }

    private void sendWithIds(int... ids) {
        send(IntStream.of(ids).mapToObj(id -> new byte[] {0, 0, 0, 0, (byte) id, 2}));
    }

    private void sendWithHeaders(String... schemas) {
        send(Stream.of(schemas)
                .map(schema -> {
                    ProducerRecord<byte[], byte[]> event = new ProducerRecord<>(topic, bytes("{\"a\":1,\"b\":2}"));
                    if (schema != null) {
                        event.headers().add("schema", bytes(schema));
                    }
                    return event;
                })
                .toList());
    }
}
