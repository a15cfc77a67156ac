package nifi.kafka.actions.consumer.member;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import nifi.kafka.actions.kafka.Commit;
import nifi.kafka.actions.kafka.Event;
import nifi.kafka.actions.kafka.GroupClient;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.common.TopicPartition;

/** A cooperative group member of a {@link FakeKafka}. Its commits reach the broker late, but in order. */
final class FakeClient implements GroupClient {
    private record Position(long offset, int leaderEpoch) {}

    final Set<TopicPartition> assigned = new LinkedHashSet<>();
    private final Set<TopicPartition> paused = new HashSet<>();
    private final Map<TopicPartition, Position> positions = new HashMap<>();
    private final Deque<Runnable> commitsOnTheirWay = new ArrayDeque<>();
    private final FakeKafka kafka;
    private ConsumerRebalanceListener listener;

    /** Whether a commit was ever sent for a partition that this member did not hold, as far as it could know. */
    boolean committedForOthers;

    int maxPollRecords = 1_000;

    Runnable onSendingCommit = () -> {};

    /** For so many polls it fetches and hears nothing of its group, as a consumer does while it looks for the coordinator. */
    int pollsWithoutCoordinator;

    FakeClient(FakeKafka kafka) {
        this.kafka = kafka;
    }

    @Override
    public void subscribe(Set<String> topics, ConsumerRebalanceListener newListener) {
        listener = newListener;
    }

    @Override
    public List<Polled> poll(long millis) {
        if (listener == null) {
            return List.of();
        }
        if (pollsWithoutCoordinator > 0) {
            pollsWithoutCoordinator--;
        } else {
            if (kafka.failureRate == 0 || kafka.random.nextInt(3) == 0) {
                deliverCommits();
            }
            rebalance();
        }
        List<Polled> polled = new ArrayList<>();
        for (TopicPartition partition : assigned) {
            if (!paused.contains(partition)) {
                fetch(partition).ifPresent(polled::add);
            }
        }
        return polled;
    }

    private void rebalance() {
        if (!kafka.members.contains(this)) {
            deliverCommits();
            giveUp(List.copyOf(assigned), listener::onPartitionsLost);
            kafka.members.add(this);
        }
        giveUp(
                assigned.stream()
                        .filter(partition -> !kafka.isMeantFor(partition, this))
                        .toList(),
                listener::onPartitionsRevoked);
        List<TopicPartition> gained = kafka.topic().partitions().stream()
                .filter(partition -> kafka.members.contains(this)
                        && kafka.isMeantFor(partition, this)
                        && !kafka.owners.containsKey(partition))
                .toList();
        if (!gained.isEmpty()) {
            gained.forEach(partition -> kafka.owners.put(partition, this));
            assigned.addAll(gained);
            listener.onPartitionsAssigned(gained);
        }
    }

    private void giveUp(List<TopicPartition> partitions, Consumer<List<TopicPartition>> callback) {
        if (!partitions.isEmpty()) {
            callback.accept(partitions);
            deliverCommits();
            for (TopicPartition partition : partitions) {
                kafka.owners.remove(partition, this);
                assigned.remove(partition);
                paused.remove(partition);
                positions.remove(partition);
            }
        }
    }

    private Optional<Polled> fetch(TopicPartition partition) {
        FakeKafka.Log log = kafka.log(partition);
        Position position = positions.get(partition);
        long epochEnd = log.epochEnds.getOrDefault(position.leaderEpoch(), Long.MAX_VALUE);
        if (epochEnd < position.offset()) {
            return Optional.of(new Truncated(partition, epochEnd));
        }
        if (position.offset() < log.start || position.offset() > log.end) {
            return Optional.of(new OutOfRange(partition));
        }
        if (position.offset() == log.end) {
            return Optional.empty();
        }
        List<Event> events = log.events.tailMap(position.offset()).values().stream()
                .limit(maxPollRecords)
                .toList();
        Position next = events.size() < maxPollRecords
                ? new Position(log.end, leaderEpochAt(log, log.end - 1))
                : new Position(events.getLast().offset() + 1, events.getLast().leaderEpoch());
        positions.put(partition, next);
        return Optional.of(new Events(partition, events, next.offset(), next.leaderEpoch()));
    }

    private static int leaderEpochAt(FakeKafka.Log log, long offset) {
        return IntStream.rangeClosed(0, log.leaderEpoch)
                .filter(epoch -> log.epochEnds.getOrDefault(epoch, Long.MAX_VALUE) > offset)
                .findFirst()
                .orElseThrow();
    }

    @Override
    public void seek(TopicPartition partition, long offset, int leaderEpoch) {
        requireAssigned(List.of(partition));
        positions.put(partition, new Position(offset, leaderEpoch));
    }

    @Override
    public void pause(Collection<TopicPartition> partitions) {
        requireAssigned(partitions);
        paused.addAll(partitions);
    }

    @Override
    public void resume(Collection<TopicPartition> partitions) {
        requireAssigned(partitions);
        paused.removeAll(partitions);
    }

    @Override
    public void commit(Map<TopicPartition, Commit> offsets, Consumer<CommitResult> callback) {
        onSendingCommit.run();
        committedForOthers |= !assigned.containsAll(offsets.keySet());
        commitsOnTheirWay.add(() -> callback.accept(kafka.commit(this, offsets)));
    }

    @Override
    public CommitResult commitNow(Map<TopicPartition, Commit> offsets, long millis) {
        onSendingCommit.run();
        committedForOthers |= !assigned.containsAll(offsets.keySet());
        deliverCommits();
        return kafka.commit(this, offsets);
    }

    @Override
    public long maxPollIntervalMillis() {
        return 300_000;
    }

    @Override
    public void close() {
        deliverCommits();
        if (listener != null) {
            giveUp(List.copyOf(assigned), listener::onPartitionsRevoked);
        }
        kafka.evict(this);
    }

    private void deliverCommits() {
        while (!commitsOnTheirWay.isEmpty()) {
            commitsOnTheirWay.remove().run();
        }
    }

    private void requireAssigned(Collection<TopicPartition> partitions) {
        if (!assigned.containsAll(partitions)) {
            throw new IllegalStateException("No current assignment for " + partitions);
        }
    }
}
