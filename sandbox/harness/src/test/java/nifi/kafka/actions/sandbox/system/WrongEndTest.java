package nifi.kafka.actions.sandbox.system;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import nifi.kafka.actions.sandbox.flow.Flow;
import nifi.kafka.actions.sandbox.flow.Processor;
import nifi.kafka.actions.sandbox.flow.Service;
import nifi.kafka.actions.sandbox.flow.Types;
import nifi.kafka.actions.sandbox.rest.LiveComponent;
import nifi.kafka.actions.sandbox.rest.LiveGroup;
import nifi.kafka.actions.sandbox.sink.SinkFile;
import org.junit.jupiter.api.Test;

/** FlowFiles that end short of CommitOffsets. {@code Redelivery Timeout} is longer than any of these tests waits. */
class WrongEndTest extends RecipeTest {
    private final String topic = probe.createTopic(1);
    private final Flow flow = new Flow("Wrong end");
    private final Service session = session(flow);

    @Test
    void aFailureThatIsLoggedAndDroppedHoldsItsEventAndIsNamed() throws IOException {
        probe.produce(topic, "{\"id\":1}", "{broken", "{\"id\":3}");
        Processor parse = flow.processor("Parse", Types.standard("EvaluateJsonPath"))
                .set("Destination", "flowfile-attribute")
                .set("id", "$.id");
        consume(flow, session, topic).to(parse, "success");
        parse.to(commit(flow, session), "matched", "unmatched");
        parse.to(flow.processor("Log it", Types.standard("LogAttribute")).terminate("success"), "failure");
        flow.processor("Read", Types.MANAGE_OFFSETS)
                .set("Kafka Session", session)
                .set("Consumer Group ID", group)
                .set("Topic", topic)
                .hold("success", "failure");

        LiveGroup live = upload(flow).startExcept("Read");

        live.queue("Commit", "success").awaitSize(2);
        await().until(
                        live.processor("Consume")::bulletins,
                        bulletins -> bulletins.stream()
                                .map(LiveComponent.Bulletin::message)
                                .anyMatch(message -> message.contains("Log it") && message.contains("success")));
        assertEquals(1, probe.committedOffset(group, topic, 0));
        assertEquals(3, live.processor("Consume").flowFilesOut(), "A wrongly wired event does not flood the flow");

        live.processor("Read").runOnce();
        JsonNode oldest = new ObjectMapper()
                .readTree(live.queue("Read", "success")
                        .awaitSize(1)
                        .flowFiles()
                        .getFirst()
                        .content())
                .at("/partitions/0/oldestOpen");
        assertEquals(1, oldest.path("offset").asInt());
        assertTrue(oldest.path("lastSeenAt").toString().contains("Log it"), oldest::toString);
    }

    @Test
    void theEventsOfAnEmptiedQueueComeBackAtOnce() {
        probe.produceNumbered(topic, 1_000);
        SinkFile sink = sinkFile();
        Processor work = sink.recordContent(flow, "Work");
        consume(flow, session, topic).to(work, "success");
        work.to(commit(flow, session), "success");
        LiveGroup live = upload(flow).startExcept("Work");

        live.queueInto("Work").awaitSize(1_000).empty();
        live.processor("Work").start();

        awaitPosition(topic, 0, 1_000);
        assertEquals(sorted(values(1_000, Integer::toString)), sorted(sink.lines()));
    }

    @Test
    void theEventsOfAnExpiringQueueComeBackAtOnce() {
        probe.produceNumbered(topic, 5);
        SinkFile sink = sinkFile();
        // The first FlowFile takes so long that the others expire behind it.
        Processor work = sink.recordLine(flow, "Work", "${kafka.offset}")
                .set("Delay", "${kafka.offset:equals(0):ifElse('3 sec', '0 sec')}");
        consume(flow, session, topic).to(work, "success").expiring("2 sec");
        work.to(commit(flow, session), "success");

        LiveGroup live = upload(flow).start();

        awaitPosition(topic, 0, 5);
        assertEquals(values(5, Integer::toString), sorted(sink.lines()));
        await().until(live.processor("Consume")::flowFilesOut, emitted -> emitted > 5);
    }

    @Test
    void anAutoTerminatedResponseDoesNotFinishARequestThatIsDropped() {
        probe.produce(topic, "fine", "refused", "fine too");
        web.answer(post -> post.body().equals("refused") ? WebService.REFUSED : WebService.OK);
        Processor send = flow.processor("Send", Types.standard("InvokeHTTP"))
                .set("HTTP Method", "POST")
                .set("HTTP URL", web.url())
                .set("Response Generation Required", "true")
                .terminate("Response", "No Retry", "Retry", "Failure");
        consume(flow, session, topic).to(send, "success");
        send.to(commit(flow, session), "Original");

        LiveGroup live = upload(flow).start();

        live.queue("Commit", "success").awaitSize(2);
        awaitBulletin(live, "No Retry");
        assertEquals(1, probe.committedOffset(group, topic, 0));
    }
}
