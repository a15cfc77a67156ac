package nifi.kafka.actions.service;

import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import nifi.kafka.actions.session.Bulletins;
import nifi.kafka.actions.session.Clients;
import nifi.kafka.actions.session.GroupStatus;
import nifi.kafka.actions.session.KafkaSession;
import nifi.kafka.actions.session.Letter;
import nifi.kafka.actions.session.NarClassLoader;
import nifi.kafka.actions.session.Outcome;
import nifi.kafka.actions.session.Parking;
import nifi.kafka.actions.session.PartitionStatus;
import nifi.kafka.actions.session.Request;
import nifi.kafka.actions.session.ResetTarget;
import nifi.kafka.actions.session.SessionException;
import nifi.kafka.actions.session.Subscription;
import nifi.kafka.actions.session.Timing;
import org.apache.nifi.annotation.behavior.DynamicProperty;
import org.apache.nifi.annotation.behavior.Stateful;
import org.apache.nifi.annotation.behavior.SupportsSensitiveDynamicProperties;
import org.apache.nifi.annotation.documentation.CapabilityDescription;
import org.apache.nifi.annotation.documentation.Tags;
import org.apache.nifi.annotation.lifecycle.OnDisabled;
import org.apache.nifi.annotation.lifecycle.OnEnabled;
import org.apache.nifi.annotation.lifecycle.OnShutdown;
import org.apache.nifi.components.ConfigVerificationResult;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.ValidationContext;
import org.apache.nifi.components.ValidationResult;
import org.apache.nifi.components.state.Scope;
import org.apache.nifi.controller.AbstractControllerService;
import org.apache.nifi.controller.ConfigurationContext;
import org.apache.nifi.controller.VerifiableControllerService;
import org.apache.nifi.expression.ExpressionLanguageScope;
import org.apache.nifi.logging.ComponentLog;
import org.apache.nifi.processor.exception.ProcessException;
import org.apache.nifi.processor.util.StandardValidators;
import org.jspecify.annotations.Nullable;

/** The {@link KafkaSessionService} for the canvas. Enabling it is "connect", and disabling it "disconnect". */
@Tags({"kafka", "consume", "commit", "offset", "at-least-once", "connection", "session"})
@CapabilityDescription("Connects to Kafka, and keeps a ledger of which consumed events are done. ConsumeEvents and the"
        + " processors that finish its events must share one of these. It serves any number of groups and processors.")
@SupportsSensitiveDynamicProperties
@DynamicProperty(
        name = "A Kafka client setting, such as group.protocol",
        value = "Its value",
        description =
                "Given to every Kafka client that knows the setting. Misspelt settings, and those that could lose events, are refused.",
        expressionLanguageScope = ExpressionLanguageScope.ENVIRONMENT)
@Stateful(
        scopes = {Scope.LOCAL, Scope.CLUSTER},
        description = "Local: a random tag by which this node knows its own FlowFiles after a restart. Cluster: where"
                + " each group began under Latest, and its recent tallies for ReconcileEvents. Offsets are kept in"
                + " Kafka, so clearing the state does not move them.")
public class StandardKafkaSessionService extends AbstractControllerService
        implements KafkaSessionService, VerifiableControllerService {
    public static final PropertyDescriptor BOOTSTRAP_SERVERS = new PropertyDescriptor.Builder()
            .name("Bootstrap Servers")
            .description("The brokers to ask first, as host:port, separated by commas, semicolons or spaces.")
            .required(true)
            .expressionLanguageSupported(ExpressionLanguageScope.ENVIRONMENT)
            .addValidator(ClientSettings::validateServers)
            .build();

    public static final PropertyDescriptor COMMIT_TIMEOUT = new PropertyDescriptor.Builder()
            .name("Commit Timeout")
            .description(
                    "How long a FlowFile waits for Kafka to confirm its commit or dead letter before it goes to failure.")
            .required(true)
            .defaultValue("30 sec")
            .addValidator(StandardValidators.createTimePeriodValidator(100, TimeUnit.MILLISECONDS, 1, TimeUnit.HOURS))
            .build();

    public static final PropertyDescriptor HANDOVER_WAIT = new PropertyDescriptor.Builder()
            .name("Handover Wait")
            .description(
                    "How long to wait for FlowFiles that are still in the flow when their partition moves to another"
                            + " consumer, or when ConsumeEvents starts again. Events that take longer are delivered twice.")
            .required(true)
            .defaultValue("10 sec")
            .addValidator(StandardValidators.createTimePeriodValidator(0, TimeUnit.MILLISECONDS, 1, TimeUnit.HOURS))
            .build();

    private static final List<PropertyDescriptor> PROPERTIES = Stream.of(
                    List.of(BOOTSTRAP_SERVERS), SecurityProperties.ALL, List.of(COMMIT_TIMEOUT, HANDOVER_WAIT))
            .flatMap(List::stream)
            .toList();

    private record Connection(KafkaSession session, Endpoint endpoint) {}

    private volatile @Nullable Connection connection;

    @Override
    protected List<PropertyDescriptor> getSupportedPropertyDescriptors() {
        return PROPERTIES;
    }

    @Override
    protected PropertyDescriptor getSupportedDynamicPropertyDescriptor(String name) {
        return ClientSettings.descriptor(name);
    }

    @Override
    protected Collection<ValidationResult> customValidate(ValidationContext context) {
        return Stream.of(ClientSettings.validateTogether(context), SecurityProperties.validateNothingIsIgnored(context))
                .flatMap(List::stream)
                .toList();
    }

    @Override
    public List<ConfigVerificationResult> verify(
            ConfigurationContext context, ComponentLog log, Map<String, String> attributes) {
        return NarClassLoader.call(() -> Verification.run(Endpoint.read(context), List.of(), group -> false));
    }

    @Override
    public List<ConfigVerificationResult> check(List<Needs> needs) {
        Connection current = connection();
        return NarClassLoader.call(() ->
                Verification.run(current.endpoint(), needs, current.session().offsetReports()::hasMemberHere));
    }

    @OnEnabled
    public void connect(ConfigurationContext context) throws IOException {
        Endpoint endpoint = NarClassLoader.call(() -> Endpoint.read(context));
        List<String> unknown = ClientSettings.unknownNames(context);
        if (!unknown.isEmpty()) {
            getLogger()
                    .warn(
                            "Kafka's clients do not know the settings {}. They have no effect, unless a plug-in reads them.",
                            unknown);
        }
        Timing timing = new Timing(
                endpoint.timeout(), context.getProperty(HANDOVER_WAIT).asDuration());
        ServiceState state = new ServiceState(getStateManager());
        connection = new Connection(
                new KafkaSession(new Clients(endpoint.settings(), endpoint.timeout()), timing, state, state.node()),
                endpoint);
    }

    /** NiFi shuts down without disabling, while processors still run. They keep the closed session, which makes them wait. */
    @OnDisabled
    @OnShutdown
    public void disconnect() {
        Connection current = connection;
        if (current != null) {
            try {
                current.session().close();
            } catch (SessionException stateIsGone) {
                getLogger().info("The last tallies were not saved. No event is affected.", stateIsGone);
            }
        }
    }

    @Override
    public EventSource open(String processorId, Subscription subscription, ComponentLog log, BooleanSupplier mayJoin) {
        return new EventSource(connection().session().open(processorId, subscription, new LogBulletins(log), mayJoin));
    }

    @Override
    public List<Outcome> submit(List<Request> requests, BooleanSupplier keepWaiting) {
        try {
            return connection().session().submit(requests, keepWaiting);
        } catch (InterruptedException terminated) {
            Thread.currentThread().interrupt();
            throw new ProcessException("Interrupted while waiting for Kafka", terminated);
        }
    }

    @Override
    public List<Parking> park(List<Letter> letters) {
        return connection().session().park(letters);
    }

    @Override
    public GroupStatus groupStatus(String group, String topic) {
        return connection().session().offsetReports().groupStatus(group, topic);
    }

    @Override
    public List<PartitionStatus> readOffsets(String group, String topic, OptionalInt partition) {
        return connection().session().offsetReports().read(group, topic, partition);
    }

    @Override
    public Map<Integer, Long> resetOffsets(String group, String topic, OptionalInt partition, ResetTarget target) {
        return connection().session().resetOffsets(group, topic, partition, target);
    }

    @Override
    public Auditor auditor() {
        KafkaSession session = connection().session();
        return new Auditor(session.cluster(), session.history());
    }

    @Override
    public String transitUri(String topic) {
        return "kafka://" + connection().endpoint().servers() + "/" + topic;
    }

    private Connection connection() {
        return Objects.requireNonNull(connection, "The Kafka Session is not enabled");
    }

    /** A message goes in as an argument, so that braces in a user's text stay text. */
    private record LogBulletins(ComponentLog log) implements Bulletins {
        @Override
        public void warn(String message) {
            log.warn("{}", message);
        }

        @Override
        public void error(String message) {
            log.error("{}", message);
        }
    }
}
