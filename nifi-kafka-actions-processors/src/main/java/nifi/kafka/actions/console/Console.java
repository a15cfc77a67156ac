package nifi.kafka.actions.console;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import nifi.kafka.actions.common.BadInput;
import nifi.kafka.actions.common.Inputs;
import nifi.kafka.actions.consumer.Subscription;
import nifi.kafka.actions.deadletter.DeadLetterAdmin;
import nifi.kafka.actions.deadletter.Decision;
import nifi.kafka.actions.deadletter.Letter;
import nifi.kafka.actions.deadletter.LetterId;
import nifi.kafka.actions.kafka.Event;
import nifi.kafka.actions.kafka.GroupPartition;
import nifi.kafka.actions.kafka.Topics;
import nifi.kafka.actions.monitor.ConsumerStatus;
import nifi.kafka.actions.monitor.Headline;
import nifi.kafka.actions.monitor.StatusReader;
import nifi.kafka.actions.service.KafkaSession;
import org.jspecify.annotations.Nullable;

/** All that the status page shows and does for the last run of one ConsumeEvents. Failures are {@link BadInput}s and {@link SessionException}s. */
public final class Console {
    /** NiFi gives a page no component, but the two share this class. */
    private static final Map<String, Console> BY_PROCESSOR = new ConcurrentHashMap<>();

    /** Somebody who may modify the processor. */
    public interface Operator {
        String name();

        /** Writes to NiFi's history, before the action is carried out. */
        void record(String action, String details);
    }

    /** An open event to park, and where. */
    public record Parking(String topic, int partition, String offset, String deadLetterTopic, String reason) {}

    /** How many letters an action has changed, and what is weak about the replay topic. */
    public record Decided(long changed, List<String> warnings) {}

    /** A letter's key and value. Null stands for null. */
    public record Content(@Nullable Excerpt key, @Nullable Excerpt value) {}

    private final KafkaSession kafka;
    private final Subscription subscription;
    private final StatusReader reader;
    private final BooleanSupplier showsPayloads;
    private final LetterSearches letters;
    private final Check check;

    private Console(KafkaSession kafka, Subscription subscription, StatusReader reader, BooleanSupplier showsPayloads) {
        this.kafka = kafka;
        this.subscription = subscription;
        this.reader = reader;
        this.showsPayloads = showsPayloads;
        letters = new LetterSearches(kafka.letters(), subscription);
        check = new Check(kafka, subscription);
    }

    public static void open(
            String processorId,
            KafkaSession kafka,
            Subscription subscription,
            StatusReader reader,
            BooleanSupplier showsPayloads) {
        BY_PROCESSOR.put(processorId, new Console(kafka, subscription, reader, showsPayloads));
    }

    public static void close(String processorId) {
        BY_PROCESSOR.remove(processorId);
    }

    /** Nothing if the processor has not run since NiFi started. */
    public static Optional<Console> of(String processorId) {
        return Optional.ofNullable(BY_PROCESSOR.get(processorId));
    }

    /** If the consumer needs nobody, the headline says what else does. */
    public ConsumerStatus status() {
        ConsumerStatus status = reader.read();
        Optional<LetterList> all = letters.find(LetterQuery.ALL).list();
        return status.headline().isCalm()
                ? status.withHeadline(check.mismatch().orElseGet(() -> withLetters(status.headline(), all)))
                : status;
    }

    public LetterSearches.Result letters(LetterQuery query) {
        return letters.find(query);
    }

    public boolean showsPayloads() {
        return showsPayloads.getAsBoolean();
    }

    /** Only for an operator. Nothing while Show Payloads On Status Page is off. */
    public Optional<Content> content(String letter) {
        if (!showsPayloads()) {
            return Optional.empty();
        }
        Event event = LetterId.parse(letter)
                .filter(letters::hasListed)
                .flatMap(id -> kafka.letters().find(id, subscription.group(), subscription.topics()))
                .orElseThrow(() -> new BadInput("This consumer has no such dead letter."));
        return Optional.of(new Content(Excerpt.of(event.key()), Excerpt.of(event.value())));
    }

    /** Replays or discards letters. */
    public Decided decide(LetterChoice choice, Operator operator) {
        DeadLetterAdmin.Order order = choice.toOrder(operator.name() + ", on the status page");
        operator.record(choice.kind() == Decision.Kind.REPLAY ? "Replay" : "Discard", choice.describe());
        DeadLetterAdmin admin = kafka.letters();
        AtomicLong changed = new AtomicLong();
        List<String> warnings = new ArrayList<>();
        try {
            admin.subjects(subscription.group(), subscription.topics()).stream()
                    .filter(choice::reaches)
                    .forEach(subject -> admin.decide(
                            subject,
                            order,
                            () -> true,
                            warnings::add,
                            (letter, hasChanged) -> changed.addAndGet(hasChanged ? 1 : 0)));
        } finally {
            letters.outdate();
        }
        return new Decided(changed.get(), warnings);
    }

    /** The dead-letter topics to offer for an event of that topic, the likeliest first. */
    public List<String> deadLetterTopics(String topic) {
        return Topics.isReplay(topic)
                ? List.of(Topics.defaultDeadLetterTopic(topic))
                : kafka.letters().topicsFor(topic, subscription.topics());
    }

    /** Returns the id of the letter. */
    public String park(Parking event, Operator operator) {
        long offset = Inputs.offset("Offset", event.offset());
        String reason = Inputs.note("Reason", event.reason());
        var partitionId = new GroupPartition(subscription.group(), event.topic(), event.partition());
        // The same group may also be read by a processor on which this user has no right.
        if (reader.read().partitions().stream()
                .noneMatch(row -> row.owned() != null
                        && row.topic().equals(event.topic())
                        && row.partition() == event.partition())) {
            throw new BadInput("This processor does not own " + partitionId + " on this node now. Nothing was parked.");
        }
        if (!deadLetterTopics(event.topic()).contains(event.deadLetterTopic())) {
            throw new BadInput("No DeadLetterEvents of this Kafka Session parks in "
                    + Inputs.quote(event.deadLetterTopic()) + ".");
        }
        operator.record("Park", "Offset " + offset + " of " + partitionId + ": " + reason);
        try {
            return kafka.parkByHand(
                            partitionId,
                            offset,
                            event.deadLetterTopic(),
                            reason + " (parked by " + operator.name() + ")",
                            () -> true)
                    .id();
        } finally {
            letters.outdate();
        }
    }

    public Check check() {
        return check;
    }

    private static Headline withLetters(Headline calm, Optional<LetterList> all) {
        long outstanding = all.map(it -> it.count(Letter.State.OUTSTANDING)).orElse(0L);
        if (outstanding > 0) {
            return new Headline(
                    Headline.State.DEAD_LETTERS,
                    (outstanding == 1 ? "One event is" : String.format(Locale.ROOT, "%,d events are", outstanding))
                            + " parked." + (calm.advice().isEmpty() ? "" : " " + calm.sentence()),
                    "Read the reasons below. Mend the cause and choose Replay, or choose Discard.");
        }
        return calm.advice().isEmpty()
                        && all.filter(it -> it.problem().isEmpty()).isPresent()
                ? new Headline(calm.state(), calm.sentence(), "Nothing to do.")
                : calm;
    }
}
