package nifi.kafka.actions.processors;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Map;
import nifi.kafka.actions.service.KafkaSessionService;
import nifi.kafka.actions.service.StandardKafkaSessionService;
import org.apache.nifi.controller.ControllerService;
import org.apache.nifi.processor.Processor;
import org.apache.nifi.reporting.InitializationException;
import org.apache.nifi.util.MockFlowFile;
import org.apache.nifi.util.NoOpProcessor;
import org.apache.nifi.util.TestRunner;
import org.apache.nifi.util.TestRunners;

/** One NiFi node in nifi-mock: a real session service, shared by any number of processors. */
final class MockNode implements AutoCloseable {
    private static final String SERVICE_ID = "kafka";

    final StandardKafkaSessionService service = new StandardKafkaSessionService();
    private final TestRunner host = TestRunners.newTestRunner(NoOpProcessor.class);

    MockNode(Map<String, String> properties) {
        addService(host, service);
        properties.forEach((name, value) -> host.setProperty(service, name, value));
        host.enableControllerService(service);
    }

    /** Disables and enables the service. Only its state and the broker remember anything. */
    void restart() {
        host.disableControllerService(service);
        host.enableControllerService(service);
    }

    /** Sets a processor up with pairs of property names and values. */
    TestRunner runner(Processor processor, String... properties) {
        TestRunner runner = TestRunners.newTestRunner(processor);
        KafkaSessionService shared = sharedService();
        addService(runner, shared);
        runner.enableControllerService(shared);
        runner.setProperty(SessionProcessor.KAFKA_SESSION, SERVICE_ID);
        // nifi-mock has no provenance repository for the lineage to read.
        if (processor instanceof CommitOffsets) {
            runner.setProperty(CommitOffsets.PARTIAL_FLOWFILES, "Complete The Events");
        }
        for (int i = 0; i < properties.length; i += 2) {
            runner.setProperty(properties[i], properties[i + 1]);
        }
        return runner;
    }

    /** Passes copies of the FlowFiles through a processor, and returns its runner when all have come out. */
    TestRunner pass(Processor processor, List<MockFlowFile> flowFiles, String... properties) {
        TestRunner runner = runner(processor, properties);
        flowFiles.forEach(flowFile -> runner.enqueue(flowFile.getData(), flowFile.getAttributes()));
        return drain(runner);
    }

    static TestRunner drain(TestRunner runner) {
        BrokerTest.until(() -> {
            runner.run();
            return runner.isQueueEmpty();
        });
        return runner;
    }

    @Override
    public void close() {
        service.disconnect();
    }

    /** A runner initialises and enables each service that it is given, so it gets a stand-in that does neither. */
    private KafkaSessionService sharedService() {
        return (KafkaSessionService) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {KafkaSessionService.class}, (proxy, method, arguments) -> {
                    try {
                        return switch (method.getName()) {
                            case "initialize", "onPropertyModified", "migrateProperties" -> null;
                            case "validate", "getPropertyDescriptors" -> List.of();
                            case "equals" -> proxy == arguments[0];
                            default -> method.invoke(service, arguments);
                        };
                    } catch (InvocationTargetException thrown) {
                        throw thrown.getCause();
                    }
                });
    }

    private static void addService(TestRunner runner, ControllerService service) {
        try {
            runner.addControllerService(SERVICE_ID, service);
        } catch (InitializationException failure) {
            throw new IllegalStateException(failure);
        }
    }
}
