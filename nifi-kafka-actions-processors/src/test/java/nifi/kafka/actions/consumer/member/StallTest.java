package nifi.kafka.actions.consumer.member;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import nifi.kafka.actions.consumer.Request;
import nifi.kafka.actions.consumer.Subscription;
import nifi.kafka.actions.ledger.Receipt;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** No stall goes untold, on a simulated clock. */
class StallTest {
    private static final TopicPartition PARTITION = new TopicPartition(FakeKafka.TOPIC, 0);

    private final SimulatedNode.Time time = new SimulatedNode.Time();
    private final FakeKafka kafka = new FakeKafka(new Random(1), 1);
    private SimulatedNode node;

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aFlowFileThatCirclesIsNoProgress(boolean afterLoop) {
        start(
                afterLoop ? Subscription.CommitStrategy.AFTER_LOOP : Subscription.CommitStrategy.MANUAL,
                Subscription.Ordering.NONE,
                100);
        produce(2, 1);
        run(2, () -> {});
        Receipt circling = node.queue.getFirst().receipt();
        Request request =
                afterLoop ? new Request.Acknowledge(circling, true) : new Request.Await(circling, "", 1, false);

        run(330, () -> node.submit(request));

        assertTold("Not finished");
        assertTrue(node.queue.size() > 2);
    }

    @Test
    void standingAtTheInFlightLimitIsTold() {
        start(Subscription.CommitStrategy.MANUAL, Subscription.Ordering.NONE, 3);
        produce(100, 1);
        run(60, () -> {
            if (time.now % 5_000 == 0) {
                node.submit(new Request.Acknowledge(node.queue.removeFirst().receipt(), true));
            }
        });
        assertEquals(List.of(), node.bulletins, "A flow that moves is not stalled");

        run(20, () -> {});

        assertTold("Max In-Flight FlowFiles");
    }

    @Test
    void standingBehindOneKeyIsTold() {
        start(Subscription.CommitStrategy.MANUAL, Subscription.Ordering.KEY, 100);
        produce(60, 1 << 20);

        run(30, () -> {});

        assertTold("behind busy keys");
    }

    @Test
    void commitsThatKeepFailingAreToldAlsoIfNobodyWaitsForThem() {
        start(Subscription.CommitStrategy.AFTER_EACH_READ, Subscription.Ordering.NONE, 100);
        run(2, () -> {});
        kafka.commitsFail = true;

        run(20, () -> produce(1, 1));

        assertTold("confirmed no commit");
    }

    @Test
    void anIdlePartitionIsCommittedAgainNowAndThenAndOnLeaving() {
        start(Subscription.CommitStrategy.MANUAL, Subscription.Ordering.NONE, 100);
        run(2, () -> {});
        List<Long> commits = new ArrayList<>();
        kafka.onCommit = (partition, commit) -> commits.add(time.now / 60_000);

        run(25 * 60, () -> {});
        node.tell(SessionLoop::stop);
        while (node.isUp()) {
            node.step();
        }

        assertEquals(List.of(10L, 20L, 25L), commits);
        assertEquals(List.of(), node.bulletins);
    }

    private void start(Subscription.CommitStrategy strategy, Subscription.Ordering ordering, int maxInFlight) {
        Settings settings = new Settings();
        settings.strategy = strategy;
        settings.ordering = ordering;
        settings.maxInFlight = maxInFlight;
        node = settings.node(kafka, time);
        node.start();
    }

    private void produce(int events, int bytes) {
        byte[] value = new byte[bytes];
        for (int i = 0; i < events; i++) {
            kafka.append(PARTITION, "key", value);
        }
    }

    private void run(int seconds, Runnable everySecond) {
        for (int second = 0; second < seconds; second++) {
            time.now = (time.now / 1_000 + 1) * 1_000;
            everySecond.run();
            for (int pass = 0; pass < 5; pass++) {
                node.consumeIntoQueue();
            }
        }
    }

    private void assertTold(String text) {
        assertEquals(
                1,
                node.bulletins.stream()
                        .filter(bulletin -> bulletin.contains(text))
                        .count(),
                node.bulletins::toString);
    }
}
