package nifi.kafka.actions.processors;

import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import nifi.kafka.actions.common.Attributes;
import nifi.kafka.actions.common.BadInput;
import nifi.kafka.actions.common.Inputs;
import nifi.kafka.actions.common.SessionException;
import nifi.kafka.actions.consumer.Outcome;
import nifi.kafka.actions.consumer.Request;
import nifi.kafka.actions.deadletter.DeadLetterRequest;
import nifi.kafka.actions.deadletter.DeadLetterResult;
import nifi.kafka.actions.kafka.Topics;
import nifi.kafka.actions.ledger.EventId;
import nifi.kafka.actions.ledger.Receipt;
import nifi.kafka.actions.lineage.Fate;
import nifi.kafka.actions.lineage.provenance.LineageTracker;
import nifi.kafka.actions.processors.support.Ancestry;
import nifi.kafka.actions.processors.support.FailureReason;
import nifi.kafka.actions.processors.support.Receipts;
import nifi.kafka.actions.processors.support.RequestBatch;
import nifi.kafka.actions.service.KafkaSessionService;
import nifi.kafka.actions.service.settings.Descriptors;
import org.apache.nifi.annotation.behavior.InputRequirement;
import org.apache.nifi.annotation.behavior.ReadsAttribute;
import org.apache.nifi.annotation.behavior.WritesAttribute;
import org.apache.nifi.annotation.behavior.WritesAttributes;
import org.apache.nifi.annotation.documentation.CapabilityDescription;
import org.apache.nifi.annotation.documentation.SeeAlso;
import org.apache.nifi.annotation.documentation.Tags;
import org.apache.nifi.annotation.documentation.UseCase;
import org.apache.nifi.annotation.lifecycle.OnScheduled;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.expression.ExpressionLanguageScope;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.migration.PropertyConfiguration;
import org.apache.nifi.processor.ProcessContext;
import org.apache.nifi.processor.ProcessSession;
import org.apache.nifi.processor.Relationship;
import org.apache.nifi.processor.util.StandardValidators;

/** The end of a path that can never succeed. */
@Tags({"kafka", "dead letter", "dlq", "dlt", "poison", "park"})
@CapabilityDescription(
        "Parks the original Kafka event of a FlowFile in a dead-letter topic, byte for byte and with a"
                + " reason, and marks it as done once all replicas have it. ManageDeadLetters lists, replays and discards the letters.")
@InputRequirement(InputRequirement.Requirement.INPUT_REQUIRED)
@SeeAlso({ConsumeEvents.class, RetryEvents.class, CommitOffsets.class, ManageDeadLetters.class})
@ReadsAttribute(
        attribute = Attributes.RECEIPT_PREFIX + "*",
        description = "The receipt that ConsumeEvents wrote. It names the original.")
@WritesAttributes({
    @WritesAttribute(
            attribute = Attributes.DEAD_LETTER_ID,
            description = "Where the dead letter is: topic:partition:offset."),
    @WritesAttribute(
            attribute = Attributes.DEAD_LETTER_SUBSTITUTE,
            description = "true if Kafka no longer had the original, and the FlowFile's content was parked."),
    @WritesAttribute(
            attribute = Attributes.COMMITTED,
            description =
                    "On success: whether the broker has also recorded the event as done. If not, kafka.commit.reason says why."),
    @WritesAttribute(attribute = Attributes.ERROR, description = "On failure: the reason.")
})
@UseCase(
        description = "Park only the invalid events of a batch",
        keywords = {"validate", "invalid", "batch"},
        configuration =
                "Connect ValidateRecord's invalid here, and auto-terminate isolated. The batch comes again in halves, and only the invalid events are parked.")
public class DeadLetterEvents extends SessionProcessor {
    static final PropertyDescriptor DEAD_LETTER_TOPIC = perFlowFile("Dead Letter Topic", Inputs::topic)
            .description(
                    "Where to park. If unset, the event's own topic with -dlt added. A missing topic is created with unlimited retention; a compacted one is refused. A replayed letter goes back to the topic that it came from.")
            .build();

    static final PropertyDescriptor REASON = Descriptors.optional(
                    "Reason",
                    "Why the event is parked. If unset, what the failing processor wrote, such as an HTTP status or a *.error attribute. The first 2,000 characters go into the header kafka_dlt-exception-message.")
            .expressionLanguageSupported(ExpressionLanguageScope.FLOWFILE_ATTRIBUTES)
            .addValidator(StandardValidators.NON_BLANK_VALIDATOR)
            .build();

    static final Relationship SUCCESS = relationship("success", "The event is in the dead-letter topic.");
    static final Relationship ISOLATED = relationship(
            "isolated",
            "The FlowFile stood for several events. None was parked: they come again in halves, or out of a merge alone, until only the bad ones return here. Or another FlowFile has sent for its event again. Auto-terminate it.");
    static final Relationship FAILURE = relationship(
            "failure",
            "The event was not parked, or Kafka has not recorded that; kafka.error says why. An open event returns by itself. Some FlowFiles are refused every time, so do not loop this back without a limit.");

    /** The default of Reason in 0.1.0. Flows of that release store it as if it had been typed, so it is removed on upgrade. */
    private static final String OLD_DEFAULT_REASON =
            "${kafka.parse.error:replaceNull('The flow could not process this event')}";

    private static final int MAX_FLOWFILES = 1_000;

    private final Set<String> warned = ConcurrentHashMap.newKeySet();

    public DeadLetterEvents() {
        super(
                Verifications::ofDeadLetterEvents,
                List.of(KAFKA_SESSION, DEAD_LETTER_TOPIC, REASON),
                SUCCESS,
                ISOLATED,
                FAILURE);
    }

    @Override
    public void migrateProperties(PropertyConfiguration config) {
        if (config.getRawPropertyValue(REASON)
                .filter(OLD_DEFAULT_REASON::equals)
                .isPresent()) {
            config.removeProperty(REASON.getName());
        }
    }

    /** Lets the status page find the letters of earlier runs. The topic of an expression is noted when it is first used. */
    @OnScheduled
    public void start(ProcessContext context) {
        String topic = context.getProperties().get(DEAD_LETTER_TOPIC);
        if (topic != null && !topic.contains("${")) {
            kafka(context).letters().deadLetters().noteTopic(topic.strip());
        }
    }

    @Override
    void run(ProcessContext context, ProcessSession session) {
        KafkaSessionService service = service(context);
        RequestBatch answers = new RequestBatch();
        RequestBatch permits = new RequestBatch();
        Map<FlowFile, DeadLetterRequest> letters = new LinkedHashMap<>();
        List<FlowFile> flowFiles = session.get(MAX_FLOWFILES);
        List<Supplier<Ancestry>> ancestries =
                Ancestry.of(flowFiles, service.session(), this::isWanted).orElse(null);
        if (ancestries == null) {
            session.rollback();
            backOff(context);
            return;
        }
        IdentityHashMap<List<Receipt>, List<Request.Isolate>> isolations = new IdentityHashMap<>();
        for (int i = 0; i < flowFiles.size(); i++) {
            FlowFile flowFile = flowFiles.get(i);
            try {
                Ancestry whole = ancestries.get(i).get();
                Ancestry ancestry = whole.exhaustedOf(flowFile).orElse(whole);
                List<Receipt> receipts = ancestry.receipts();
                boolean several = ancestry.merged() || receipts.getFirst().events() > 1;
                if (several ? ancestry.isDealtWith() : ancestry.fate() == Fate.RETRIED) {
                    Receipts.spend(session, flowFile, ISOLATED);
                } else if (several) {
                    answers.ask(flowFile, isolations.computeIfAbsent(receipts, all -> isolate(ancestry)));
                } else if (ancestry.fate() == Fate.PARKED) {
                    // Another FlowFile of the event has been parked.
                    FlowFile parked = Receipts.markParked(session, flowFile, receipts.getFirst());
                    session.getProvenanceReporter().route(parked, SUCCESS);
                    answers.ask(parked, List.of(new Request.Parked(receipts.getFirst(), false)));
                } else {
                    Receipt receipt = Receipts.requireUnspent(receipts).getFirst();
                    if (receipt.state() == Receipt.State.PARKED) {
                        answers.ask(flowFile, List.of(new Request.Parked(receipt, false)));
                    } else {
                        letters.put(flowFile, letter(context, session, flowFile, receipt));
                        // An event that is done on reading never comes again, so it is parked wherever its FlowFile is.
                        if (!receipt.source().doneOnRead()) {
                            permits.ask(
                                    flowFile,
                                    List.of(new Request.MayPark(
                                            receipt,
                                            Boolean.parseBoolean(flowFile.getAttribute(Attributes.COMMITTED)))));
                        }
                    }
                }
            } catch (BadInput bad) {
                answers.refuse(flowFile, bad.reason());
            }
        }
        List<RequestBatch.Answer> refusals = permits.submit(service.session(), this::isWanted).stream()
                .filter(permit -> permit.outcome().status() != Outcome.Status.DONE)
                // Two FlowFiles of one event share its letter.
                .filter(permit -> permit.outcome().code() != Outcome.Code.DONE_ALREADY
                        || !service.session().hasParked(Objects.requireNonNull(letters.get(permit.flowFile()))))
                .toList();
        refusals.forEach(refusal -> letters.remove(refusal.flowFile()));
        route(session, refusals);
        park(service, session, letters, answers);
        route(session, answers.submit(service.session(), this::isWanted));
    }

    /** Writes the letters, and asks for the events of those that were written to be finished. */
    private void park(
            KafkaSessionService service,
            ProcessSession session,
            Map<FlowFile, DeadLetterRequest> letters,
            RequestBatch answers) {
        Iterator<DeadLetterResult> parkings =
                service.session().park(List.copyOf(letters.values())).iterator();
        letters.forEach((flowFile, letter) -> {
            switch (parkings.next()) {
                case DeadLetterResult.Failed failed -> answers.refuse(flowFile, failed.reason());
                case DeadLetterResult.Written written -> {
                    // Should the group be rebalancing, the FlowFile comes here again, and must not be parked twice.
                    FlowFile parked = session.putAllAttributes(
                            Receipts.markParked(session, flowFile, letter.receipt()),
                            Map.of(
                                    Attributes.DEAD_LETTER_ID, written.id(),
                                    Attributes.DEAD_LETTER_SUBSTITUTE, Boolean.toString(written.substitute())));
                    session.getProvenanceReporter().send(parked, service.transitUri(written.topic()));
                    if (flowFile.getAttribute(Attributes.EXHAUSTED) == null) {
                        // This marks all the FlowFile's deliveries as parked, so it is skipped if only one event of a
                        // merge was.
                        LineageTracker.SHARED.parked(Ancestry.idOf(flowFile));
                    }
                    count(session, "Events Parked", written.isNew() ? 1 : 0);
                    written.warnings().stream()
                            .filter(warned::add)
                            .forEach(text -> getLogger().warn("{}", text));
                    answers.ask(parked, List.of(new Request.Parked(letter.receipt(), written.isNew())));
                }
            }
        });
    }

    private void route(ProcessSession session, List<RequestBatch.Answer> answers) {
        List<String> failures = new ArrayList<>();
        for (RequestBatch.Answer answer : answers) {
            Outcome outcome = answer.outcome();
            if (outcome.status() == Outcome.Status.UNDECIDED) {
                session.transfer(answer.flowFile());
            } else if (isParked(answer)) {
                session.transfer(RequestBatch.stamp(session, answer.flowFile(), outcome), SUCCESS);
            } else if (outcome.status() == Outcome.Status.FAILED) {
                failures.add(outcome.reason());
                session.transfer(withError(session, answer.flowFile(), outcome.reason()), FAILURE);
            } else {
                Receipts.spend(session, answer.flowFile(), ISOLATED);
            }
        }
        reportFailures(failures);
    }

    /** A letter whose event could not be finished is no success, unless the event was done on reading. */
    private static boolean isParked(RequestBatch.Answer answer) {
        return answer.requests().stream()
                .anyMatch(request -> request instanceof Request.Parked parked
                        && (answer.outcome().status() != Outcome.Status.FAILED
                                || parked.receipt().source().doneOnRead()));
    }

    private static List<Request.Isolate> isolate(Ancestry ancestry) {
        if (ancestry.merged()
                && ancestry.receipts().stream()
                        .anyMatch(receipt -> receipt.attempt().isolated())) {
            String merger = LineageTracker.SHARED.nameOf(ancestry.merger());
            throw new BadInput(
                    "Events that came again to find the bad one were merged once more"
                            + (merger.isEmpty() ? "" : ", by " + merger)
                            + ", so it cannot be told from the rest. Route FlowFiles with kafka.isolated=true around the merge. The events stay open.");
        }
        return ancestry.receipts().stream()
                .map(receipt -> new Request.Isolate(receipt))
                .toList();
    }

    private static DeadLetterRequest letter(
            ProcessContext context, ProcessSession session, FlowFile flowFile, Receipt receipt) {
        String source = receipt.source().topic();
        String topic = Topics.isReplay(source)
                ? ""
                : context.getProperty(DEAD_LETTER_TOPIC).isSet()
                        ? input(context, DEAD_LETTER_TOPIC, flowFile, Inputs::topic)
                        : Inputs.topic(DEAD_LETTER_TOPIC.getName(), Topics.defaultDeadLetterTopic(source));
        EventId eventId = Optional.ofNullable(flowFile.getAttribute(Attributes.EVENT_ID))
                .flatMap(EventId::parse)
                .orElseGet(receipt::lastEventId);
        return new DeadLetterRequest(
                receipt,
                topic,
                Objects.requireNonNullElseGet(
                        evaluate(context, REASON, flowFile), () -> FailureReason.of(flowFile.getAttributes())),
                eventId,
                () -> substitute(session, flowFile));
    }

    private static byte[] substitute(ProcessSession session, FlowFile flowFile) {
        if (flowFile.getSize() > MAX_CONTENT_BYTES) {
            throw new SessionException("Kafka no longer has the original, and the FlowFile's content is over 64 MB.");
        }
        return content(session, flowFile);
    }
}
