package nifi.kafka.actions.deadletter;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.SequencedMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import nifi.kafka.actions.api.DeadLetterHeaders;
import nifi.kafka.actions.api.DeadLetterOrigin;
import nifi.kafka.actions.api.DeadLetterRequest;
import nifi.kafka.actions.api.DeadLetterResult;
import nifi.kafka.actions.api.Event;
import nifi.kafka.actions.api.GroupPartition;
import nifi.kafka.actions.api.SessionException;
import nifi.kafka.actions.kafka.Clients;
import nifi.kafka.actions.kafka.KafkaBrokers;
import nifi.kafka.actions.kafka.KafkaErrors;
import nifi.kafka.actions.kafka.Topic;
import nifi.kafka.actions.ledger.EventId;
import nifi.kafka.actions.ledger.Range;
import nifi.kafka.actions.ledger.Ranges;
import nifi.kafka.actions.ledger.Receipt;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.record.TimestampType;

/** Writes the originals of events to dead-letter topics, each once. It runs on the caller's thread, and is thread-safe. */
public final class DeadLetters implements AutoCloseable {
    /** The originals that are kept in memory for DLQ tracking. */
    public interface KeptEvents {
        Future<List<Event>> at(GroupPartition place, String topicId, List<Range> offsets);
    }

    /** Letters whose originals can be read in one pass, and that go to one topic. */
    private record Route(Receipt.Source source, String deadLetterTopic) {}

    /** One event on its route, whichever fragment or attempt asks. */
    private record Key(Route route, long offset, int leaderEpoch) {
        static Key of(DeadLetterRequest letter) {
            Receipt receipt = letter.receipt();
            return new Key(
                    new Route(receipt.source(), letter.deadLetterTopic()),
                    receipt.range().first(),
                    receipt.leaderEpoch());
        }
    }

    /** A letter that this call has to write. */
    private record Job(DeadLetterRequest letter, CompletableFuture<DeadLetterResult> result) {
        void fail(Throwable failure) {
            result.complete(failed(letter, failure));
        }
    }

    /** As many as are in flight by default. */
    private static final int REMEMBERED = 20_000;

    /** The letters that are written or on their way. One that timed out stays, because it may still arrive. */
    private final SequencedMap<Key, CompletableFuture<DeadLetterResult>> recent = new LinkedHashMap<>();

    private final KafkaBrokers brokers;
    private final KeptEvents kept;
    private final Duration timeout;
    private final LetterSender sender;

    public DeadLetters(Clients clients, KafkaBrokers brokers, KeptEvents kept) {
        this.brokers = brokers;
        this.kept = kept;
        timeout = clients.timeout();
        sender = new LetterSender(clients);
    }

    /** The results in the order of the letters. */
    public List<DeadLetterResult> park(List<DeadLetterRequest> letters) {
        Map<Route, Map<Key, Job>> jobs = new HashMap<>();
        List<CompletableFuture<DeadLetterResult>> results = new ArrayList<>();
        letters.forEach(letter -> results.add(claim(letter, jobs)));
        try {
            write(jobs);
        } finally {
            // Others may wait for these letters too.
            jobs.values()
                    .forEach(unsent -> unsent.values()
                            .forEach(job -> job.fail(new SessionException("The attempt was cut short."))));
        }
        SessionException late = new SessionException("Not all replicas confirmed it within Commit Timeout.");
        for (int i = 0; i < letters.size(); i++) {
            DeadLetterResult timedOut = failed(letters.get(i), late);
            results.set(
                    i, results.get(i).copy().completeOnTimeout(timedOut, timeout.toMillis(), TimeUnit.MILLISECONDS));
        }
        return results.stream().map(CompletableFuture::join).toList();
    }

    @Override
    public void close() {
        sender.close();
    }

    /** The letter's result, with a job for it unless it is written or on its way already. */
    private synchronized CompletableFuture<DeadLetterResult> claim(
            DeadLetterRequest letter, Map<Route, Map<Key, Job>> jobs) {
        Key key = Key.of(letter);
        CompletableFuture<DeadLetterResult> earlier = recent.get(key);
        if (earlier != null && !(earlier.getNow(null) instanceof DeadLetterResult.Failed)) {
            return earlier.thenApply(
                    parking -> parking instanceof DeadLetterResult.Written written ? written.again() : parking);
        }
        Job job = new Job(letter, new CompletableFuture<>());
        jobs.computeIfAbsent(key.route(), route -> new LinkedHashMap<>()).put(key, job);
        recent.putLast(key, job.result());
        if (recent.size() > REMEMBERED) {
            recent.pollFirstEntry();
        }
        return job.result();
    }

    private void write(Map<Route, Map<Key, Job>> jobs) {
        for (Map.Entry<Route, Map<Key, Job>> route : jobs.entrySet()) {
            try {
                new Batch(route.getKey(), route.getValue()).send();
            } catch (KafkaException | SessionException refused) {
                route.getValue().values().forEach(job -> job.fail(refused));
                if (KafkaErrors.isOutage(refused)) {
                    // Each further route would wait out the same timeout.
                    jobs.values().forEach(unsent -> unsent.values().forEach(job -> job.fail(refused)));
                    return;
                }
            }
        }
    }

    private static DeadLetterResult failed(DeadLetterRequest letter, Throwable failure) {
        boolean tooLarge =
                failure instanceof RecordTooLargeException || failure.getCause() instanceof RecordTooLargeException;
        return new DeadLetterResult.Failed("Cannot park offset "
                + letter.receipt().range() + " of " + GroupPartition.of(letter.receipt())
                + " in " + letter.deadLetterTopic() + ". " + KafkaErrors.explain(failure)
                + (tooLarge ? " Raise max.message.bytes of the dead-letter topic." : "") + " The event stays open.");
    }

    /** The letters of one route. Each leaves {@code unsent} when the producer has it. */
    private final class Batch {
        private final Route route;
        private final Receipt.Source source;
        private final GroupPartition place;
        private final Map<Key, Job> unsent;
        private final Optional<String> weakness;

        Batch(Route route, Map<Key, Job> unsent) {
            this.route = route;
            this.unsent = unsent;
            source = route.source();
            place = new GroupPartition(source.group(), source.topic(), source.partition());
            weakness = new DeadLetterTopics(brokers).prepare(route.deadLetterTopic(), source.topic());
        }

        void send() {
            sender.reach(route.deadLetterTopic());
            brokers.await(kept.at(place, source.topicId(), offsets())).forEach(this::sendOriginal);
            Topic topic = unsent.isEmpty()
                    ? null
                    : brokers.describe(List.of(place.topic())).get(place.topic());
            if (topic != null && topic.hasId(source.topicId())) {
                brokers.read(place.id(), offsets(), event -> {
                    sendOriginal(event);
                    return true;
                });
            }
            List.copyOf(unsent.keySet()).forEach(this::sendSubstitute);
        }

        private List<Range> offsets() {
            return Ranges.of(unsent.keySet().stream()
                            .map(key -> Range.of(key.offset()))
                            .toList())
                    .stream()
                    .toList();
        }

        /** An event that took the offset after a truncation, or in a recreated topic, has another id, and is passed over. */
        private void sendOriginal(Event event) {
            Key key = new Key(route, event.offset(), event.leaderEpoch());
            Job job = unsent.get(key);
            Optional<DeadLetterOrigin> replayed = DeadLetterHeaders.read(place.topic(), event.headers());
            EventId id = event.id(source.topicId(), place.partition());
            if (job != null && (replayed.isPresent() || !job.letter().eventId().isFromOtherTimeThan(id))) {
                send(
                        key,
                        event,
                        replayed.map(DeadLetterOrigin::eventId).orElse(id.toString()),
                        replayed.filter(DeadLetterOrigin::substitute).isPresent());
            }
        }

        private void sendSubstitute(Key key) {
            Job job = Objects.requireNonNull(unsent.get(key));
            try {
                byte[] content = job.letter().substitute().get();
                String noTime = TimestampType.NO_TIMESTAMP_TYPE.name;
                Event event = new Event(
                        key.offset(), key.leaderEpoch(), ConsumerRecord.NO_TIMESTAMP, noTime, null, content, List.of());
                send(key, event, job.letter().eventId().toString(), true);
            } catch (SessionException tooLarge) {
                job.fail(tooLarge);
            }
        }

        private void send(Key key, Event event, String eventId, boolean substitute) {
            Job job = Objects.requireNonNull(unsent.get(key));
            Optional<DeadLetterOrigin> replayed = DeadLetterHeaders.read(place.topic(), event.headers());
            DeadLetterOrigin origin = new DeadLetterOrigin(
                    eventId,
                    replayed.map(DeadLetterOrigin::firstTopic).orElse(place.topic()),
                    replayed.map(DeadLetterOrigin::firstTimestamp).orElse(event.timestamp()),
                    place.group(),
                    place.topic(),
                    source.topicId(),
                    OptionalLong.of(source.epoch()),
                    place.partition(),
                    event.offset(),
                    job.letter().reason(),
                    substitute);
            // No timestamp is given: with the original's, retention could remove the dead letter at once.
            ProducerRecord<byte[], byte[]> record =
                    new ProducerRecord<>(route.deadLetterTopic(), event.key(), event.value());
            DeadLetterHeaders.write(route.deadLetterTopic(), origin, event)
                    .forEach(header -> record.headers().add(header.name(), header.value()));
            var unused = sender.send(record, event.bytes()).whenComplete((written, failure) -> {
                if (failure == null) {
                    String id = written.topic() + ":" + written.partition() + ":" + written.offset();
                    job.result().complete(new DeadLetterResult.Written(id, substitute, true, weakness));
                } else {
                    job.fail(failure);
                }
            });
            unsent.remove(key);
        }
    }
}
