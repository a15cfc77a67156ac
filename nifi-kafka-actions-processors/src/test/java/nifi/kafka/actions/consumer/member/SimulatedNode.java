package nifi.kafka.actions.consumer.member;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import nifi.kafka.actions.common.Bulletins;
import nifi.kafka.actions.common.Clock;
import nifi.kafka.actions.consumer.CommitLimits;
import nifi.kafka.actions.consumer.DeliveryBatch;
import nifi.kafka.actions.consumer.DeliveryPayload;
import nifi.kafka.actions.consumer.Outcome;
import nifi.kafka.actions.consumer.Request;
import nifi.kafka.actions.consumer.Subscription;
import nifi.kafka.actions.consumer.Timing;
import nifi.kafka.actions.consumer.partition.PartitionCall;
import nifi.kafka.actions.consumer.routing.IdleGroups;
import nifi.kafka.actions.consumer.routing.Router;
import nifi.kafka.actions.flow.FlowWatch;
import nifi.kafka.actions.flow.Verdict;
import nifi.kafka.actions.kafka.Event;
import nifi.kafka.actions.kafka.GroupPartition;
import nifi.kafka.actions.ledger.Receipt;
import nifi.kafka.actions.lineage.provenance.FlowView;
import nifi.kafka.actions.lineage.provenance.LineageTracker;
import nifi.kafka.actions.state.History;
import nifi.kafka.actions.state.SharedState;

/** A NiFi node around a real session loop, on simulated time. Its FlowFiles outlive the loop, as queues do. */
final class SimulatedNode implements Router.Members {
    /** A FlowFile. */
    record Sent(Receipt receipt, List<Event> events) {
        @Override
        public boolean equals(Object other) {
            return this == other;
        }

        @Override
        public int hashCode() {
            return Long.hashCode(receipt.serial());
        }
    }

    /** The time of a simulation. What the flows do while a loop waits is the simulation's to say. */
    static final class Time implements Clock {
        long now;
        Runnable whileWaiting = () -> {};

        @Override
        public long millis() {
            return now;
        }

        @Override
        public Runnable await(BlockingQueue<Runnable> commands, long millis) {
            now += millis;
            whileWaiting.run();
            return commands.poll();
        }
    }

    /** Cluster state. */
    static final class Memory implements SharedState {
        private final Map<String, String> map = new HashMap<>();

        @Override
        public Map<String, String> read() {
            return Map.copyOf(map);
        }

        @Override
        public Map<String, String> update(Consumer<Map<String, String>> change) {
            change.accept(map);
            return read();
        }
    }

    static final Timing TIMING = new Timing(Duration.ofSeconds(30), Duration.ofSeconds(1), CommitLimits.KAFKA);

    final List<Sent> queue = new ArrayList<>();
    final List<String> bulletins = new ArrayList<>();
    final Deque<Runnable> background = new ArrayDeque<>();
    FakeClient client;
    SessionLoop loop;

    LineageTracker tracker;
    Verdict verdict = Verdict.UNCHECKED;
    Timing timing = TIMING;
    private final FakeKafka kafka;
    private final Time time;
    private final Subscription subscription;
    private final SharedState state;
    final int id;
    private Mailbox mailbox;
    private Outbox outbox;
    private AssignedPartitions assigned;
    private long startedAt;
    private final Router router;

    SimulatedNode(int id, FakeKafka kafka, Time time, SharedState state, Subscription subscription) {
        this.id = id;
        this.kafka = kafka;
        this.time = time;
        tracker = new LineageTracker(time, () -> time.now += 100);
        this.state = state;
        this.subscription = subscription;
        router = new Router(this, new IdleGroups(kafka, new History(state, () -> "")), TIMING, id, time);
    }

    boolean isUp() {
        return loop != null;
    }

    void start() {
        background.clear();

        client = new FakeClient(kafka);
        Bulletins board = new Bulletins(bulletins::add, bulletins::add);
        loop = new SessionLoop(
                new MemberSetup(
                        subscription,
                        timing,
                        new FlowView(tracker, FlowWatch.SHARED, "service", id),
                        () -> verdict,
                        kafka,
                        new History(state, () -> ""),
                        new Alarms(board, time),
                        time,
                        background::add),
                client);
        mailbox = loop.mailbox;
        outbox = loop.outbox;
        assigned = loop.assigned;
        startedAt = time.now;
    }

    void crash() {
        kafka.evict(client);
        loop = null;
    }

    void tell(Consumer<SessionLoop> command) {
        SessionLoop current = loop;
        mailbox.post(() -> command.accept(current));
    }

    void step() {
        if (!loop.step()) {
            loop.close(true);
            mailbox.runAll();
            loop = null;
        }
    }

    void finishBackgroundWork() {
        while (!background.isEmpty()) {
            background.remove().run();
        }
    }

    /** Steps the loop with a processor waiting for events, and returns what that gets. */
    Optional<DeliveryBatch> trigger() {
        outbox.takerCame();
        step();
        outbox.takerLeft();
        try {
            return Optional.ofNullable(outbox.take(Duration.ZERO));
        } catch (InterruptedException interrupted) {
            throw new IllegalStateException(interrupted);
        }
    }

    /** One whole run of ConsumeEvents, with a FlowFile per event. */
    void consumeIntoQueue() {
        finishBackgroundWork();
        trigger().ifPresent(batch -> {
            queue.addAll(emit(batch, 1));
            batch.committed();
        });
    }

    /** Makes FlowFiles of at most that many events, and reports them. */
    static List<Sent> emit(DeliveryBatch batch, int eventsPerFlowFile) {
        List<Sent> sent = new ArrayList<>();
        for (DeliveryPayload payload : batch.payloads()) {
            List<Event> all = payload.events();
            for (int from = 0; from < all.size() && (from == 0 || !payload.firstCutOnly()); from += eventsPerFlowFile) {
                List<Event> events = all.subList(from, Math.min(all.size(), from + eventsPerFlowFile));
                sent.add(new Sent(payload.receipt(events, Receipt.Stamp.NONE), events));
            }
        }
        batch.emitted(sent.stream().map(Sent::receipt).toList());
        return sent;
    }

    CompletableFuture<Outcome> submit(Request request) {
        return router.dispatch(List.of(request)).getFirst().answer().thenApply(List::getFirst);
    }

    @Override
    public Optional<PartitionCall.Server> owner(GroupPartition partitionId) {
        return Optional.<PartitionCall.Server>of(calls -> tell(current -> calls.forEach(current::serve)))
                .filter(server -> isUp() && assigned.has(partitionId.id()));
    }

    @Override
    public boolean reads(GroupPartition partitionId) {
        return true;
    }

    @Override
    public boolean mayYetOwn(GroupPartition partitionId) {
        return isUp() && !assigned.everHad(partitionId.id()) && time.now - startedAt < 2_000;
    }

    @Override
    public boolean isUnavailable(String group) {
        return false;
    }
}
