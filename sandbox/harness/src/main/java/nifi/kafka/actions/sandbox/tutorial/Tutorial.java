package nifi.kafka.actions.sandbox.tutorial;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.util.Map;
import nifi.kafka.actions.sandbox.broker.KafkaProbe;
import nifi.kafka.actions.sandbox.broker.LocalKafka;
import nifi.kafka.actions.sandbox.nifi.LocalNiFi;

/** Starts Kafka and a NiFi with no flow and no lineage task, and sends each typed line to a topic. */
public final class Tutorial {
    private static final String TOPIC = "orders";

    private Tutorial() {}

    public static void main(String[] args) {
        if (args.length > 0) {
            System.err.println("The tutorial has no options.");
            System.exit(2);
        }
        int status = 0;
        try {
            run();
        } catch (IOException | RuntimeException failure) {
            failure.printStackTrace();
            status = 1;
        }
        // The broker's threads would keep this JVM alive.
        System.exit(status);
    }

    private static void run() throws IOException {
        System.out.println("Starting Kafka and NiFi on this machine.");
        LocalKafka kafka = LocalKafka.shared();
        kafka.probe().createTopic(TOPIC, 1, Map.of());
        LocalNiFi nifi = startEmptyNiFi();
        System.out.printf(
                "%nThe canvas:         %s/nifi/%nBootstrap Servers:  %s%n%n"
                        + "Each line that you type is sent to the topic %s. Ctrl-D stops both servers, and deletes their data.%n",
                nifi.api().origin(), kafka.bootstrapServers(), TOPIC);
        sendTypedLines(kafka.probe());
    }

    private static LocalNiFi startEmptyNiFi() throws IOException {
        LocalNiFi nifi = LocalNiFi.builder().build();
        Runtime.getRuntime().addShutdownHook(new Thread(nifi::close));
        // The tests' components include a second processor named ConsumeEvents, which the reader must not be offered.
        Files.delete(nifi.directory().resolve("extensions/sandbox-components.nar"));
        nifi.start();
        return nifi;
    }

    private static void sendTypedLines(KafkaProbe probe) {
        new BufferedReader(new InputStreamReader(System.in, UTF_8))
                .lines()
                .filter(line -> !line.isBlank())
                .map(line -> probe.produce(TOPIC, line).getFirst())
                .forEach(sent -> System.out.println("  sent as offset " + sent.offset()));
    }
}
