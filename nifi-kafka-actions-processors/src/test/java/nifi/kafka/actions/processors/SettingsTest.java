package nifi.kafka.actions.processors;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import nifi.kafka.actions.service.StandardKafkaSessionService;
import org.apache.nifi.processor.Processor;
import org.apache.nifi.reporting.InitializationException;
import org.apache.nifi.util.MockProcessContext;
import org.apache.nifi.util.NoOpProcessor;
import org.apache.nifi.util.TestRunner;
import org.apache.nifi.util.TestRunners;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What makes the service or a processor invalid. No client is made. */
class SettingsTest {
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "enable.auto.commit | false | not done",
                "' Auto.Offset.Reset' | earliest | Starting Position",
                "group.id | billing | Consumer Group ID",
                "value.deserializer | a.B | as bytes",
                "acks | 1 | all replicas",
                "max.poll.records | many | type int",
                "Bootstrap Servers | localhost | host:port",
                "Bootstrap Servers | localhost:99999 | host:port",
                "sesion.timeout.ms | 10000 | Did you mean session.timeout.ms?",
                "SESSION_TIMEOUT_MS | 10000 | Did you mean session.timeout.ms?",
                "KAFKA_MAX_POLL_RECORDS | 1 | Did you mean max.poll.records?",
                "consumer.fetchMinBytes | 1 | Did you mean fetch.min.bytes?",
                "request.timeout | 1 | Did you mean request.timeout.ms?",
                "clinet.id | x | Did you mean client.id?",
                "session.timeout.ms | 10000 | group.protocol=consumer"
            })
    void theServiceRefusesASettingWithTheReason(String name, String value, String reason)
            throws InitializationException {
        BrokerTest.assertContains(reason, serviceProblems(name, value));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "Bootstrap Servers | ' localhost:9092, [::1]:9092 ,'",
                "Isolation.Level | 'READ_COMMITTED '",
                "Bootstrap Servers | localhost:9092;localhost:9093; localhost:9094 localhost:9095",
                "max.poll.records | ' 10 '",
                "schema.registry.url | x",
                "metrics.context.team | x",
                "tags | x",
                "my.plugin.Setting | x"
            })
    void theServiceTakesWhatPeopleType(String name, String value) throws InitializationException {
        assertEquals("", serviceProblems(name, value));
    }

    @Test
    void aSettingThatNobodyKnowsIsNamedOnEnabling() throws InitializationException {
        TestRunner runner = TestRunners.newTestRunner(NoOpProcessor.class);
        StandardKafkaSessionService service = new StandardKafkaSessionService();
        runner.addControllerService("kafka", service);
        runner.setProperty(service, "Bootstrap Servers", "localhost:1");
        runner.setProperty(service, "client.rack", "a");
        runner.setProperty(service, "my.plugin.Setting", "x");

        runner.enableControllerService(service);
        runner.disableControllerService(service);

        BrokerTest.assertContains(
                "[my.plugin.Setting]",
                List.of(runner.getControllerServiceLogger("kafka")
                                .getWarnMessages()
                                .getFirst()
                                .getArgs())
                        .toString());
    }

    @ParameterizedTest
    @CsvSource({
        "Commit Strategy, After Loop, Ordering, Manual",
        "Commit Strategy, After Each Read, Ordering, Manual",
        "Output Format, Demarcated, Ordering, FlowFile per Event",
        "Topics, 'a, b/c', Topics, no topic name",
        "Topics, orders*, Topics, Topic Format set to Pattern",
        "Topics, ${unset}, Topics, missing or empty",
        "Consumer Group ID, ${unset}, Consumer Group ID, missing or empty",
        "Max Events, 0, Max Events, from 1 up",
        "Max Events, 10 000, Max Events, digits only"
    })
    void consumeEventsRefusesWhatCannotWorkOnTheProperty(String name, String value, String subject, String reason) {
        String problems = problems(
                new ConsumeEvents(), "Topics", "events", "Consumer Group ID", "group", "Ordering", "Key", name, value);

        BrokerTest.assertContains("'" + subject + "' is invalid", problems);
        BrokerTest.assertContains(reason, problems);
    }

    @ParameterizedTest
    @ValueSource(strings = {"orders.*,payments.*", "a.*;b.*", "a.* b.*", "a.* | b.*", "(a,b)\\d{1,3}", "\"a.*\""})
    void aPatternThatAsksForWhatNoTopicNameHasIsRefused(String pattern) {
        BrokerTest.assertContains("which no topic name has", patternProblems(pattern));
    }

    @ParameterizedTest
    @ValueSource(strings = {" orders.*|payments.* ", "a\\d{1,3}", "[^,; ]+", "[a\\],]+", "(?x) a.* | b.*"})
    void aPatternMayHaveCommasAndSpacesAsSyntax(String pattern) {
        assertEquals("", patternProblems(pattern));
    }

    @ParameterizedTest
    @CsvSource({"orders*, 1", "orders-*, 1", "orders.*, 0", "orders-\\d*, 0"})
    void aPatternWithAShellsWildcardStartsWithAWarning(String pattern, int warnings) {
        try (MockNode node = new MockNode(Map.of("Bootstrap Servers", "localhost:1"))) {
            ConsumeEvents processor = new ConsumeEvents();
            TestRunner runner =
                    node.runner(processor, "Topics", pattern, "Topic Format", "Pattern", "Consumer Group ID", "group");

            processor.start(runner.getProcessContext());

            assertEquals(warnings, runner.getLogger().getWarnMessages().size());
        }
    }

    @Test
    void initialBackoffMayNotBeAboveMaxBackoff() {
        BrokerTest.assertContains(
                "'Initial Backoff' is invalid because Initial Backoff is above Max Backoff (1 min)",
                problems(new RetryEvents(), "Initial Backoff", "61 sec"));
        assertEquals("", problems(new RetryEvents(), "Initial Backoff", "60 sec", "Max Attempts", " 3 "));
    }

    private static String patternProblems(String pattern) {
        return problems(
                new ConsumeEvents(), "Topics", pattern, "Topic Format", "Pattern", "Consumer Group ID", "group");
    }

    private static String serviceProblems(String name, String value) throws InitializationException {
        TestRunner runner = TestRunners.newTestRunner(NoOpProcessor.class);
        StandardKafkaSessionService service = new StandardKafkaSessionService();
        runner.addControllerService("kafka", service);
        runner.setProperty(service, "Bootstrap Servers", "localhost:1");
        runner.setProperty(service, "group.protocol", " Consumer");
        runner.setProperty(service, name, value);
        try {
            runner.assertValid(service);
            return "";
        } catch (AssertionError invalid) {
            return invalid.getMessage();
        }
    }

    private static String problems(Processor processor, String... properties) {
        try (MockNode node = new MockNode(Map.of("Bootstrap Servers", "localhost:1"))) {
            return ((MockProcessContext) node.runner(processor, properties).getProcessContext())
                    .validate().stream()
                            .filter(result -> !result.isValid())
                            .map(result ->
                                    "'" + result.getSubject() + "' is invalid because " + result.getExplanation())
                            .collect(Collectors.joining("\n"));
        }
    }
}
