package nifi.kafka.actions.sandbox.demo;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import nifi.kafka.actions.sandbox.broker.KafkaProbe;
import nifi.kafka.actions.sandbox.broker.LocalKafka;
import nifi.kafka.actions.sandbox.nifi.LocalNiFi;
import nifi.kafka.actions.sandbox.rest.LiveGroup;
import nifi.kafka.actions.sandbox.rest.LiveQueue;
import nifi.kafka.actions.sandbox.rest.NiFiApi;
import org.apache.kafka.common.errors.RetriableException;
import org.awaitility.core.ConditionTimeoutException;

/**
 * Sends transactions through {@link DebitCards}, destroys NiFi halfway, and reconciles the table and the
 * archive with the topic. It exits 0 only if nothing is lost.
 */
public final class Demo {
    private static final String TOPIC = "card-transactions";
    private static final String GROUP = "card-processing";
    private static final String QUERY = "Query the table";
    private static final String LIST = "List the archive";
    private static final int PARTITIONS = 3;
    private static final int TRANSACTIONS = 6_000;

    /** Keeps the servers up until Enter is pressed. */
    private static final String STAY = "--stay";

    /** Deletes a row and a file before the reconciliation, to show that a loss is found. */
    private static final String LOSE_ONE = "--lose-one";

    private final LocalKafka kafka = LocalKafka.shared();
    private final KafkaProbe probe = kafka.probe();
    private final LocalNiFi nifi = LocalNiFi.shared();
    private final Bank bank;
    private final Archive archive;
    private final LiveGroup flow;
    private final int sent;

    private Demo(Bank bank, Archive archive) {
        this.bank = bank;
        this.archive = archive;
        probe.createTopic(TOPIC, PARTITIONS, Map.of());
        sent = probe.send(Transactions.first(TRANSACTIONS, TOPIC)).size();
        System.out.printf(
                "Sent %,d debit-card transactions. Some are malformed, and some are of a card that the%n"
                        + "database does not know yet.%n",
                sent);
        flow = nifi.upload(DebitCards.flow()
                .definition()
                .withParameters(Map.of(
                        "Bootstrap Servers",
                        kafka.bootstrapServers(),
                        "Topic",
                        TOPIC,
                        "Group",
                        GROUP,
                        "Database URL",
                        bank.url(),
                        "Archive",
                        archive.path(),
                        "Reconcile Every",
                        "3 sec",
                        "Sink Delay",
                        "2 sec")));
        System.out.printf("The canvas: %s%n", flow.canvasUrl());
        System.out.printf(
                "Its status page, under Advanced in the menu of ConsumeEvents: %s%n",
                flow.processor("Consume").pageUrl());
    }

    public static void main(String[] args) throws IOException {
        List<String> options = List.of(args);
        if (!Set.of(STAY, LOSE_ONE).containsAll(options)) {
            System.err.println("The demo's options are " + LOSE_ONE + " and " + STAY + ".");
            System.exit(2);
        }
        System.out.println("Starting Kafka, NiFi and a database on this machine.");
        boolean nothingLost;
        try (Bank bank = new Bank();
                Archive archive = new Archive()) {
            Demo demo = new Demo(bank, archive);
            nothingLost = demo.run(options.contains(LOSE_ONE));
            if (options.contains(STAY)) {
                System.out.printf("%nLook around at %s and press Enter to stop.%n", demo.flow.canvasUrl());
                System.in.read();
            }
        } catch (RuntimeException failure) {
            // The broker's threads would keep this JVM alive.
            failure.printStackTrace();
            nothingLost = false;
        }
        System.exit(nothingLost ? 0 : 1);
    }

    private boolean run(boolean loseOne) throws IOException {
        try {
            flow.startExcept(QUERY, LIST);
            follow("half of the transactions", () -> bank.stored() >= sent / 2);

            int inFlight = flow.queued();
            nifi.kill();
            nifi.deleteRepositories();
            System.out.printf(
                    "%nKilled NiFi with about %,d FlowFiles in its queues, and deleted its repositories.%n"
                            + "The new card reaches the database. Starting NiFi again.%n",
                    inFlight);
            bank.registerNewCard();
            nifi.start();
            follow("the last commit", () -> probe.lag(GROUP, TOPIC) == 0);

            if (loseOne) {
                System.out.printf(
                        "%nDeleted the row of event %s and the file of event %s, as asked.%n",
                        bank.loseOne(), archive.loseOne());
            }
            System.out.printf("%nReconciling both sinks and the dead letters with the topic.%n");
            boolean tableWhole = printVerdict("table", bank.stored(), reconcile(QUERY, "Reconcile the table"));
            figure("repeated", bank.repeated(), "were written again after the crash, onto their own row");
            boolean archiveWhole = printVerdict("archive", archive.stored(), reconcile(LIST, "Reconcile the archive"));
            return tableWhole && archiveWhole;
        } catch (ConditionTimeoutException stuck) {
            System.out.printf(
                    "%n%s%nNiFi's logs are in %s%n%s%n", stuck.getMessage(), nifi.directory(), flow.describe());
            return false;
        }
    }

    private void follow(String what, BooleanSupplier reached) {
        System.out.printf("%n%10s %10s %10s %10s%n", "table", "archive", "parked", "offset");
        AtomicReference<String> last = new AtomicReference<>("");
        NiFiApi.await(what)
                .atMost(Duration.ofMinutes(2))
                .pollInterval(Duration.ofSeconds(1))
                .until(() -> {
                    boolean done = reached.getAsBoolean();
                    // The offset comes first, so that it can never seem ahead of the work.
                    long offset = sent - probe.lag(GROUP, TOPIC);
                    String line =
                            "%,10d %,10d %,10d %,10d".formatted(bank.stored(), archive.stored(), deadLetters(), offset);
                    if (!line.equals(last.getAndSet(line))) {
                        System.out.println(line);
                    }
                    return done;
                });
    }

    private long deadLetters() {
        String topic = TOPIC + "-dlt";
        try {
            return probe.endOffsets(topic).values().stream()
                    .mapToLong(Long::longValue)
                    .sum();
        } catch (RetriableException notCreatedYet) {
            return 0;
        }
    }

    /** The first report whose window takes in the whole topic. */
    private JsonNode reconcile(String sinkReader, String reconciler) throws IOException {
        flow.processor(sinkReader).start();
        Optional<LiveQueue.QueuedFlowFile> report = NiFiApi.await("a complete report")
                .pollInterval(Duration.ofMillis(500))
                .until(
                        () -> Stream.of("mismatch", "balanced")
                                .flatMap(result -> flow.queue(reconciler, result).flowFiles().stream())
                                .filter(it ->
                                        it.attribute("kafka.reconcile.complete").equals("true"))
                                .findFirst(),
                        Optional::isPresent);
        flow.processor(sinkReader).stop();
        return new ObjectMapper().readTree(report.orElseThrow().content());
    }

    private boolean printVerdict(String sink, long found, JsonNode report) {
        long stored = report.at("/totals/processed").asLong();
        long parked = report.at("/totals/deadLettered").asLong();
        long lost = sent - stored - parked;
        System.out.printf(
                "%nThe %s, says ReconcileEvents: %s%n",
                sink, report.path("result").asText());
        figure("sent", sent, "acknowledged by Kafka");
        figure("stored", stored, "are in the " + sink);
        figure("parked", parked, "are in the dead-letter topic");
        figure("lost", lost, "are in neither place");
        for (JsonNode partition : report.path("partitions")) {
            partition.path("offsets").properties().stream()
                    .filter(loss -> !loss.getValue().isEmpty())
                    .forEach(loss -> System.out.printf(
                            "  partition %s, %s: %s%n", partition.path("partition"), loss.getKey(), loss.getValue()));
        }
        return lost == 0 && found == stored && report.path("result").asText().equals("balanced");
    }

    private static void figure(String name, long count, String meaning) {
        System.out.printf("  %-9s %,7d  %s%n", name, count, meaning);
    }
}
