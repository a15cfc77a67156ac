package nifi.kafka.actions.session;

import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.SequencedMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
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
final class DeadLetters implements AutoCloseable {
    /** Letters whose originals can be read in one pass, and that go to one topic. */
    private record Route(Receipt.Source source, String deadLetterTopic) {}

    /** One event on its route, whichever fragment or attempt asks. */
    private record Key(Route route, long offset, int leaderEpoch) {
        static Key of(Letter letter) {
            Receipt receipt = letter.receipt();
            return new Key(
                    new Route(receipt.source(), letter.deadLetterTopic()),
                    receipt.range().first(),
                    receipt.leaderEpoch());
        }
    }

    /** A letter that this call has to write. */
    private record Job(Letter letter, CompletableFuture<Parking> result) {
        void fail(Throwable failure) {
            result.complete(failed(letter, failure));
        }
    }

    /** As many as are in flight by default. */
    private static final int REMEMBERED = 20_000;

    /** The letters that are written or on their way. One that timed out stays, because it may still arrive. */
    private final SequencedMap<Key, CompletableFuture<Parking>> recent = new LinkedHashMap<>();

    private final KafkaCluster cluster;
    private final Readers readers;
    private final Duration timeout;
    private final LetterSender sender;

    DeadLetters(Clients clients, KafkaCluster cluster, Readers readers) {
        this.cluster = cluster;
        this.readers = readers;
        timeout = clients.timeout();
        sender = new LetterSender(clients);
    }

    /** The results in the order of the letters. */
    List<Parking> park(List<Letter> letters) {
        Map<Route, Map<Key, Job>> jobs = new HashMap<>();
        List<CompletableFuture<Parking>> results =
                letters.stream().map(letter -> claim(letter, jobs)).toList();
        try {
            write(jobs);
        } finally {
            // Others may wait for these letters too.
            jobs.values()
                    .forEach(unsent -> unsent.values()
                            .forEach(job -> job.fail(new SessionException("The attempt was cut short."))));
        }
        SessionException late = new SessionException("Not all replicas confirmed it within Commit Timeout.");
        return IntStream.range(0, letters.size())
                .mapToObj(index -> results.get(index)
                        .copy()
                        .completeOnTimeout(failed(letters.get(index), late), timeout.toMillis(), TimeUnit.MILLISECONDS))
                .toList()
                .stream()
                .map(CompletableFuture::join)
                .toList();
    }

    @Override
    public void close() {
        sender.close();
    }

    /** The letter's result, with a job for it unless it is written or on its way already. */
    private synchronized CompletableFuture<Parking> claim(Letter letter, Map<Route, Map<Key, Job>> jobs) {
        Key key = Key.of(letter);
        CompletableFuture<Parking> earlier = recent.get(key);
        if (earlier != null && !(earlier.getNow(null) instanceof Parking.Failed)) {
            return earlier.thenApply(parking -> parking instanceof Parking.Written written ? written.again() : parking);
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

    private static Parking failed(Letter letter, Throwable failure) {
        boolean tooLarge =
                failure instanceof RecordTooLargeException || failure.getCause() instanceof RecordTooLargeException;
        return new Parking.Failed("Cannot park offset " + letter.receipt().range() + " of " + Place.of(letter.receipt())
                + " in " + letter.deadLetterTopic() + ". " + KafkaErrors.explain(failure)
                + (tooLarge ? " Raise max.message.bytes of the dead-letter topic." : "") + " The event stays open.");
    }

    /** The letters of one route. Each leaves {@code unsent} when the producer has it. */
    private final class Batch {
        private final Route route;
        private final Receipt.Source source;
        private final Place place;
        private final Map<Key, Job> unsent;
        private final Optional<String> weakness;

        Batch(Route route, Map<Key, Job> unsent) {
            this.route = route;
            this.unsent = unsent;
            source = route.source();
            place = new Place(source.group(), source.topic(), source.partition());
            weakness = new DeadLetterTopics(cluster).prepare(route.deadLetterTopic(), source.topic());
        }

        void send() {
            sender.reach(route.deadLetterTopic());
            keptOriginals().forEach(this::sendOriginal);
            Cluster.Topic topic = unsent.isEmpty()
                    ? null
                    : cluster.describe(List.of(place.topic())).get(place.topic());
            if (topic != null && topic.hasId(source.topicId())) {
                cluster.read(place.topicPartition(), offsets(), event -> {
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

        private List<Event> keptOriginals() {
            List<Range> offsets = offsets();
            return readers.owner(place)
                    .map(owner -> cluster.await(owner.inspect(owned -> owned.stream()
                            .filter(each -> each.place.equals(place)
                                    && each.source.topicId().equals(source.topicId()))
                            .flatMap(each ->
                                    offsets.stream().flatMap(offset -> each.deliveries.overlapping(offset).stream()))
                            .flatMap(delivery -> delivery.events.stream())
                            .toList())))
                    .orElse(List.of());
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
                send(
                        key,
                        new Event(
                                key.offset(),
                                key.leaderEpoch(),
                                ConsumerRecord.NO_TIMESTAMP,
                                TimestampType.NO_TIMESTAMP_TYPE.name,
                                null,
                                content,
                                List.of()),
                        job.letter().eventId().toString(),
                        true);
            } catch (SessionException tooLarge) {
                job.fail(tooLarge);
            }
        }

        private void send(Key key, Event event, String eventId, boolean substitute) {
            Job job = Objects.requireNonNull(unsent.get(key));
            DeadLetterOrigin origin = new DeadLetterOrigin(
                    eventId,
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
                    job.result()
                            .complete(new Parking.Written(
                                    written.topic() + ":" + written.partition() + ":" + written.offset(),
                                    substitute,
                                    true,
                                    weakness));
                } else {
                    job.fail(failure);
                }
            });
            unsent.remove(key);
        }
    }
}
