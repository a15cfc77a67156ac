package nifi.kafka.actions.member;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import nifi.kafka.actions.api.DeliveryBatch;
import nifi.kafka.actions.api.Outcome;
import nifi.kafka.actions.api.Request;
import nifi.kafka.actions.kafka.Commit;
import nifi.kafka.actions.ledger.Receipt;
import nifi.kafka.actions.outage.RetryPolicy;

/** The recommended flow around a real loop, on simulated time: a sink, CommitOffsets, RetryEvents and DeadLetterEvents. */
final class RetryingFlow {
    final SimulatedNode.Time time = new SimulatedNode.Time();
    final Settings settings = new Settings();
    final Set<Integer> stored = new HashSet<>();
    final Set<Integer> parked = new TreeSet<>();
    /** When the sink was called. */
    final List<Long> calls = new ArrayList<>();

    RetryPolicy policy = new RetryPolicy(5, Duration.ofSeconds(1), Duration.ofMinutes(1), true);
    IntPredicate isPoison = event -> false;
    IntPredicate goesAround = event -> false;
    boolean sinkIsDown;
    /** How long the sink takes to fail while it is down. It takes one FlowFile at a time. */
    long timeoutMillis;
    /** Whether a failure rolls the whole run back, and asks for no retry. */
    boolean stateless;

    int produced;
    int mostInFlow;
    SimulatedNode node;

    private final Deque<SimulatedNode.Sent> queue = new ArrayDeque<>();
    private final List<Receipt> refused = new ArrayList<>();
    private final Random random = new Random(1);
    private FakeKafka kafka;
    private long sinkBusyUntil;

    RetryingFlow start(int partitions) {
        kafka = new FakeKafka(random, partitions);
        node = settings.node(kafka, time);
        node.start();
        node.client.maxPollRecords = settings.maxEvents;
        return this;
    }

    /** NiFi is killed, and its queues are lost. */
    void crash() {
        node.crash();
        queue.clear();
        node.start();
    }

    /** The partitions go to another member and come back, and the flow loses what it held. */
    void losePartitions() {
        kafka.evict(node.client);
        queue.clear();
    }

    /** Events are numbered from 0, and take turns among the partitions and 50 keys. */
    void produce(int count) {
        for (int i = 0; i < count; i++) {
            produceInto(produced % kafka.topic().partitionCount(), 1);
        }
    }

    void produceInto(int partition, int count) {
        for (int end = produced + count; produced < end; produced++) {
            kafka.append(
                    kafka.topic().partitions().get(partition),
                    "key" + produced % 50,
                    ByteBuffer.allocate(Integer.BYTES).putInt(produced).array());
        }
    }

    void run(Duration duration, Duration tick, Runnable everyTick) {
        for (long ticks = duration.dividedBy(tick); ticks > 0; ticks--) {
            time.now += tick.toMillis();
            everyTick.run();
            for (int pass = 0; pass < 2; pass++) {
                node.finishBackgroundWork();
                node.trigger().ifPresent(this::take);
                work();
            }
        }
    }

    void run(int seconds) {
        run(Duration.ofSeconds(seconds), Duration.ofMillis(100), () -> {});
    }

    /** Runs until the position is at the end, for at most that long. */
    void drain(Duration most) {
        for (long until = time.now + most.toMillis(); lag() > 0 && time.now < until; ) {
            run(1);
        }
        assertEquals(0, lag(), node.bulletins::toString);
    }

    /** An operator parks each event that the sink has refused. */
    void parkByHand() {
        refused.forEach(receipt -> node.submit(new Request.ParkedByHand(receipt)));
    }

    long lag() {
        return produced
                - kafka.commits.values().stream().mapToLong(Commit::offset).sum();
    }

    long bulletins(String text) {
        return node.bulletins.stream()
                .filter(bulletin -> bulletin.contains(text))
                .count();
    }

    private void take(DeliveryBatch batch) {
        List<SimulatedNode.Sent> run = SimulatedNode.emit(batch, Integer.MAX_VALUE / 2);
        if (stateless) {
            if (run.stream().allMatch(this::store)) {
                batch.committed();
            } else {
                batch.rolledBack();
            }
            return;
        }
        batch.committed();
        for (SimulatedNode.Sent sent : run) {
            if (numbers(sent).allMatch(goesAround)) {
                node.submit(new Request.Acknowledge(sent.receipt(), true));
            } else {
                queue.add(sent);
            }
        }
        mostInFlow = Math.max(mostInFlow, queue.size());
    }

    private void work() {
        while (!queue.isEmpty() && time.now >= sinkBusyUntil) {
            SimulatedNode.Sent sent = queue.remove();
            sinkBusyUntil = time.now + (sinkIsDown ? timeoutMillis : 0);
            if (store(sent)) {
                node.submit(new Request.Acknowledge(sent.receipt(), true));
            } else {
                refused.add(sent.receipt());
                node.submit(policy.requests(List.of(sent.receipt()), false, random)
                                .getFirst())
                        .thenAccept(outcome -> {
                            if (outcome.equals(Outcome.EXHAUSTED)) {
                                parked.add(numbers(sent).findFirst().orElseThrow());
                                node.submit(new Request.Parked(sent.receipt(), true));
                            }
                        });
            }
        }
    }

    private boolean store(SimulatedNode.Sent sent) {
        calls.add(time.now);
        boolean stores = !sinkIsDown && numbers(sent).noneMatch(isPoison);
        if (stores) {
            numbers(sent).forEach(stored::add);
        }
        return stores;
    }

    private static IntStream numbers(SimulatedNode.Sent sent) {
        return sent.events().stream()
                .mapToInt(event -> ByteBuffer.wrap(event.value()).getInt());
    }
}
