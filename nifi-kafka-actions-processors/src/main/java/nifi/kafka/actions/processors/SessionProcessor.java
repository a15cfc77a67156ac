package nifi.kafka.actions.processors;

import java.io.IOException;
import java.io.InputStream;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import nifi.kafka.actions.common.Attributes;
import nifi.kafka.actions.common.BadInput;
import nifi.kafka.actions.common.Inputs;
import nifi.kafka.actions.common.ReportName;
import nifi.kafka.actions.common.SessionException;
import nifi.kafka.actions.deadletter.Period;
import nifi.kafka.actions.kafka.Topics;
import nifi.kafka.actions.service.KafkaSession;
import nifi.kafka.actions.service.KafkaSessionService;
import nifi.kafka.actions.service.settings.Descriptors;
import org.apache.nifi.annotation.lifecycle.OnScheduled;
import org.apache.nifi.annotation.lifecycle.OnUnscheduled;
import org.apache.nifi.components.ConfigVerificationResult;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.context.PropertyContext;
import org.apache.nifi.controller.NodeTypeProvider;
import org.apache.nifi.expression.ExpressionLanguageScope;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.flowfile.attributes.CoreAttributes;
import org.apache.nifi.logging.ComponentLog;
import org.apache.nifi.processor.AbstractSessionFactoryProcessor;
import org.apache.nifi.processor.ProcessContext;
import org.apache.nifi.processor.ProcessSession;
import org.apache.nifi.processor.ProcessSessionFactory;
import org.apache.nifi.processor.Relationship;
import org.apache.nifi.processor.VerifiableProcessor;
import org.apache.nifi.processor.exception.ProcessException;
import org.apache.nifi.scheduling.ExecutionNode;
import org.jspecify.annotations.Nullable;

/** What all these processors share: the service, the threads that they run on, and the way that they report failures. */
public abstract class SessionProcessor extends AbstractSessionFactoryProcessor implements VerifiableProcessor {
    static final PropertyDescriptor KAFKA_SESSION = Descriptors.required(
                    "Kafka Session",
                    "The service that owns the consumer. All processors of one flow must use the same one.")
            .identifiesControllerService(KafkaSessionService.class)
            .build();

    /** The most content that is sent to Kafka as one event. */
    static final int MAX_CONTENT_BYTES = 64 << 20;

    private static final long BACK_OFF_MILLIS = 200;

    /** NiFi shows no more than this many bulletins of one component. */
    private static final int MAX_BULLETINS = 5;

    /** For the processors that read dead letters. */
    static final PropertyDescriptor DEAD_LETTER_TOPICS = perFlowFile("Dead Letter Topic", Inputs::topics)
            .description(
                    "Where the flow parks events; several names are separated by commas. If unset, Topic with -dlt added.")
            .build();

    private final Function<Verifications, List<ConfigVerificationResult>> checks;
    private final List<PropertyDescriptor> properties;
    private final Set<Relationship> relationships;

    /** Null while runs are on NiFi's own thread, as under the Stateless engine. */
    private volatile @Nullable Workers workers;

    private boolean isStarted;

    SessionProcessor(
            Function<Verifications, List<ConfigVerificationResult>> checks,
            List<PropertyDescriptor> properties,
            Relationship... relationships) {
        this.checks = checks;
        this.properties = properties;
        this.relationships = Set.of(relationships);
    }

    @Override
    protected List<PropertyDescriptor> getSupportedPropertyDescriptors() {
        return properties;
    }

    @Override
    public Set<Relationship> getRelationships() {
        return relationships;
    }

    @Override
    public List<ConfigVerificationResult> verify(
            ProcessContext context, ComponentLog log, Map<String, String> attributes) {
        return checks.apply(new Verifications(getIdentifier(), context, attributes));
    }

    @OnScheduled
    public final synchronized void allowRuns() {
        workers = null;
        isStarted = true;
    }

    /** Uses OnUnscheduled, because Terminate skips OnStopped. */
    @OnUnscheduled
    public void stop() {
        synchronized (this) {
            isStarted = false;
        }
        Optional.ofNullable(workers).ifPresent(Workers::stop);
    }

    @Override
    public final void onTrigger(ProcessContext context, ProcessSessionFactory sessions) {
        if (Workers.canUse(sessions)) {
            handOver(context, sessions);
            return;
        }
        ProcessSession session = sessions.createSession();
        try {
            run(context, session);
            session.commitAsync();
        } catch (RuntimeException | Error failure) {
            session.rollback(true);
            throw failure;
        }
    }

    private synchronized void handOver(ProcessContext context, ProcessSessionFactory sessions) {
        if (isStarted) {
            Workers own = Objects.requireNonNullElseGet(
                    workers,
                    () -> new Workers(
                            this::run, mayRunHere(context), getRelationships().size(), getLogger()));
            workers = own;
            own.trigger(context, sessions);
        }
    }

    /** False on the other nodes, for a processor that is scheduled on the primary node. */
    BooleanSupplier mayRunHere(ProcessContext context) {
        boolean primaryOnly = context.getExecutionNode() == ExecutionNode.PRIMARY;
        NodeTypeProvider node = getNodeTypeProvider();
        return () -> !primaryOnly || !node.isConfiguredForClustering() || node.isPrimary();
    }

    /** One run. Its session is committed afterwards, or rolled back if it throws. */
    abstract void run(ProcessContext context, ProcessSession session);

    /** Whether a run that waits should go on. */
    boolean isWanted() {
        Workers own = workers;
        return own == null ? isScheduled() : own.isWanted();
    }

    /** Whether the user has chosen Run Once. It takes two seconds to tell that they have not. */
    boolean isRunOnce() {
        Workers own = workers;
        return own != null && own.isRunOnce();
    }

    boolean isOnOwnThread() {
        return workers != null;
    }

    /** For a run that cannot do its work yet. */
    void backOff(ProcessContext context) {
        if (isOnOwnThread()) {
            Workers.pause(BACK_OFF_MILLIS);
        } else {
            context.yield();
        }
    }

    /** Makes the FlowFile's attributes those of a report. */
    static FlowFile asReport(ProcessSession session, FlowFile flowFile, String kind, String group, String topic) {
        String name = ReportName.of(kind, group, topic, Instant.now());
        return session.putAllAttributes(
                flowFile,
                Map.of(CoreAttributes.FILENAME.key(), name, CoreAttributes.MIME_TYPE.key(), "application/json"));
    }

    static Relationship relationship(String name, String description) {
        return new Relationship.Builder().name(name).description(description).build();
    }

    static KafkaSessionService service(PropertyContext context) {
        return context.getProperty(KAFKA_SESSION).asControllerService(KafkaSessionService.class);
    }

    static KafkaSession kafka(PropertyContext context) {
        return service(context).session();
    }

    /** Runs for the incoming FlowFile or, with no incoming connection, for a new one. Bad input sends it to failure. */
    void runFor(ProcessContext context, ProcessSession session, Relationship failure, Consumer<FlowFile> work) {
        FlowFile incoming = session.get();
        if (incoming == null && context.hasNonLoopConnection()) {
            return;
        }
        FlowFile flowFile = incoming == null ? session.create() : incoming;
        try {
            work.accept(flowFile);
        } catch (BadInput | SessionException refused) {
            String reason = String.valueOf(refused.getMessage());
            reportFailures(List.of(reason));
            session.transfer(withError(session, flowFile, reason), failure);
        }
    }

    static @Nullable String evaluate(PropertyContext context, PropertyDescriptor property, FlowFile flowFile) {
        return Inputs.evaluate(property, () -> context.getProperty(property).evaluateAttributeExpressions(flowFile));
    }

    /** The property's value for a FlowFile, as one of the methods of {@link Inputs} reads it. */
    static <T> T input(
            PropertyContext context,
            PropertyDescriptor property,
            FlowFile flowFile,
            BiFunction<String, @Nullable String, T> reader) {
        return reader.apply(property.getName(), evaluate(context, property, flowFile));
    }

    /** Nothing if the property is unset. An expression that comes out empty is refused, so that it cannot widen a choice. */
    static <T> Optional<T> inputIfSet(
            PropertyContext context,
            PropertyDescriptor property,
            FlowFile flowFile,
            BiFunction<String, @Nullable String, T> reader) {
        return context.getProperty(property).isSet()
                ? Optional.of(input(context, property, flowFile, reader))
                : Optional.empty();
    }

    static Period period(
            PropertyContext context, PropertyDescriptor from, PropertyDescriptor until, FlowFile flowFile) {
        return Period.of(
                from.getName(), inputIfSet(context, from, flowFile, Inputs::timestamp),
                until.getName(), inputIfSet(context, until, flowFile, Inputs::timestamp));
    }

    /** The topics that Dead Letter Topic names, or else the default dead-letter topic of the source. */
    static Set<String> deadLetterTopics(PropertyContext context, FlowFile flowFile, String source) {
        return apartFrom(
                source,
                inputIfSet(context, DEAD_LETTER_TOPICS, flowFile, Inputs::topics)
                        .orElse(Set.of(Topics.defaultDeadLetterTopic(source))));
    }

    /** Refuses the source as its own dead-letter topic. */
    static Set<String> apartFrom(String source, Set<String> topics) {
        if (topics.contains(source)) {
            throw new BadInput("Dead Letter Topic names " + source
                    + ", the source topic. Name the one where its events are parked.");
        }
        return topics;
    }

    /** A property that may depend on the FlowFile, checked by one of the methods of {@link Inputs}. */
    static PropertyDescriptor.Builder perFlowFile(String name, BiConsumer<String, String> reader) {
        return new PropertyDescriptor.Builder()
                .name(name)
                .expressionLanguageSupported(ExpressionLanguageScope.FLOWFILE_ATTRIBUTES)
                .addValidator(Inputs.validator(reader));
    }

    /** Readies a FlowFile for failure. The penalty keeps a loop back to the processor from spinning. */
    static FlowFile withError(ProcessSession session, FlowFile flowFile, String reason) {
        return session.penalize(session.putAttribute(flowFile, Attributes.ERROR, reason));
    }

    static byte[] content(ProcessSession session, FlowFile flowFile) {
        if (flowFile.getSize() > MAX_CONTENT_BYTES) {
            throw new SessionException("The FlowFile's content is over 64 MB.");
        }
        try (InputStream content = session.read(flowFile)) {
            return content.readNBytes(Math.toIntExact(flowFile.getSize()));
        } catch (IOException failure) {
            throw new ProcessException("Cannot read the FlowFile's content", failure);
        }
    }

    static void count(ProcessSession session, String counter, long more) {
        if (more > 0) {
            session.adjustCounter(counter, more, false);
        }
    }

    /** Raises one bulletin for each distinct reason, with the number of FlowFiles that it concerns. */
    void reportFailures(List<String> reasons) {
        for (String reason : reasons.stream().distinct().limit(MAX_BULLETINS).toList()) {
            int count = Collections.frequency(reasons, reason);
            getLogger().error("{} of {} FlowFiles routed to failure: {}", count, reasons.size(), reason);
        }
    }
}
