package nifi.kafka.actions.sandbox.system;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import nifi.kafka.actions.sandbox.host.Loopback;
import nifi.kafka.actions.sandbox.rest.NiFiApi;

/** The Prometheus on the PATH, on a free loopback port, scraping one target twice a second. */
final class LocalPrometheus implements AutoCloseable {
    /** Standard input closes however this JVM ends, and the shell then ends Prometheus. */
    private static final String TETHERED = "prometheus \"$@\" & read -r line; kill $!; wait";

    private final String address = Loopback.HOST + ":" + Loopback.freePort();
    private final Process shell;

    LocalPrometheus(Path directory, String target, String rules) throws IOException {
        Files.writeString(directory.resolve("rules.yml"), rules);
        Files.writeString(directory.resolve("prometheus.yml"), """
                global: {scrape_interval: 500ms, evaluation_interval: 250ms}
                rule_files: [rules.yml]
                scrape_configs: [{job_name: nifi, static_configs: [{targets: ['%s']}]}]
                """.formatted(target));
        shell = new ProcessBuilder(
                        "sh",
                        "-c",
                        TETHERED,
                        "sh",
                        "--config.file=prometheus.yml",
                        "--storage.tsdb.path=data",
                        "--web.listen-address=" + address)
                .directory(directory.toFile())
                .redirectErrorStream(true)
                .redirectOutput(directory.resolve("prometheus.log").toFile())
                .start();
    }

    /** Waits until the query finds a series, and returns the labels of the first. */
    JsonNode await(String query) {
        return NiFiApi.await(query)
                .ignoreExceptionsInstanceOf(IOException.class)
                .until(() -> query(query), found -> !found.isEmpty())
                .at("/0/metric");
    }

    @Override
    public void close() throws IOException {
        shell.getOutputStream().close();
        shell.onExit().join();
    }

    private JsonNode query(String query) throws IOException {
        URI uri = URI.create("http://" + address + "/api/v1/query?query=" + URLEncoder.encode(query, UTF_8));
        try (InputStream answer = uri.toURL().openStream()) {
            return new ObjectMapper().readTree(answer).at("/data/result");
        }
    }
}
