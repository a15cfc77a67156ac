package nifi.kafka.actions.sandbox.chaos;

import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import nifi.kafka.actions.sandbox.broker.KafkaProbe;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RetriableException;

/** Shows the judges their groups' committed offsets several times a second. An early commit is then caught even if the event arrives later. */
final class CommitCheck implements AutoCloseable {
    private static final long PAUSE_MILLIS = 150;

    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
    private final Future<?> checking;
    private final KafkaProbe probe;
    private final Witness witness;

    CommitCheck(KafkaProbe probe, Witness witness) {
        this.probe = probe;
        this.witness = witness;
        checking = timer.scheduleWithFixedDelay(this::checkAll, 0, PAUSE_MILLIS, TimeUnit.MILLISECONDS);
    }

    /** Throws what has ended the checks, if anything has. */
    void requireRunning() {
        if (checking.isDone()) {
            KafkaProbe.join(checking);
        }
    }

    @Override
    public void close() {
        timer.close();
    }

    private void checkAll() {
        for (Protocol protocol : Protocol.values()) {
            try {
                check(protocol);
            } catch (RetriableException brokerIsAway) {
                System.out.println("The commits of group " + protocol.group() + " are read again: " + brokerIsAway);
            }
        }
    }

    private void check(Protocol protocol) {
        Map<TopicPartition, Long> offsets = new HashMap<>();
        probe.committed(protocol.group()).forEach((partition, commit) -> {
            if (Events.TOPICS.contains(partition.topic())) {
                offsets.put(partition, commit.offset());
            }
        });
        // The sinks are read after the offsets, so an event that was done before its commit is always seen.
        Judge judge = witness.judge(protocol);
        witness.lookAtSinks();
        if (!judge.allows(offsets)) {
            witness.lookToTheEnd();
        }
        judge.committed(offsets);
    }
}
