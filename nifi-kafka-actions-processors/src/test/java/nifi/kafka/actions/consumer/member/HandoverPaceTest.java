package nifi.kafka.actions.consumer.member;

import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import nifi.kafka.actions.consumer.CommitLimits;
import nifi.kafka.actions.consumer.Request;
import nifi.kafka.actions.consumer.Timing;
import nifi.kafka.actions.ledger.CheckpointFormat;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

/** A handover keeps to Min Commit Interval, but for its last commit. On a simulated clock. */
class HandoverPaceTest {
    private static final TopicPartition GOING = new TopicPartition(FakeKafka.TOPIC, 1);
    private static final int INTERVAL_MILLIS = 250;

    private final SimulatedNode.Time time = new SimulatedNode.Time();
    private final FakeKafka kafka = new FakeKafka(new Random(1), 2);
    private final SimulatedNode node = new Settings().node(kafka, time);
    private final List<Long> sentAt = new ArrayList<>();

    @Test
    void aCommitThatIsOnItsWayCounts() {
        start();
        // Some polls now bring no answer.
        kafka.failureRate = Double.MIN_VALUE;
        kafka.random.setSeed(3);

        handOver();
    }

    @Test
    void metadataThatIsTooLargeIsNotTriedAgainAtOnce() {
        start();
        kafka.metadataLimit = CheckpointFormat.HEADER_LENGTH + 4;

        handOver();
    }

    private void start() {
        node.timing = new Timing(
                Duration.ofSeconds(30),
                Duration.ofSeconds(3),
                new CommitLimits(Duration.ofMillis(INTERVAL_MILLIS), 4_096));
        node.start();
        for (int i = 0; i < 1_000; i++) {
            kafka.append(GOING, "key");
        }
        while (node.queue.size() < 1_000) {
            time.now += 100;
            node.consumeIntoQueue();
        }
        time.now += 1_000;
        node.step();
        time.now += 1_000;
    }

    private void handOver() {
        Random order = new Random(1);
        Runnable finishOne = () -> node.submit(new Request.Acknowledge(
                node.queue.remove(order.nextInt(node.queue.size())).receipt(), true));
        node.client.onSendingCommit = () -> sentAt.add(time.now);
        finishOne.run();
        time.whileWaiting = finishOne;
        kafka.members.add(new FakeClient(kafka));
        long end = time.now + 3_000;

        node.step();

        assertNull(kafka.owners.get(GOING));
        assertTrue(sentAt.getLast() >= end, "The last commit does not wait");
        List<Long> paced = sentAt.stream().filter(at -> at < end).toList();
        assertTrue(paced.size() > 2, paced::toString);
        for (int i = 1; i < paced.size(); i++) {
            assertTrue(paced.get(i) - paced.get(i - 1) >= INTERVAL_MILLIS, paced::toString);
        }
    }
}
