package nifi.kafka.actions.sandbox.examples;

import java.util.List;
import nifi.kafka.actions.sandbox.flow.Flow;
import nifi.kafka.actions.sandbox.flow.Processor;
import nifi.kafka.actions.sandbox.flow.Service;
import nifi.kafka.actions.sandbox.flow.Types;

/** The smallest safe flow: every path ends in a commit or a dead letter. */
final class CommitWhenDone {
    private CommitWhenDone() {}

    static Flow flow() {
        Flow flow = new Flow("Commit when done");
        Service session = flow.service("Kafka", Types.KAFKA_SESSION)
                .set("Bootstrap Servers", flow.parameter("Bootstrap Servers", "localhost:9092", "The Kafka brokers"));

        String topic = flow.parameter("Topic", "card-transactions", "The topic to read, with JSON values");
        String group = flow.parameter("Group", "card-processing", "The consumer group");
        Processor consume = flow.processor("Consume", Types.CONSUME_EVENTS)
                .at(0, 0)
                .set("Kafka Session", session)
                .set("Topics", topic)
                .set("Consumer Group ID", group);
        Processor parse = flow.processor("Parse", Types.standard("EvaluateJsonPath"))
                .at(0, 232)
                .set("Destination", "flowfile-attribute")
                .set("transaction.id", "$.id");
        Processor work = flow.processor("Your work", Types.UPDATE_ATTRIBUTE)
                .at(0, 464)
                .tasks(4)
                .set("processed.at", "${now():toNumber()}");
        Processor commit = flow.processor("Commit", Types.COMMIT_OFFSETS)
                .at(0, 696)
                .set("Kafka Session", session)
                .terminate("success", "pending");
        Processor park = flow.processor("Dead letter", Types.DEAD_LETTER_EVENTS)
                .at(664, 232)
                .set("Kafka Session", session)
                .set("Reason", "The value is not JSON")
                .terminate("success", "isolated");

        consume.to(parse, "success");
        parse.to(work, "matched");
        parse.to(park, "failure", "unmatched");
        work.to(commit, "success");
        commit.to(flow.funnel().at(816, 736), "failure").named("not committed");
        park.to(flow.funnel().at(816, 504), "failure").named("not parked");

        flow.label(
                "First, once for this NiFi: add a KafkaLineageReportingTask and start it.\nIt is in the top right menu, under Controller Settings > Reporting Tasks.\nCommit is invalid until that task runs.",
                -400,
                -120,
                752,
                88);
        explain(
                flow,
                0,
                "1. Receive\n\nEach event becomes a FlowFile with a receipt.\nThe group's offset does not move yet.");
        explain(
                flow,
                232,
                "2. Check\n\nAn event that can never work is parked in the\ndead-letter topic, and blocks nothing.");
        explain(
                flow,
                464,
                "3. Work\n\nPut your own flow here. End every path in a commit,\na retry or a dead letter. An event may come twice,\nso write by kafka.event.id or by a key of your own.");
        explain(
                flow,
                696,
                "4. Commit\n\nAn event is done when all its FlowFiles are here.\nThe offset moves up to the oldest event that is\nnot, and never past it.");
        flow.label(
                "A FlowFile in these two queues needs a look:\nthe bulletin says what to change. Its event\nstays open, so it is not lost.",
                896,
                592,
                336,
                96);
        addOperatorsTools(flow, session, topic, group);
        return flow;
    }

    private static void addOperatorsTools(Flow flow, Service session, String topic, String group) {
        List<Processor> tools = List.of(
                flow.processor("Status", Types.MANAGE_OFFSETS),
                flow.processor("List dead letters", Types.MANAGE_DEAD_LETTERS).primaryNodeOnly(),
                flow.processor("Replay dead letters", Types.MANAGE_DEAD_LETTERS)
                        .set("Action", "Replay")
                        .primaryNodeOnly(),
                flow.processor("Reconcile", Types.RECONCILE_EVENTS).primaryNodeOnly());
        int y = 960;
        for (Processor tool : tools) {
            tool.at(0, y)
                    .set("Kafka Session", session)
                    .set("Consumer Group ID", group)
                    .set("Topic", topic)
                    .every("1 min")
                    .disabled();
            String[] outcomes = tool == tools.getLast()
                    ? new String[] {"balanced", "mismatch", "failure"}
                    : new String[] {"success", "failure"};
            tool.to(flow.funnel().at(816, y + 40), outcomes).named("reports");
            y += 168;
        }
        flow.label("""
                For the operator

                Enable one of these, and choose Run Once. Then list
                the queue beside it, and view the FlowFile.

                Status: position, lag and the oldest open event.
                List: the dead letters, by state and by reason.
                Replay: sends the outstanding ones through the flow
                above. Set Reason Pattern to send only some.
                Reconcile: proves that no event is lost.""", -400, 960, 376, 232);
    }

    private static void explain(Flow flow, int y, String text) {
        flow.label(text, -400, y, 376, 128);
    }
}
