package nifi.kafka.actions.sandbox.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import nifi.kafka.actions.sandbox.examples.UpsertJson;
import nifi.kafka.actions.sandbox.flow.Flow;
import nifi.kafka.actions.sandbox.flow.Processor;
import nifi.kafka.actions.sandbox.flow.Service;
import nifi.kafka.actions.sandbox.flow.Types;
import nifi.kafka.actions.sandbox.rest.LiveGroup;
import nifi.kafka.actions.sandbox.rest.LiveQueue;
import nifi.kafka.actions.sandbox.sink.LocalDatabase;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;

/** Batches whose records carry their identity. In NiFi, readers, records and schemas all come as proxies. */
class RecordsTest extends RecipeTest {
    @Test
    void anUpsertByEventIdThatIsKilledAndWipedHalfwayEndsWithOneRowForEachEventAndBalances() {
        try (LocalDatabase database = new LocalDatabase()) {
            database.execute("CREATE TABLE orders (event_id VARCHAR PRIMARY KEY, n INT NOT NULL)");
            String topic = probe.createTopic(2);
            LiveGroup flow = upload(UpsertJson.onH2()
                    .definition()
                    .withParameters(Map.of(
                            "Bootstrap Servers",
                            kafka.bootstrapServers(),
                            "Topic",
                            topic,
                            "Group",
                            group,
                            "Database URL",
                            database.url(),
                            "Reconcile Every",
                            "300 millis")));
            probe.send(List.of(
                    new ProducerRecord<>(topic, "{not JSON".getBytes(UTF_8)),
                    new ProducerRecord<>(topic, new byte[1], null)));
            produceOrders(topic, 0);
            flow.startExcept("Query the table");
            awaitNoLag(topic);

            // The second thousand is written and not committed, and the third is only received.
            flow.processor("Commit").stop();
            produceOrders(topic, 1_000);
            await().until(() -> database.number("SELECT COUNT(*) FROM orders") == 2_000);
            flow.processor("Upsert").stop();
            produceOrders(topic, 2_000);
            await().until(() -> flow.queue("Consume", "success").size() > 0);
            nifi.kill();
            nifi.deleteRepositories();
            assertEquals(2_000, probe.lag(group, topic));
            nifi.start();
            flow.start();
            awaitNoLag(topic);

            assertEquals(values(3_000, Integer::toString), database.column("SELECT n FROM orders ORDER BY n"));
            LiveQueue.QueuedFlowFile report = await().until(
                            () -> flow.queue("Reconcile", "balanced").flowFiles().stream()
                                    .filter(it -> it.attribute("kafka.reconcile.complete")
                                            .equals("true"))
                                    .toList(),
                            reports -> !reports.isEmpty())
                    .getFirst();
            assertEquals("3002", report.attribute("kafka.reconcile.source"));
            assertEquals("1", report.attribute("kafka.reconcile.dead.lettered"));
            assertEquals("0", report.attribute("kafka.reconcile.duplicated"));
            assertEquals(0, flow.queue("Reconcile", "mismatch").size());
        }
    }

    @Test
    void everyContentCarriesTheIdAndSchemasComeFromHeadersOrAreMerged() {
        String topic = probe.createTopic(1);
        long time = System.currentTimeMillis();
        ProducerRecord<byte[], byte[]> first = new ProducerRecord<>(topic, 0, time, bytes("{'k':1}"), bytes("{'a':1}"));
        first.headers().add("field", bytes("a"));
        ProducerRecord<byte[], byte[]> second = new ProducerRecord<>(topic, 0, time, null, bytes("{'a':2,'b':3}"));
        second.headers().add("field", bytes("b"));
        probe.send(List.of(first, second), Map.of("linger.ms", "1000"));
        Flow flow = new Flow("Records");
        Service session = session(flow);
        Service reader = flow.service("Reader", Types.JSON_READER);
        Service writer = flow.service("Writer", Types.JSON_WRITER);
        records(flow, "Value", session, topic, reader, writer).set("Event ID Field", "id");
        records(flow, "Wrapper", session, topic, reader, writer)
                .set("Record Content", "Wrapper")
                .set("Key Format", "Record")
                .set("Key Record Reader", reader);
        records(flow, "Injected", session, topic, reader, writer)
                .set("Record Content", "Inject Metadata")
                .set("Key Format", "String");
        records(flow, "Read by header", session, topic, byHeader(flow, Types.JSON_READER), writer);
        records(flow, "Written by header", session, topic, reader, byHeader(flow, Types.JSON_WRITER));
        LiveGroup live = upload(flow).start();

        String id = probe.topicId(topic) + ":0:%d:0";
        String place = "'topic':'" + topic + "','partition':0,'offset':%1$d,'id':'" + id.replace("%d", "%1$d")
                + "','timestamp':" + time + ",'tombstone':false,'hex':null";
        assertWritten(
                live,
                "Value",
                "[{'a':1,'id':'" + id.formatted(0) + "','b':null},{'a':2,'id':'" + id.formatted(1) + "','b':3}]");
        assertWritten(
                live,
                "Wrapper",
                "[{'metadata':{" + place.formatted(0)
                        + "},'headers':{'field':'a'},'key':{'k':1},'value':{'a':1,'b':null}}," + "{'metadata':{"
                        + place.formatted(1) + "},'headers':{'field':'b'},'key':null,'value':{'a':2,'b':3}}]");
        assertWritten(
                live,
                "Injected",
                "[{'a':1,'kafkaMetadata':{" + place.formatted(0)
                        + ",'key':'{\\'k\\':1}','headers':{'field':'a'}},'b':null}," + "{'a':2,'kafkaMetadata':{"
                        + place.formatted(1) + ",'key':null,'headers':{'field':'b'}},'b':3}]");
        assertWritten(live, "Read by header", "[{'a':1}]", "[{'b':3}]");
        assertWritten(live, "Written by header", "[{'a':1}]", "[{'b':3}]");
    }

    @Test
    void anEventWithNoSchemaFailsAloneAndWrappersAreReconciledByTheirNestedId() {
        String topic = probe.createTopic(1);
        ProducerRecord<byte[], byte[]> good = new ProducerRecord<>(topic, bytes("[{'a':1},{'a':2}]"));
        good.headers().add("field", bytes("a"));
        probe.send(List.of(good));
        Flow flow = new Flow("Wrappers");
        Service session = session(flow);
        Processor reconcile = flow.processor("Reconcile", Types.RECONCILE_EVENTS)
                .set("Kafka Session", session)
                .set("Consumer Group ID", group)
                .set("Topic", topic)
                .set("Mode", "Full Audit")
                .set("Record Reader", flow.service("Reader", Types.JSON_READER))
                .set("Sink Field", "/metadata/id")
                .hold("balanced", "mismatch", "failure");
        consume(flow, session, topic)
                .set("Commit Strategy", "After Each Read")
                .set("Output Format", "Records")
                .set("Record Content", "Wrapper")
                .set("Record Reader", byHeader(flow, Types.JSON_READER))
                .set("Record Writer", flow.service("Writer", Types.JSON_WRITER))
                .hold("parse failure")
                .to(reconcile, "success");
        LiveGroup live = upload(flow).startExcept("Reconcile");
        awaitNoLag(topic);
        probe.produce(topic, "{}");
        live.queue("Consume", "parse failure").awaitSize(1);
        awaitNoLag(topic);

        live.processor("Reconcile").runOnce();

        LiveQueue.QueuedFlowFile report =
                live.queue("Reconcile", "mismatch").awaitSize(1).flowFiles().getFirst();
        assertEquals("1", report.attribute("kafka.reconcile.processed"));
        assertEquals("1", report.attribute("kafka.reconcile.missing"));
        assertEquals("0", report.attribute("kafka.reconcile.duplicated"));
    }

    private void produceOrders(String topic, int from) {
        probe.produce(
                topic,
                IntStream.range(from, from + 1_000)
                        .mapToObj(n -> "{\"n\":" + n + "}")
                        .toList());
    }

    private Processor records(Flow flow, String name, Service session, String topic, Service reader, Service writer) {
        return flow.processor(name, Types.CONSUME_EVENTS)
                .set("Kafka Session", session)
                .set("Topics", topic)
                .set("Consumer Group ID", group + name)
                .set("Commit Strategy", "After Each Read")
                .set("Output Format", "Records")
                .set("Record Reader", reader)
                .set("Record Writer", writer)
                .hold("success", "parse failure");
    }

    private static Service byHeader(Flow flow, String type) {
        return flow.service(type, type)
                .set("schema-access-strategy", "schema-text-property")
                .set(
                        "schema-text",
                        "{'type':'record','name':'r','fields':[{'name':'${kafka.header.field}','type':'int'}]}"
                                .replace('\'', '"'));
    }

    private static void assertWritten(LiveGroup live, String processor, String... contents) {
        assertEquals(
                List.of(contents),
                sorted(live.queue(processor, "success").awaitSize(contents.length).flowFiles().stream()
                        .map(flowFile -> flowFile.text().replace('"', '\''))
                        .toList()));
    }

    private static byte[] bytes(String jsonWithSingleQuotes) {
        return jsonWithSingleQuotes.replace('\'', '"').getBytes(UTF_8);
    }
}
