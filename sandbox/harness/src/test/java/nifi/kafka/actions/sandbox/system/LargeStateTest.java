package nifi.kafka.actions.sandbox.system;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import nifi.kafka.actions.sandbox.flow.Flow;
import nifi.kafka.actions.sandbox.flow.Service;
import nifi.kafka.actions.sandbox.flow.Types;
import nifi.kafka.actions.sandbox.rest.LiveGroup;
import org.junit.jupiter.api.Test;

class LargeStateTest extends SystemTest {
    private static final int PARTITIONS = 400;

    @Test
    void reconcilingHundredsOfPartitionsLeavesTheStateJournalWorkingForOtherProcessors() throws IOException {
        String topic = probe.createTopic(PARTITIONS);
        Flow flow = new Flow("Large state");
        Service session = session(flow);
        consume(flow, session, topic).to(commit(flow, session), "success");
        flow.processor("Reconcile", Types.RECONCILE_EVENTS)
                .set("Kafka Session", session)
                .set("Consumer Group ID", group)
                .set("Topic", topic)
                .hold("balanced", "mismatch", "failure");
        Files.writeString(scratch.resolve("file"), "text");
        flow.processor("List", Types.standard("ListFile"))
                .set("Input Directory", scratch.toString())
                .hold("success");
        probe.produceNumbered(topic, PARTITIONS);
        LiveGroup live = upload(flow).startExcept("Reconcile", "List");
        awaitNoLag(topic);

        live.processor("Reconcile").runOnce();
        await().until(() -> live.queue("Reconcile", "balanced").size()
                        + live.queue("Reconcile", "failure").size()
                > 0);

        assertEquals(
                List.of(Integer.toString(PARTITIONS)),
                live.queue("Reconcile", "balanced").flowFiles().stream()
                        .map(report -> report.attribute("kafka.reconcile.processed"))
                        .toList());
        live.processor("List").start();
        live.queue("List", "success").awaitSize(1);
        await().until(() -> !live.processor("List").state().isEmpty());
        probe.deleteTopic(topic);
    }
}
