package nifi.kafka.actions.sandbox.chaos;

import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import nifi.kafka.actions.sandbox.flow.Flow;
import nifi.kafka.actions.sandbox.flow.Service;
import nifi.kafka.actions.sandbox.flow.Types;
import nifi.kafka.actions.sandbox.rest.NiFiApi;
import nifi.kafka.actions.sandbox.sink.SinkFile;
import org.awaitility.core.ConditionTimeoutException;

/**
 * ReconcileEvents as a second opinion. It runs all through the faults, and a mismatch stays in its later reports, so
 * its last report also shows any false alarm.
 */
final class Reconciliation {
    private static final String LINE = Stream.of("result", "complete", "source", "processed", "dead.lettered", "lost")
            .map(figure -> "${kafka.reconcile." + figure + "}")
            .collect(Collectors.joining(" "));

    private Reconciliation() {}

    /** Adds a ReconcileEvents for each topic. Each report becomes a line that starts with the topic. */
    static void addTo(Flow flow, Service session, Protocol protocol, SinkFile reports) {
        for (String topic : Events.TOPICS) {
            flow.processor("Reconcile " + topic, Types.RECONCILE_EVENTS)
                    .primaryNodeOnly()
                    .every("20 sec")
                    .set("Kafka Session", session)
                    .set("Consumer Group ID", protocol.group())
                    .set("Topic", topic)
                    .terminate("failure")
                    .to(
                            reports.recordLine(flow, "Report " + topic, topic + " " + LINE)
                                    .terminate("success"),
                            "balanced",
                            "mismatch");
        }
    }

    /** Waits for the reports that take in all events, prints them, and returns whether all say what the judge says. */
    static boolean agrees(Rig rig, Witness witness, int sent) {
        System.out.printf("%nReconcileEvents: topic, result, complete, source, processed, dead-lettered, lost%n");
        boolean agrees = true;
        for (Protocol protocol : Protocol.values()) {
            for (String topic : Events.TOPICS) {
                long source = IntStream.range(0, sent)
                        .filter(id -> Events.topic(id).equals(topic))
                        .count();
                Judge judge = witness.judge(protocol);
                String expected = "%s balanced true %d %d %d 0"
                        .formatted(topic, source, judge.processedFrom(topic, sent), judge.parkedFrom(topic, sent));
                String report = finalReport(rig.files().reconcileReports(protocol), topic, source);
                System.out.printf(
                        "%-10s %s: %s%n",
                        protocol.group(), report, report.equals(expected) ? "agrees" : "the judge says " + expected);
                agrees &= report.equals(expected);
            }
        }
        return agrees;
    }

    private static String finalReport(SinkFile reports, String topic, long source) {
        try {
            return NiFiApi.await("the report on " + topic)
                    .until(() -> latest(reports, topic), line -> line.contains(" true " + source + " "));
        } catch (ConditionTimeoutException neverComplete) {
            return latest(reports, topic);
        }
    }

    private static String latest(SinkFile reports, String topic) {
        return reports.lines().reversed().stream()
                .filter(line -> line.startsWith(topic + " "))
                .findFirst()
                .orElse(topic + " has no report");
    }
}
