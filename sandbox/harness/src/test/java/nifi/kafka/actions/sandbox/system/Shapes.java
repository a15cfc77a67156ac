package nifi.kafka.actions.sandbox.system;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import nifi.kafka.actions.sandbox.broker.KafkaProbe;
import nifi.kafka.actions.sandbox.flow.Flow;
import nifi.kafka.actions.sandbox.flow.Group;
import nifi.kafka.actions.sandbox.flow.Node;
import nifi.kafka.actions.sandbox.flow.Processor;
import nifi.kafka.actions.sandbox.flow.Service;
import nifi.kafka.actions.sandbox.flow.Types;
import nifi.kafka.actions.sandbox.sink.LocalDatabase;
import nifi.kafka.actions.sandbox.sink.SinkFile;

/**
 * Ordinary ways to wire a flow, side by side. Each has a ConsumeEvents, a topic and a consumer group of its own. All end
 * in the same processors: "Sink" and then "Commit", with a detour through "Gate" and "Fate" for a piece that says HELD.
 */
final class Shapes {
    /**
     * @param topic also the name of the consumer group
     * @param stored the letters of the records of an event that reach the sink
     * @param mixesEvents whether a FlowFile can hold several events, so that a held piece keeps them all open
     */
    record Shape(String name, String topic, String stored, boolean mixesEvents) {
        /** Returns an event: two lines, each a JSON array of two records. The last record can be the held one. */
        String event(int offset, boolean held) {
            return "[%s,%s]\n[%s,%s]"
                    .formatted(
                            json(offset, 'a', "DE", "none"),
                            json(offset, 'b', "FR", "none"),
                            json(offset, 'c', "DE", "none"),
                            json(offset, 'd', "NL", held ? "HELD" : "none"));
        }

        String recordId(int offset, int letter) {
            return "<%s %d%c>".formatted(name, offset, letter);
        }

        private String json(int offset, char letter, String country, String note) {
            return "{\"id\":\"%s\",\"country\":\"%s\",\"note\":\"%s\"}"
                    .formatted(recordId(offset, letter), country, note);
        }
    }

    private static final String ALL = "abcd";

    private final List<Shape> all = new ArrayList<>();
    private final Flow flow;
    private final Service session;
    private final KafkaProbe probe;
    private final Service reader;
    private final Service writer;
    private final Processor commit;
    private final Processor pick;

    Shapes(Flow flow, Service session, KafkaProbe probe, SinkFile sinkFile) {
        this.flow = flow;
        this.session = session;
        this.probe = probe;
        reader = flow.service("Reader", Types.JSON_READER);
        writer = flow.service("Writer", Types.JSON_WRITER);
        commit = own("Commit", Types.COMMIT_OFFSETS).terminate("success", "pending");
        pick = standard("RouteOnContent")
                .set("Match Requirement", "content must contain match")
                .set("held", "HELD");
        Processor gate = flow.processor("Gate", Types.UPDATE_ATTRIBUTE);
        Processor fate = flow.processor("Fate", Types.standard("RouteOnAttribute"))
                .set("retry", "${fileSize:isNull()}")
                .set("park", "${fileSize:isNull()}");
        Processor sink = sinkFile.recordContent(flow, "Sink");

        pick.to(sink, "unmatched");
        pick.to(gate, "held");
        gate.to(fate, "success");
        fate.to(sink, "unmatched");
        fate.to(own("Retry", Types.RETRY_EVENTS).terminate("scheduled").hold("exhausted"), "retry");
        fate.to(own("Park", Types.DEAD_LETTER_EVENTS).terminate("success", "isolated"), "park");
        sink.to(commit, "success");
    }

    List<Shape> all() {
        return List.copyOf(all);
    }

    void addClonesAndSplits() {
        Processor twoSinks = consume("two sinks", ALL, false);
        Processor other = flow.processor("Other sink", Types.RECORDING_SINK);
        twoSinks.to(other, "success");
        twoSinks.to(pick, "success");
        other.to(commit, "success");

        Processor lines = splitText();
        Processor elements = replacing(standard("SplitJson")).set("JsonPath Expression", "$[*]");
        consume("two splits", ALL, false).to(lines, "success");
        lines.to(elements, "splits");
        elements.to(pick, "split");

        Processor partition = byCountry().hold("failure");
        consume("partitions and their original", ALL, false).to(partition, "success");
        partition.to(pick, "success");
        partition.to(commit, "original");

        Processor query = replacing(records("QueryRecord"))
                .set("most", "SELECT * FROM FLOWFILE WHERE country <> 'FR'")
                .set("none", "SELECT * FROM FLOWFILE WHERE country = 'IT'");
        consume("a filter", "acd", false).to(query, "success");
        query.to(pick, "most", "none");

        Group stateless = flow.group("Stateless").stateless(1);
        Node in = stateless.inputPort("In");
        Node out = stateless.outputPort("Out");
        Processor inside = stateless
                .processor("Split", Types.standard("SplitText"))
                .set("Line Split Count", "1")
                .terminate("original", "failure");
        consume("a split in a Stateless group", ALL, false).to(in, "success");
        in.to(inside);
        inside.to(out, "splits");
        out.to(pick);
    }

    void addMerges() {
        Processor content = mergeContent().hold("failure");
        merge(consume("MergeContent", ALL, true), content, pick);

        merge(consume("MergeRecord", ALL, true), mergeRecord(), pick);

        Processor lines = splitText();
        Processor defragment = replacing(standard("MergeContent")).set("Merge Strategy", "Defragment");
        consume("a split and its Defragment", ALL, false).to(lines, "success");
        lines.to(defragment, "splits");
        defragment.to(pick, "merged");

        // The held event gets another schema, so the merge sends a copy of it to failure.
        Processor rename = standard("ReplaceText")
                .set("Regular Expression", "\"note\":\"HELD\"")
                .set("Replacement Value", "\"other\":\"HELD\"")
                .hold("failure");
        Processor toAvro = standard("ConvertRecord")
                .set("Record Reader", reader)
                .set("Record Writer", flow.service("Avro", "org.apache.nifi.avro.AvroRecordSetWriter"))
                .hold("failure");
        Processor avro = mergeContent().set("Merge Format", "Avro");
        consume("an Avro merge with two schemas", ALL, true).to(rename, "success");
        rename.to(toAvro, "success");
        merge(toAvro, avro, pick);
        avro.to(pick, "failure");
    }

    /** The service must answer a body that says HELD with an error of the server. */
    void addRequests(String url) {
        Processor always = post(url).set("Response Generation Required", "true");
        consume("a Response to an error", ALL, false).to(always, "success");
        always.to(commit, "Response");

        consume("an auto-terminated Response", ALL, false)
                .to(post(url).set("Response Generation Required", "true").terminate("Response"), "success");
    }

    void addDatabases(LocalDatabase database, Path archive) {
        database.execute("CREATE TABLE records (id VARCHAR, country VARCHAR, note VARCHAR)");
        Service pool = flow.service("Pool", Types.H2_CONNECTION_POOL).set("Database Connection URL", database.url());

        // The empty result replaces the content, which is put back so that the test can follow it.
        Processor save = standard("ExtractText").set("body", "(?s)(.+)").hold("unmatched");
        Processor query = standard("ExecuteSQLRecord")
                .set("Database Connection Pooling Service", pool)
                .set("SQL Query", "SELECT id FROM records WHERE country = 'IT'")
                .set("esqlrecord-record-writer", writer)
                .hold("failure");
        Processor restore = standard("ReplaceText")
                .set("Replacement Strategy", "Always Replace")
                .set("Evaluation Mode", "Entire text")
                .set("Replacement Value", "${body}")
                .hold("failure");
        consume("a query that finds no row", ALL, false).to(save, "success");
        save.to(query, "matched");
        query.to(restore, "success");
        restore.to(pick, "success");

        Processor insert = standard("PutDatabaseRecord")
                .set("put-db-record-record-reader", reader)
                .set("put-db-record-dcbp-service", pool)
                .set("put-db-record-statement-type", "INSERT")
                .set("put-db-record-table-name", "records")
                .hold("failure", "retry");
        Processor partition = replacing(byCountry());
        Processor store = standard("PutFile")
                .set("Directory", archive.toString())
                .set("Conflict Resolution Strategy", "replace")
                .hold("failure");
        consume("batches archived by country", ALL, true)
                .set("Output Format", "Records")
                .set("Record Reader", reader)
                .set("Record Writer", writer)
                .hold("parse failure")
                .to(insert, "success");
        insert.to(partition, "success");
        merge(partition, mergeRecord().set("correlation-attribute-name", "country"), store);
        store.to(pick, "success");
    }

    private Processor consume(String name, String stored, boolean mixesEvents) {
        String topic = probe.createTopic(1);
        all.add(new Shape(name, topic, stored, mixesEvents));
        return flow.processor(name, Types.CONSUME_EVENTS)
                .set("Kafka Session", session)
                .set("Topics", topic)
                .set("Consumer Group ID", topic);
    }

    /** Leads a source's success through a merge, and its isolated events around it. */
    private void merge(Processor source, Processor merge, Processor target) {
        Processor route = standard("RouteOnAttribute").set("alone", "${kafka.isolated:equals('true')}");
        source.to(route, "success");
        route.to(merge, "unmatched");
        route.to(target, "alone");
        merge.to(target, "merged");
    }

    private Processor mergeContent() {
        return standard("MergeContent")
                .set("Minimum Number of Entries", "3")
                .set("Max Bin Age", "1 sec")
                .terminate("original");
    }

    private Processor mergeRecord() {
        return replacing(records("MergeRecord")).set("min-records", "12").set("max-bin-age", "1 sec");
    }

    private Processor splitText() {
        return replacing(standard("SplitText")).set("Line Split Count", "1");
    }

    private Processor byCountry() {
        return records("PartitionRecord").set("country", "/country");
    }

    private Processor post(String url) {
        Processor post = standard("InvokeHTTP")
                .set("HTTP Method", "POST")
                .set("HTTP URL", url)
                .penalty("0 sec")
                .hold("No Retry", "Failure");
        post.to(pick, "Original", "Retry");
        return post;
    }

    private Processor records(String type) {
        return standard(type).set("record-reader", reader).set("record-writer", writer);
    }

    private Processor standard(String type) {
        return flow.processor(type, Types.standard(type));
    }

    private Processor own(String name, String type) {
        return flow.processor(name, type).set("Kafka Session", session).hold("failure");
    }

    private static Processor replacing(Processor processor) {
        return processor.terminate("original").hold("failure");
    }
}
