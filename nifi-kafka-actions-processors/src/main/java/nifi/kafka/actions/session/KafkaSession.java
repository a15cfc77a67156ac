package nifi.kafka.actions.session;

import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.function.BooleanSupplier;

/** One service's connection to Kafka, from enabling to disabling. Thread-safe. Failures are {@link SessionException}s. */
public final class KafkaSession implements AutoCloseable {
    private final KafkaCluster cluster;
    private final History history;
    private final HistoryPruner pruner;
    private final Readers readers;
    private final Offsets offsets;
    private final Router router;
    private final DeadLetters deadLetters;

    /**
     * Makes no connection yet.
     *
     * @param node identifies this service on this NiFi node, and stays the same across restarts
     */
    public KafkaSession(Clients clients, Timing timing, SharedState state, int node) {
        cluster = new KafkaCluster(clients);
        history = new History(state, cluster::id);
        readers = new Readers(clients, cluster, history, timing, node);
        IdleGroups idleGroups = new IdleGroups(cluster, history);
        offsets = new Offsets(cluster, readers, idleGroups);
        router = new Router(readers, idleGroups, timing, node, Clock.SYSTEM);
        deadLetters = new DeadLetters(clients, cluster, readers);
        pruner = new HistoryPruner(state, history, cluster);
        pruner.start();
    }

    /** Starts a processor's run. It joins the group when it is first asked for events, if {@code mayJoin} allows. */
    public Reader open(String processorId, Subscription subscription, Bulletins bulletins, BooleanSupplier mayJoin) {
        return readers.open(processorId, subscription, bulletins, mayJoin);
    }

    /** Answers the requests in their order, and waits for the commits that they need while {@code keepWaiting} holds. */
    public List<Outcome> submit(List<Request> requests, BooleanSupplier keepWaiting) throws InterruptedException {
        return router.submit(requests, keepWaiting);
    }

    /** Writes dead letters. The events stay open until a {@link Request.Parked} says otherwise. */
    public List<Parking> park(List<Letter> letters) {
        return deadLetters.park(letters);
    }

    public OffsetReports offsetReports() {
        return new OffsetReports(cluster, readers);
    }

    /** Returns the new positions by partition. */
    public Map<Integer, Long> resetOffsets(String group, String topic, OptionalInt partition, ResetTarget target) {
        return KafkaErrors.explained(() -> offsets.reset(group, topic, partition, target));
    }

    public Cluster cluster() {
        return cluster;
    }

    public History history() {
        return history;
    }

    /** Commits what is done, leaves all groups and closes all clients. Takes a few seconds at most. */
    @Override
    public void close() {
        pruner.close();
        try (cluster;
                deadLetters) {
            readers.close();
        }
        history.save();
    }
}
