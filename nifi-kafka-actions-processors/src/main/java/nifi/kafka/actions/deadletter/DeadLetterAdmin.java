package nifi.kafka.actions.deadletter;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import nifi.kafka.actions.common.BadInput;
import nifi.kafka.actions.common.SessionException;
import nifi.kafka.actions.kafka.Event;
import nifi.kafka.actions.kafka.KafkaBrokers;
import nifi.kafka.actions.kafka.KafkaErrors;
import nifi.kafka.actions.kafka.Topics;
import nifi.kafka.actions.state.History;
import nifi.kafka.actions.state.Lease;
import nifi.kafka.actions.state.SharedState;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;

/** What an operator does with dead letters. Thread-safe. Failures are {@link SessionException}s. */
public record DeadLetterAdmin(
        KafkaBrokers brokers, History history, SharedState state, DeadLetters deadLetters, Outstanding figures) {
    /** Receives the counts of outstanding letters, by dead-letter topic and then by source partition. */
    public interface Outstanding {
        void publishOutstandingLetters(String group, String topic, Map<String, Map<Integer, Long>> read);
    }

    /** The letters that one group has parked from one topic. */
    public record Subject(String group, String topic, Set<String> deadLetterTopics) {}

    /** What to do with the outstanding letters, who says so and why. A discard also applies to those that are being replayed. */
    public record Order(Decision.Kind kind, Predicate<Letter> appliesTo, String by, String note) {}

    /** One subject for each pair of a source and a dead-letter topic that exists, and may hold the group's letters from it. */
    public List<Subject> subjects(String group, Topics sources) {
        Set<String> existing = KafkaErrors.explained(brokers::topicNames);
        return existing.stream()
                .filter(sources::includes)
                .sorted()
                .flatMap(source -> topicsFor(source, sources).stream()
                        .filter(existing::contains)
                        .map(topic -> new Subject(group, source, Set.of(topic))))
                .toList();
    }

    /** Where events of the source may be parked: in its default topic, or in one that a DeadLetterEvents of this service names. The likeliest comes first. */
    public List<String> topicsFor(String source, Topics sources) {
        String own = Topics.defaultDeadLetterTopic(source);
        Set<String> used = deadLetters.topics();
        Stream<String> named = used.stream()
                .filter(topic -> !topic.equals(source)
                        && !Topics.sourceOf(topic).filter(sources::includes).isPresent())
                .sorted();
        return (used.contains(own) ? Stream.concat(Stream.of(own), named) : Stream.concat(named, Stream.of(own)))
                .distinct()
                .toList();
    }

    /** The record of a letter, if it is still there and the group parked it from one of those topics. */
    public Optional<Event> find(LetterId id, String group, Topics sources) {
        List<Event> found = new ArrayList<>();
        return KafkaErrors.explained(() -> {
            brokers.readAll(
                    new TopicPartition(id.topic(), id.partition()),
                    id.offset(),
                    id.offset() + 1,
                    () -> true,
                    found::add);
            return found.stream()
                    .filter(event -> event.timestamp() == id.parkedAt())
                    .filter(event -> DeadLetterHeaders.read(id.topic(), event.headers())
                            .filter(origin -> origin.group().equals(group) && sources.includes(origin.topic()))
                            .isPresent())
                    .findAny();
        });
    }

    /** Shows the visitor each letter. */
    public GroupLetters.PassedOver list(Subject subject, BooleanSupplier keepGoing, Consumer<Letter> visitor) {
        return KafkaErrors.explained(() -> read(subject, lettersOf(subject, keepGoing), letter -> {
            visitor.accept(letter);
            return letter;
        }));
    }

    /**
     * The same, and carries the order out. The visitor sees each letter in its new state, and whether that has changed. Orders
     * on one subject take turns, also across nodes, so that two of them cannot both replay a letter.
     */
    public GroupLetters.PassedOver decide(
            Subject subject,
            Order order,
            BooleanSupplier keepGoing,
            Consumer<String> warn,
            BiConsumer<Letter, Boolean> visitor) {
        Letter.State next = order.kind() == Decision.Kind.REPLAY ? Letter.State.REPLAYING : Letter.State.DISCARDED;
        try (Lease turn = Lease.take(state, Topics.replayTopic(subject.group(), subject.topic()), keepGoing);
                DecisionWriter writer = deadLetters.decisions(subject.group(), subject.topic(), warn, turn::renew)) {
            GroupLetters letters = lettersOf(subject, () -> {
                turn.renew();
                return keepGoing.getAsBoolean();
            });
            KeySet stopped = new KeySet();
            AtomicBoolean stopsAny = new AtomicBoolean();
            GroupLetters.PassedOver passedOver = read(subject, letters, letter -> {
                boolean stops = letter.state() == Letter.State.REPLAYING && next == Letter.State.DISCARDED;
                boolean changes = (stops || letter.state() == Letter.State.OUTSTANDING)
                        && order.appliesTo().test(letter);
                if (changes && stops) {
                    stopped.add(letter.id().key());
                    stopsAny.set(true);
                } else if (changes) {
                    writer.write(letter, order.kind(), order.by(), order.note());
                }
                Letter after = changes
                        ? new Letter(letter.id(), letter.event(), letter.origin(), next, Optional.empty())
                        : letter;
                visitor.accept(after, changes);
                return after;
            });
            if (stopsAny.get()) {
                letters.stopReplays(stopped, writer, order.by(), order.note());
            }
            return passedOver;
        } catch (KafkaException | SessionException | BadInput failure) {
            throw new SessionException(
                    "Not all letters could be dealt with, through the topic "
                            + Topics.replayTopic(subject.group(), subject.topic()) + ". " + KafkaErrors.explain(failure)
                            + " The others stay outstanding: run this again.",
                    failure);
        }
    }

    /** Also gives the metrics how many letters are still owed, in the states that the visitor returns. */
    private GroupLetters.PassedOver read(Subject subject, GroupLetters letters, UnaryOperator<Letter> visitor) {
        Map<String, Map<Integer, Long>> owed = new HashMap<>();
        subject.deadLetterTopics().forEach(topic -> owed.put(topic, new HashMap<>()));
        GroupLetters.PassedOver passedOver = letters.read(subject.deadLetterTopics(), letter -> {
            boolean isOwed = visitor.apply(letter).state().isOwed();
            Objects.requireNonNull(owed.get(letter.id().topic()))
                    .merge(letter.origin().partition(), isOwed ? 1L : 0L, Long::sum);
        });
        passedOver.missingTopics().forEach(owed::remove);
        figures.publishOutstandingLetters(subject.group(), subject.topic(), owed);
        return passedOver;
    }

    private GroupLetters lettersOf(Subject subject, BooleanSupplier keepGoing) {
        return new GroupLetters(brokers, history, subject.group(), subject.topic(), keepGoing);
    }
}
