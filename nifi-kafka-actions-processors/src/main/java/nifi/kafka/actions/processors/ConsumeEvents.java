package nifi.kafka.actions.processors;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;
import nifi.kafka.actions.common.Attributes;
import nifi.kafka.actions.common.Bulletins;
import nifi.kafka.actions.console.Console;
import nifi.kafka.actions.consumer.DeliveryBatch;
import nifi.kafka.actions.consumer.DeliveryPayload;
import nifi.kafka.actions.consumer.routing.ConsumerRun;
import nifi.kafka.actions.flow.FlowWatch;
import nifi.kafka.actions.kafka.Event;
import nifi.kafka.actions.ledger.Receipt;
import nifi.kafka.actions.lineage.provenance.LineageTracker;
import nifi.kafka.actions.monitor.StatusReader;
import nifi.kafka.actions.processors.output.EventAttributes;
import nifi.kafka.actions.processors.output.Format;
import nifi.kafka.actions.processors.output.OutputProperties;
import nifi.kafka.actions.processors.support.Ancestry;
import nifi.kafka.actions.processors.support.KeyAndHeaders;
import nifi.kafka.actions.processors.support.Receipts;
import nifi.kafka.actions.service.KafkaSession;
import org.apache.nifi.annotation.behavior.InputRequirement;
import org.apache.nifi.annotation.behavior.WritesAttribute;
import org.apache.nifi.annotation.behavior.WritesAttributes;
import org.apache.nifi.annotation.documentation.CapabilityDescription;
import org.apache.nifi.annotation.documentation.MultiProcessorUseCase;
import org.apache.nifi.annotation.documentation.ProcessorConfiguration;
import org.apache.nifi.annotation.documentation.SeeAlso;
import org.apache.nifi.annotation.documentation.Tags;
import org.apache.nifi.annotation.lifecycle.OnRemoved;
import org.apache.nifi.annotation.lifecycle.OnScheduled;
import org.apache.nifi.annotation.lifecycle.OnShutdown;
import org.apache.nifi.annotation.lifecycle.OnUnscheduled;
import org.apache.nifi.annotation.notification.OnPrimaryNodeStateChange;
import org.apache.nifi.annotation.notification.PrimaryNodeState;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.ValidationContext;
import org.apache.nifi.components.ValidationResult;
import org.apache.nifi.controller.NodeTypeProvider;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.processor.ProcessContext;
import org.apache.nifi.processor.ProcessSession;
import org.apache.nifi.processor.Relationship;
import org.apache.nifi.processor.exception.ProcessException;
import org.apache.nifi.scheduling.ExecutionNode;
import org.jspecify.annotations.Nullable;

/** The start of a flow: Kafka events become FlowFiles, each with a receipt. */
@Tags({"kafka", "consume", "get", "ingest", "topic", "stream", "at-least-once"})
@CapabilityDescription(
        "Reads events from Kafka, and commits their offsets when the work is done instead of when they are"
                + " received. Every path after it must end in CommitOffsets, RetryEvents or DeadLetterEvents. Whatever does not"
                + " get there comes again, so the sink should be idempotent. Its menu item Advanced opens a page with its status and its dead letters.")
@InputRequirement(InputRequirement.Requirement.INPUT_FORBIDDEN)
@SeeAlso({CommitOffsets.class, RetryEvents.class, DeadLetterEvents.class, ManageOffsets.class})
@WritesAttributes({
    @WritesAttribute(
            attribute = Attributes.RECEIPT_PREFIX + "*",
            description = "Names this delivery for the processor that finishes it. Do not change it."),
    @WritesAttribute(
            attribute = Attributes.EVENT_ID,
            description = "The idempotency key of a single event: the same on every redelivery and replay."),
    @WritesAttribute(attribute = Attributes.GROUP, description = "The consumer group."),
    @WritesAttribute(attribute = Attributes.TOPIC, description = "The topic."),
    @WritesAttribute(attribute = Attributes.PARTITION, description = "The partition."),
    @WritesAttribute(attribute = Attributes.OFFSET, description = "The first event's offset."),
    @WritesAttribute(attribute = Attributes.MAX_OFFSET, description = "The last event's offset."),
    @WritesAttribute(attribute = Attributes.NEXT_OFFSET, description = "The last event's offset plus 1."),
    @WritesAttribute(attribute = Attributes.COUNT, description = "How many events the FlowFile holds."),
    @WritesAttribute(
            attribute = Attributes.TIMESTAMP,
            description = "The first event's timestamp, in epoch milliseconds."),
    @WritesAttribute(
            attribute = Attributes.ATTEMPT,
            description = "1 for the first delivery since the partition came to this processor, then 2, and so on."),
    @WritesAttribute(
            attribute = Attributes.ISOLATED,
            description =
                    "true if the events failed alone, or come again as a piece of a failed batch or merge. Lead them around any merge."),
    @WritesAttribute(
            attribute = Attributes.KEY,
            description = "A single event's key. One that is not plain text is in kafka.key.hex."),
    @WritesAttribute(
            attribute = Attributes.RAW,
            description =
                    "A single event's key and headers, encoded. Only if the flow leads to a PublishEvents, or is not known yet."),
    @WritesAttribute(
            attribute = Attributes.TOMBSTONE_SIZE,
            description = "Beside kafka.event.raw: the size of the empty set of records that stands for a tombstone."),
    @WritesAttribute(
            attribute = Attributes.TOMBSTONE,
            description = "true if the value is null. Absent for an empty value."),
    @WritesAttribute(
            attribute = Attributes.HEADER_PREFIX + "*",
            description =
                    "A single event's headers. Repeats of a name end in .2, .3 and so on; values that are not text are in kafka.header-hex.* instead."),
    @WritesAttribute(
            attribute = Attributes.CONTAINS_DEMARCATOR,
            description = "true if the FlowFile is one event that must not be split at the demarcator."),
    @WritesAttribute(attribute = Attributes.PARSE_ERROR, description = "On parse failure: what kind of error it was."),
    @WritesAttribute(
            attribute = "kafka.original.*",
            description =
                    "For a dead letter: the topic, partition, offset and consumer.group that it was parked from, and the timestamp of the first original."),
    @WritesAttribute(attribute = Attributes.DEAD_LETTER_REASON, description = "For a dead letter: why it was parked."),
    @WritesAttribute(attribute = "record.count, mime.type", description = "With JSON Lines, Avro and Records.")
})
@MultiProcessorUseCase(
        description = "Write Kafka events to a database, and lose none if NiFi or its disks fail",
        keywords = {"kafka", "database", "at-least-once", "retry", "dead letter"},
        notes =
                "Give all four processors the same Kafka Session. Let the database step upsert, because events can come twice.",
        configurations = {
            @ProcessorConfiguration(
                    processorClass = ConsumeEvents.class,
                    configuration =
                            "Set Topics and Consumer Group ID. Connect success to the step that writes to the database."),
            @ProcessorConfiguration(
                    processorClass = CommitOffsets.class,
                    configuration = "Connect the database step's success here. Auto-terminate success and pending."),
            @ProcessorConfiguration(
                    processorClass = RetryEvents.class,
                    configuration =
                            "Connect the database step's retry here. Auto-terminate scheduled, and connect exhausted to DeadLetterEvents."),
            @ProcessorConfiguration(
                    processorClass = DeadLetterEvents.class,
                    configuration = "Connect the database step's failure here. Auto-terminate success and isolated.")
        })
public class ConsumeEvents extends SessionProcessor {
    static final Relationship SUCCESS = relationship("success", "The events, each FlowFile with its receipt.");
    static final Relationship PARSE_FAILURE = relationship(
            "parse failure",
            "One event that cannot be parsed, or that the Record Writer cannot write, with its bytes and a receipt of its own. It is still open: connect this to DeadLetterEvents.");

    private static final List<PropertyDescriptor> PROPERTIES = List.of(
            KAFKA_SESSION,
            ConsumeProperties.TOPICS,
            ConsumeProperties.TOPIC_FORMAT,
            ConsumeProperties.GROUP,
            ConsumeProperties.STARTING_POSITION,
            ConsumeProperties.COMMIT_STRATEGY,
            ConsumeProperties.MAX_EVENTS,
            OutputProperties.OUTPUT_FORMAT,
            OutputProperties.DEMARCATOR,
            OutputProperties.RECORD_CONTENT,
            OutputProperties.RECORD_READER,
            OutputProperties.RECORD_WRITER,
            OutputProperties.SCHEMA_CONFLICTS,
            OutputProperties.SCHEMA_REGISTRY,
            OutputProperties.NUMBERS,
            OutputProperties.KEY_FORMAT,
            OutputProperties.KEY_RECORD_READER,
            OutputProperties.EVENT_ID_FIELD,
            ConsumeProperties.MAX_IN_FLIGHT,
            ConsumeProperties.REDELIVERY_TIMEOUT,
            ConsumeProperties.ORDERING,
            ConsumeProperties.DLQ_TRACKING,
            OutputProperties.HEADER_NAME_PATTERN,
            OutputProperties.KEY_ENCODING,
            ConsumeProperties.SHOW_PAYLOADS);

    /** How long one run waits for events. */
    private static final Duration WAIT = Duration.ofMillis(100);

    private static final Duration DORMANT_WAIT = Duration.ofMillis(500);

    /** The Stateless engine waits on NiFi's threads, of which there are ten by default. So only this many wait long. */
    private static final Semaphore LONG_WAITERS = new Semaphore(4);

    private record Run(ConsumerRun source, Format format, EventAttributes attributes, boolean primaryOnly) {}

    private volatile @Nullable Run run;
    private volatile @Nullable String outputFormat;

    /** It follows the property at once, because the page also works while the processor is stopped. */
    private volatile boolean showsPayloads;

    public ConsumeEvents() {
        super(Verifications::ofConsumeEvents, PROPERTIES, SUCCESS);
    }

    @Override
    public Set<Relationship> getRelationships() {
        return OutputProperties.canFail(outputFormat) ? Set.of(SUCCESS, PARSE_FAILURE) : super.getRelationships();
    }

    @Override
    public void onPropertyModified(PropertyDescriptor property, @Nullable String oldValue, @Nullable String newValue) {
        if (property.equals(OutputProperties.OUTPUT_FORMAT)) {
            outputFormat = newValue;
        } else if (property.equals(ConsumeProperties.SHOW_PAYLOADS)) {
            showsPayloads = Boolean.parseBoolean(newValue);
        }
    }

    @Override
    protected Collection<ValidationResult> customValidate(ValidationContext context) {
        return ConsumeProperties.validate(context);
    }

    @OnScheduled
    public void start(ProcessContext context) {
        Optional.ofNullable(run).ifPresent(last -> last.source().discard());
        if (ConsumeProperties.commitsOnRead(context)
                && OutputProperties.writesEnvelopes(context)
                && !context.hasConnection(PARSE_FAILURE)) {
            // Flows from earlier releases have parse failure auto-terminated for envelopes, although their users never
            // chose that.
            throw new ProcessException(
                    "Connect parse failure to DeadLetterEvents. After Each Read would commit an event whose envelope cannot be written.");
        }

        ConsumeProperties.doubt(context).ifPresent(doubt -> getLogger().warn("{}", doubt));
        // A message goes in as an argument, so that braces in a user's text stay text.
        Bulletins bulletins = new Bulletins(
                text -> getLogger().warn("{}", text), text -> getLogger().error("{}", text));

        KafkaSession kafka = kafka(context);
        ConsumerRun source =
                kafka.open(getIdentifier(), ConsumeProperties.read(context), bulletins, mayRunHere(context));
        NodeTypeProvider node = getNodeTypeProvider();
        Supplier<String> host =
                () -> node.isConfiguredForClustering() ? node.getCurrentNode().orElse("") : "";
        Console.open(
                getIdentifier(),
                kafka,
                source.subscription(),
                new StatusReader(getIdentifier(), source, kafka.reports(), host),
                () -> showsPayloads);
        run = new Run(
                source,
                OutputProperties.format(context, getLogger()),
                OutputProperties.attributes(context),
                context.getExecutionNode() == ExecutionNode.PRIMARY);
    }

    @Override
    @OnUnscheduled
    public void stop() {
        super.stop();
        Run current = run;
        if (current != null) {
            current.source().stop();
        }
    }

    @OnRemoved
    public void remove() {
        Optional.ofNullable(run).ifPresent(last -> last.source().discard());
        Console.close(getIdentifier());
        FlowWatch.SHARED.forget(getIdentifier());
    }

    @OnShutdown
    public void shutDown() {
        LineageTracker.SHARED.shutDown();
    }

    @OnPrimaryNodeStateChange
    public void changeRole(PrimaryNodeState state) {
        Run current = run;
        if (current != null && current.primaryOnly() && state == PrimaryNodeState.PRIMARY_NODE_REVOKED) {
            current.source().handOver();
        }
    }

    @Override
    void run(ProcessContext context, ProcessSession session) {
        Run current = Objects.requireNonNull(run);
        DeliveryBatch batch = take(context, current.source());
        if (batch == null) {
            return;
        }
        boolean handedToNiFi = false;
        boolean isFollowed = !batch.payloads().getFirst().source().doneOnRead();
        Runnable ended = isFollowed ? LineageTracker.SHARED.emit() : () -> {};
        Runnable rolledBack = () -> {
            ended.run();
            batch.rolledBack();
        };
        try {
            List<FlowFile> flowFiles = new ArrayList<>();
            List<Receipt> receipts = new ArrayList<>();

            Map<String, String> uris = new HashMap<>();
            var stamp = new Receipt.Stamp(getIdentifier().hashCode(), FlowWatch.SHARED.now());
            boolean mayPublish = FlowWatch.SHARED.mayPublish(getIdentifier());
            for (DeliveryPayload payload : batch.payloads()) {
                String uri = uris.computeIfAbsent(
                        payload.source().topic(), topic -> service(context).transitUri(topic));
                emit(session, current, payload, stamp, uri, mayPublish, flowFiles, receipts);
            }
            count(session, "Events Received", Receipts.events(receipts));
            var again = receipts.stream().filter(receipt -> receipt.attempt().number() > 1);
            count(
                    session,
                    "Events Redelivered",
                    again.mapToLong(Receipt::events).sum());
            batch.emitted(receipts);
            LineageTracker.SHARED.received(getIdentifier(), Ancestry.idsOf(flowFiles), receipts);

            session.commitAsync(
                    () -> {
                        ended.run();
                        batch.committed();
                    },
                    failure -> rolledBack.run());
            handedToNiFi = true;
        } finally {
            if (!handedToNiFi) {
                rolledBack.run();
            }
        }
    }

    private @Nullable DeliveryBatch take(ProcessContext context, ConsumerRun source) {
        boolean isFirst = source.triggered();
        boolean waitsLong = isFirst || source.isDormant();
        boolean needsPermit = waitsLong && !isOnOwnThread();
        if (needsPermit && !LONG_WAITERS.tryAcquire()) {
            context.yield();
            return source.take(Duration.ZERO);
        }
        try {
            return isFirst ? source.takeFirst(WAIT, this::isWanted) : source.take(waitsLong ? DORMANT_WAIT : WAIT);
        } finally {
            LONG_WAITERS.release(needsPermit ? 1 : 0);
        }
    }

    private static void emit(
            ProcessSession session,
            Run run,
            DeliveryPayload delivery,
            Receipt.Stamp stamp,
            String transitUri,
            boolean mayPublish,
            List<FlowFile> flowFiles,
            List<Receipt> receipts) {
        DeliveryPayload payload = delivery.asOriginal();
        List<Event> all = payload.events();
        int from = 0;
        do {
            Format.Written written =
                    run.format().write(session, payload, from == 0 ? all : all.subList(from, all.size()));
            List<Event> events = written.events() == all.size() ? all : all.subList(from, from + written.events());
            Receipt receipt = delivery.receipt(payload.replayed() == null ? events : delivery.events(), stamp);
            Map<String, String> attributes = run.attributes().of(payload, events, receipt);
            attributes.putAll(written.attributes());
            if (mayPublish && events.size() == 1) {
                attributes.put(
                        Attributes.RAW, KeyAndHeaders.of(events.getFirst()).encode());
                if (events.getFirst().value() == null && "0".equals(attributes.get(Attributes.RECORD_COUNT))) {
                    attributes.put(
                            Attributes.TOMBSTONE_SIZE,
                            Long.toString(written.flowFile().getSize()));
                }
            }
            FlowFile flowFile = session.putAllAttributes(written.flowFile(), attributes);
            session.getProvenanceReporter().receive(flowFile, transitUri);
            session.transfer(flowFile, written.isParseFailure() ? PARSE_FAILURE : SUCCESS);
            flowFiles.add(flowFile);
            receipts.add(receipt);

            from += written.events();
        } while (from < all.size() && !payload.firstCutOnly());
    }
}
