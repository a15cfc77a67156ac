package nifi.kafka.actions.sandbox.bench;

import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Map;
import java.util.function.Consumer;
import nifi.kafka.actions.sandbox.bench.Backlogs.Backlog;
import nifi.kafka.actions.sandbox.flow.Types;

/** What JSON Lines gains over a Record Reader and Writer, on the same events. A profile is that of Records. */
final class JsonFormats {
    private static final int EVENTS = 1_500_000;

    /** An order with 21 fields, some of them nested. Its note fills it up to the size of all benchmarks' events. */
    private static final String ORDER = """
        {"order":"A-2026-0018842","time":1772352000123,"customer":{"id":90417,"name":"Maria Keller",\
        "email":"maria.keller@example.com"},"country":"CH","currency":"CHF","total":184.35,"paid":true,"coupon":null,\
        "items":[{"sku":"KB-2041","count":1,"price":129.9},{"sku":"MS-0077","count":3,"price":18.15}],\
        "tags":["web","returning"],"note":"%s"}""";

    private JsonFormats() {}

    static Backlog orders(Rig rig) {
        String note = new String(
                Backlogs.value(Backlogs.EVENT_BYTES - ORDER.formatted("").length()), StandardCharsets.UTF_8);
        return rig.backlogs()
                .of(
                        Batches.PARTITIONS,
                        rig.options().scaled(EVENTS),
                        ORDER.formatted(note).getBytes(StandardCharsets.UTF_8));
    }

    static void useRecords(Flows flows) {
        flows.consume
                .set("Output Format", "Records")
                .set("Record Reader", flows.flow.service("Reader", Types.JSON_READER))
                .set("Record Writer", flows.flow.service("Writer", Types.JSON_WRITER));
    }

    static Meter.Span span(Backlog backlog) {
        return new Meter.Span(backlog.events() / 50, backlog.events(), Duration.ofSeconds(4));
    }

    static void run(Rig rig) {
        Backlog backlog = orders(rig);
        System.out.println("  " + backlog);
        Figures[] rates = Rounds.alternate(
                rig,
                Rounds.UNTIL_STEADY,
                "events/s",
                contender(rig, backlog, "Records", JsonFormats::useRecords),
                contender(rig, backlog, "JSON Lines", flows -> flows.consume.set("Output Format", "JSON Lines")),
                contender(
                        rig,
                        backlog,
                        "with the id",
                        flows ->
                                flows.consume.set("Output Format", "JSON Lines").set("Event ID Field", "event_id")));
        rig.report().atLeast("JSON Lines / Records", rates[1].over(rates[0]), 4);
        rig.report().atLeast("with Event ID Field / Records", rates[2].over(rates[0]), 3);
    }

    static Contender contender(Rig rig, Backlog backlog, String name, Consumer<Flows> format) {
        return Contender.committing(
                rig,
                name,
                group -> {
                    Flows flows = new Flows(rig, backlog.topic(), group, Map.of());
                    format.accept(flows);
                    flows.consume.hold("parse failure").to(flows.commit().terminate("success"), "success");
                    return flows.flow;
                },
                span(backlog));
    }
}
