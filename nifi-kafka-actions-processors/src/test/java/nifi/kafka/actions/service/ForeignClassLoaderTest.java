package nifi.kafka.actions.service;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import nifi.kafka.actions.sandbox.broker.LocalKafka;
import nifi.kafka.actions.service.settings.Endpoint;
import org.apache.nifi.util.MockConfigurationContext;
import org.apache.nifi.util.NoOpProcessor;
import org.apache.nifi.util.TestRunner;
import org.apache.nifi.util.TestRunners;
import org.junit.jupiter.api.Test;

/** NiFi calls a service on threads whose context class loader knows nothing of the NAR. */
class ForeignClassLoaderTest {
    @Test
    void theFirstServiceIsConfiguredValidatedVerifiedAndEnabled() throws Exception {
        List<URL> classPath = new ArrayList<>();
        for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
            classPath.add(Path.of(entry).toUri().toURL());
        }
        String servers = LocalKafka.shared().bootstrapServers();
        ClassLoader before = Thread.currentThread().getContextClassLoader();
        try (URLClassLoader fresh =
                new URLClassLoader(classPath.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
            Callable<?> firstUse = (Callable<?>) fresh.loadClass(FirstUse.class.getName())
                    .getConstructor(String.class)
                    .newInstance(servers);
            Thread.currentThread().setContextClassLoader(ClassLoader.getPlatformClassLoader());

            assertEquals(List.of("SUCCESSFUL", "SUCCESSFUL"), firstUse.call());
        } finally {
            Thread.currentThread().setContextClassLoader(before);
        }
    }

    /** Runs in a class loader in which no class of Kafka's or ours has been initialised. */
    public record FirstUse(String servers) implements Callable<List<String>> {
        @Override
        public List<String> call() throws Exception {
            TestRunner runner = TestRunners.newTestRunner(NoOpProcessor.class);
            StandardKafkaSessionService service = new StandardKafkaSessionService();
            runner.addControllerService("kafka", service);
            runner.setProperty(service, "partitioner.class", "org.apache.kafka.clients.producer.RoundRobinPartitioner");
            runner.setProperty(service, "Bootstrap Servers", servers);
            runner.assertValid(service);
            MockConfigurationContext context =
                    new MockConfigurationContext(service, Map.of(Endpoint.BOOTSTRAP_SERVERS, servers), null, Map.of());
            List<String> outcomes = service.verify(context, runner.getLogger(), Map.of()).stream()
                    .map(step -> step.getOutcome().name())
                    .toList();
            runner.enableControllerService(service);
            runner.disableControllerService(service);
            return outcomes;
        }
    }
}
