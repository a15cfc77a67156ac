package nifi.kafka.actions.sandbox.demo;

import java.util.List;
import nifi.kafka.actions.sandbox.flow.Flow;
import nifi.kafka.actions.sandbox.flow.Processor;
import nifi.kafka.actions.sandbox.flow.Service;
import nifi.kafka.actions.sandbox.flow.Types;

/**
 * The demo's flow: transactions go into a database and an archive, and reconciliation shows that both are whole. It is
 * not in {@code flows/}, because its database services are the sandbox's own.
 */
public final class DebitCards {
    private static final int ROW = 232;
    private static final int LEFT = -664;
    private static final int RIGHT = 664;
    private static final int AUDIT = 1_040;

    private final Flow flow = new Flow("Debit cards");
    private final String topic = flow.parameter("Topic", "card-transactions", "The topic to read, with JSON values");
    private final String group = flow.parameter("Group", "card-processing", "The consumer group");
    private final String directory = flow.parameter("Archive", "./archive", "The folder with a file for each event");
    private final String period = flow.parameter("Reconcile Every", "1 min", "How often the sinks are checked");
    private final String delay = flow.parameter("Sink Delay", "30 sec", "The longest that reading a sink takes");
    private final Service session = flow.service("Kafka", Types.KAFKA_SESSION)
            .set("Bootstrap Servers", flow.parameter("Bootstrap Servers", "localhost:9092", "The Kafka brokers"))
            .set("session.timeout.ms", "6000")
            .set("heartbeat.interval.ms", "2000")
            .comment("The short session timeout lets a restarted NiFi have its partitions back at once.");
    private final Service database = flow.service("Database", Types.H2_CONNECTION_POOL)
            .set(
                    "Database Connection URL",
                    flow.parameter(
                            "Database URL",
                            "jdbc:h2:tcp://localhost/./bank",
                            "The database with the table transactions"))
            .comment("The sandbox's own. In your NiFi, use a DBCPConnectionPool.");
    private final Service reader = flow.service("JSON reader", Types.JSON_READER);
    private final Service writer = flow.service("JSON writer", Types.JSON_WRITER);

    private DebitCards() {}

    public static Flow flow() {
        DebitCards cards = new DebitCards();
        cards.process();
        cards.audit();
        cards.explain();
        return cards.flow;
    }

    private void process() {
        Processor consume = flow.processor("Consume", Types.CONSUME_EVENTS)
                .at(0, 0)
                .set("Kafka Session", session)
                .set("Topics", topic)
                .set("Consumer Group ID", group);
        Processor parse = flow.processor("Parse and add the event id", Types.standard("UpdateRecord"))
                .at(0, ROW)
                .set("Record Reader", reader)
                .set("Record Writer", writer)
                .set("/event_id", "${kafka.event.id}");
        Processor store = flow.processor("Upsert", Types.standard("PutDatabaseRecord"))
                .at(0, 2 * ROW)
                .set("put-db-record-record-reader", reader)
                .set("put-db-record-dcbp-service", database)
                .set("db-type", "Database Dialect Service")
                .set("Database Dialect Service", flow.service("H2 dialect", Types.H2_DIALECT))
                .set("put-db-record-statement-type", "UPSERT")
                .set("put-db-record-table-name", "transactions")
                .penalty("0 sec");
        Processor name = flow.processor("Name the file", Types.UPDATE_ATTRIBUTE)
                .at(LEFT, ROW)
                .set("filename", "${kafka.event.id}");
        Processor archive = flow.processor("Archive", Types.standard("PutFile"))
                .at(LEFT, 2 * ROW)
                .set("Directory", directory)
                .set("Conflict Resolution Strategy", "replace")
                .penalty("0 sec");
        Processor commit = flow.processor("Commit", Types.COMMIT_OFFSETS)
                .at(0, 3 * ROW)
                .set("Kafka Session", session)
                .terminate("success", "pending");
        Processor park = flow.processor("Dead letter", Types.DEAD_LETTER_EVENTS)
                .at(RIGHT, ROW)
                .set("Kafka Session", session)
                .terminate("success", "isolated");
        Processor retry = flow.processor("Retry", Types.RETRY_EVENTS)
                .at(RIGHT, 2 * ROW)
                .set("Kafka Session", session)
                .set("Max Attempts", "30")
                .set("Max Backoff", "4 sec")
                .terminate("scheduled");

        consume.to(parse, "success");
        parse.to(store, "success");
        parse.to(name, "success");
        parse.to(park, "failure").named("malformed");
        store.to(commit, "success");
        store.to(retry, "failure", "retry").named("refused for now");
        name.to(archive, "success");
        archive.to(commit, "success");
        archive.to(retry, "failure").via(LEFT + 176, 4 * ROW - 48).via(RIGHT + 176, 4 * ROW - 48);
        retry.to(park, "exhausted");
        commit.to(flow.funnel().at(RIGHT, 3 * ROW + 40), "failure").named("not committed");
        park.to(flow.funnel().at(RIGHT + 640, ROW + 40), "failure").named("not parked");
        retry.to(flow.funnel().at(RIGHT + 640, 2 * ROW + 40), "failure").named("not retried");
    }

    private void audit() {
        Processor query = flow.processor("Query the table", Types.standard("ExecuteSQLRecord"))
                .at(0, AUDIT)
                .every(period)
                .primaryNodeOnly()
                .set("Database Connection Pooling Service", database)
                .set("SQL Query", "SELECT event_id FROM transactions")
                .set("esqlrecord-record-writer", writer)
                .terminate("failure");
        Processor list = flow.processor("List the archive", Types.standard("ListFile"))
                .at(0, AUDIT + ROW + 40)
                .every(period)
                .primaryNodeOnly()
                .set("Input Directory", directory)
                .set("listing-strategy", "none")
                .set("Include File Attributes", "false")
                .set("record-writer", writer);

        query.to(reconcile("Reconcile the table", "event_id", AUDIT), "success");
        list.to(reconcile("Reconcile the archive", "filename", AUDIT + ROW + 40), "success");
    }

    private Processor reconcile(String name, String field, int top) {
        Processor reconcile = flow.processor(name, Types.RECONCILE_EVENTS)
                .at(RIGHT, top)
                .set("Kafka Session", session)
                .set("Consumer Group ID", group)
                .set("Topic", topic)
                .set("Record Reader", reader)
                .set("Sink Field", field)
                .set("Sink Delay", delay);
        int y = top - 80;
        for (String result : List.of("balanced", "mismatch", "failure")) {
            reconcile.to(flow.funnel().at(RIGHT + 640, y + 40), result).via(RIGHT + 496, y + 64);
            y += 80;
        }
        return reconcile;
    }

    private void explain() {
        note(
                0,
                "1. Receive\n\nEach transaction becomes a FlowFile with a receipt.\nThe group's offset does not move yet, so losing\nthis NiFi and its disks loses no transaction.");
        note(
                ROW,
                "2. Check\n\nA malformed transaction can never work. It is\nparked in the dead-letter topic, byte for byte.");
        note(
                2 * ROW,
                "3. Store twice\n\nA file and a row, and a repeat changes neither.\nA transaction whose card is not known yet is\nrefused by the database, and comes again later.");
        note(
                3 * ROW,
                "4. Commit\n\nA transaction is done when both of its copies are\nhere. The offset moves up to the oldest one that is not.");
        note(
                AUDIT,
                "5. Prove\n\nEvery event must be in each sink, or have a dead\nletter. List a queue balanced or mismatch, and\nview a FlowFile, to read the report.");
        flow.label(
                "A red mark on Parse or Upsert is a malformed\nor a refused transaction. The three queues named\n\"not ...\" stay empty: an event there needs a look, but\nit stays open and is not lost.",
                RIGHT,
                0,
                400,
                112);
    }

    private void note(int y, String text) {
        flow.label(text, LEFT - 424, y, 400, 128);
    }
}
