package nifi.kafka.actions.sandbox.system;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import nifi.kafka.actions.sandbox.flow.Types;
import nifi.kafka.actions.sandbox.rest.LiveGroup;
import org.junit.jupiter.api.Test;

/** What a user sees in a browser. It needs Chromium or Chrome on the PATH, and is skipped without one except in CI. */
class CanvasTest extends SystemTest {
    @Test
    void theCanvasDrawsAnExampleFlowAndTheUsagePageExplainsIt() throws IOException, InterruptedException {
        Optional<Path> browser = findBrowser();
        assumeTrue(browser.isPresent() || System.getenv("CI") != null, "No Chromium or Chrome is on the PATH");
        LiveGroup flow = upload(
                "commit-when-done",
                Map.of("Bootstrap Servers", kafka.bootstrapServers(), "Topic", "events", "Group", group));
        String usageUrl = flow.canvasUrl()
                .replaceFirst(
                        "#.*",
                        "#/documentation/Processor/nifi.kafka.actions/nifi-kafka-actions-nar/0.2.0/"
                                + Types.CONSUME_EVENTS);

        assertShows(
                render(browser.orElseThrow(), flow.canvasUrl()), "ConsumeEvents", "CommitOffsets", "DeadLetterEvents");
        assertShows(
                render(browser.orElseThrow(), usageUrl),
                "when the work is done",
                "Redelivery Timeout",
                "kafka.event.id",
                "Additional Details");
    }

    private static void assertShows(String page, String... texts) {
        assertEquals(
                List.of(), Stream.of(texts).filter(text -> !page.contains(text)).toList(), "Not on the page");
    }

    private static Optional<Path> findBrowser() {
        return Stream.of("chromium", "google-chrome", "chromium-browser")
                .flatMap(name -> Stream.of(System.getenv("PATH").split(File.pathSeparator))
                        .map(directory -> Path.of(directory, name)))
                .filter(Files::isExecutable)
                .findFirst();
    }

    /** Returns the page's elements once its scripts have run. */
    private String render(Path browser, String url) throws IOException, InterruptedException {
        Path page = Files.createTempFile(scratch, "page", ".html");
        List<String> command = new ArrayList<>(List.of(
                browser.toString(),
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
                "--user-data-dir=" + Files.createTempDirectory(scratch, "profile"),
                "--window-size=2000,1600",
                "--virtual-time-budget=10000",
                "--dump-dom",
                url));
        if ("root".equals(System.getProperty("user.name"))) {
            // Chromium does not start as root with its sandbox.
            command.add(1, "--no-sandbox");
        }
        Process process = new ProcessBuilder(command)
                .redirectOutput(page.toFile())
                .redirectError(ProcessBuilder.Redirect.DISCARD)
                .start();
        try {
            assertTrue(process.waitFor(2, TimeUnit.MINUTES), "The browser did not finish");
        } finally {
            process.descendants().forEach(ProcessHandle::destroyForcibly);
            process.destroyForcibly();
        }
        return Files.readString(page);
    }
}
