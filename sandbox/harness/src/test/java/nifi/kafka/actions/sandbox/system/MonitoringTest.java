package nifi.kafka.actions.sandbox.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import nifi.kafka.actions.sandbox.nifi.Project;
import nifi.kafka.actions.sandbox.rest.LiveGroup;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The files in {@code monitoring/}. It needs Prometheus on the PATH, and is skipped without it except in CI. */
class MonitoringTest extends SystemTest {
    private static final Path MONITORING = Project.root().resolve("monitoring");

    @BeforeAll
    static void needsPrometheus() {
        boolean found = Stream.of(System.getenv("PATH").split(File.pathSeparator))
                .anyMatch(directory -> Files.isExecutable(Path.of(directory, "promtool")));
        assumeTrue(found || System.getenv("CI") != null, "Prometheus is not on the PATH");
    }

    @Test
    void theAlertsFireAndEndOnTime() throws IOException, InterruptedException {
        Process promtool = new ProcessBuilder("promtool", "test", "rules", "alerts-test.yml")
                .directory(MONITORING.toFile())
                .redirectErrorStream(true)
                .start();
        String output = new String(promtool.getInputStream().readAllBytes(), UTF_8);

        assertEquals(0, promtool.waitFor(), output);
    }

    @Test
    void prometheusSeesEachTroubleOfARealFlow() throws IOException {
        // An event counts as stuck after a second here. The other test covers the real times.
        String rules = Files.readString(MONITORING.resolve("alerts.yml")).replace("> 600", "> 1");
        String oddGroup = group + ", topic=é: <b>$1\"";
        String label = oddGroup.replace("\"", "\\\"");
        try (LocalPrometheus prometheus = new LocalPrometheus(scratch, nifi.exporterAddress(), rules);
                PostingFlow posting = new PostingFlow("Monitored", 1)) {
            String topic = posting.topic;
            posting.consume.set("Consumer Group ID", oddGroup);
            posting.web.answer(post -> post.body().equals("bad") ? WebService.REFUSED : WebService.OK);
            probe.produce(topic, "good", "bad");
            LiveGroup live = upload(posting.flow).startExcept("Reconcile");
            await().until(() -> probe.lag(oddGroup, topic) == 0);
            live.processor("Send").stop();
            probe.produceNumbered(topic, 10);
            String ours = "{topic='" + topic + "'}";

            assertEquals(label, awaitAlert(prometheus, "KafkaNewDeadLetters"));
            assertEquals(label, awaitAlert(prometheus, "KafkaEventStuck"));
            prometheus.await("nifi_kafka_actions_open_deliveries" + ours + " == 10");

            posting.web.answer(post -> WebService.UNAVAILABLE);
            live.processor("Send").start();
            assertEquals(label, awaitAlert(prometheus, "KafkaSinkOutage"));
            probe.produceNumbered(topic, 90);
            prometheus.await("nifi_kafka_actions_records_lag" + ours + " == 100");
            prometheus.await("nifi_kafka_actions_retry_total" + ours + " >= 10");

            probe.deleteRecordsBefore(topic, 0, 5);
            live.processor("Reconcile").set(Map.of("Consumer Group ID", oddGroup));
            live.processor("Reconcile").runOnce();
            assertEquals(label, awaitAlert(prometheus, "KafkaReconciliationMismatch"));
            prometheus.await("nifi_kafka_actions_lost_events" + ours + " == 3");

            live.stop();
            live.disableServices();
            prometheus.await("absent({__name__=~'nifi_kafka_actions_.+', topic='" + topic + "'}) and on () up == 1");
        }
    }

    /** Waits until the alert is pending or firing for this test's group, and returns its label {@code group}. */
    private String awaitAlert(LocalPrometheus prometheus, String name) {
        return prometheus
                .await("ALERTS{alertname='" + name + "', group=~`" + Pattern.quote(group) + ".*`}")
                .path("group")
                .asText();
    }
}
