package nifi.kafka.actions.sandbox.examples;

import nifi.kafka.actions.sandbox.flow.Flow;
import nifi.kafka.actions.sandbox.flow.Group;
import nifi.kafka.actions.sandbox.flow.Node;
import nifi.kafka.actions.sandbox.flow.Processor;
import nifi.kafka.actions.sandbox.flow.Service;
import nifi.kafka.actions.sandbox.flow.Types;

/** Flows that post single events to a service that sometimes fails. */
final class FailureRecipes {
    private static final String SEND_NOTE =
            "2xx: done. 5xx, 408, 429 or no answer: retry.\nOthers: park. The Idempotency-Key header is\nthe same each time that an event comes.";

    private FailureRecipes() {}

    static Flow retryAndDeadLetter() {
        Recipe recipe = new Recipe(
                "Retry and dead letter",
                1,
                "orders",
                "An event that is retried comes from here again,\nas it was. The others do not wait for it.");
        send(recipe);
        return recipe.flow;
    }

    static Flow replayDeadLetters() {
        Recipe recipe = new Recipe(
                "Replay dead letters",
                1,
                "orders-dlt",
                "A dead letter has its original's kafka.event.id.\nkafka.original.* says where it was parked from,\nand kafka.dead.letter.reason why.");
        send(recipe);
        recipe.park.comment("What fails again goes to a further topic, ending in -dlt-dlt, so a replay cannot loop.");
        return recipe.flow;
    }

    static Flow orderedByKey() {
        Recipe recipe = new Recipe(
                "Ordered by key",
                1,
                "accounts",
                "Ordering is Key: an event comes only when the\none before it with that key is committed or\nparked. Other keys go on meanwhile.");
        recipe.consume.set("Ordering", "Key");
        send(recipe).tasks(16);
        return recipe.flow;
    }

    static Flow stateless() {
        Flow flow = new Flow("Stateless");
        Service session = Recipe.session(flow);
        Group inner = flow.group("All or nothing").at(0, 0).stateless(1);
        Processor consume = inner.processor("Consume", Types.CONSUME_EVENTS)
                .at(0, 0)
                .set("Kafka Session", session)
                .set("Topics", flow.parameter("Topic", "orders", "The topic to read"))
                .set("Consumer Group ID", flow.parameter("Group", "orders-processing", "The consumer group"))
                .set("Commit Strategy", "After Each Read")
                .set("Max Events", "100");
        Processor send = Recipe.post(flow, inner.processor("Send", Types.standard("InvokeHTTP")))
                .at(0, 232)
                .set("Idempotency-Key", "${kafka.event.id}")
                .terminate("Original");
        Processor park = inner.processor("Dead letter", Types.DEAD_LETTER_EVENTS)
                .at(720, 232)
                .set("Kafka Session", session)
                .terminate("success", "isolated");
        Node rollBack = inner.outputPort("Roll back").at(56, 520);
        rollBack.json().put("portFunction", "FAILURE");

        consume.to(send, "success");
        send.to(rollBack, "Retry", "Failure");
        Processor sort = inner.processor("Sort refusals", Types.standard("RouteOnAttribute"))
                .at(720, 488)
                .set("later", "${invokehttp.status.code:in('408', '429')}");
        send.to(sort, "No Retry");
        sort.to(rollBack, "later");
        sort.to(park, "unmatched");
        park.to(rollBack, "failure");
        rollBack.to(flow.funnel().at(168, 360));

        flow.label(
                "This group runs on the Stateless engine. Its events\nare committed when the whole run has ended,\nso it needs no CommitOffsets.",
                -440,
                0,
                400,
                128);
        inner.label(
                "A FlowFile that reaches this failure port rolls the\nrun back. Its events come again, in smaller and\nsmaller runs, until only the bad ones fail.",
                -440,
                488,
                400,
                112);
        return flow;
    }

    private static Processor send(Recipe recipe) {
        Processor send = recipe.httpSink(SEND_NOTE).set("Idempotency-Key", "${kafka.event.id}");
        recipe.consume.to(send, "success");
        return send;
    }
}
