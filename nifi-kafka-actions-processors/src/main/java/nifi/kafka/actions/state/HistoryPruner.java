package nifi.kafka.actions.state;

import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import nifi.kafka.actions.api.SessionException;
import nifi.kafka.actions.kafka.Brokers;
import nifi.kafka.actions.kafka.NarClassLoader;

/** Removes from {@link History} what Kafka no longer knows, once it is no evidence of a loss. Every node may run it. */
public final class HistoryPruner implements AutoCloseable {
    /** How long a group may stay away and still be told what it missed. */
    private static final Duration RETENTION = Duration.ofDays(90);

    /** What was forgotten more recently than this gives way only when the state is nearly full. */
    private static final Duration RECENT = Duration.ofDays(1);

    private static final int NEARLY_FULL = StateSize.MAX_TOTAL / 10 * 9;
    private static final int FIRST_DELAY_SECONDS = 5;
    private static final int DELAY_SECONDS = 60;

    /** A group's records as they were before Kafka was asked, and the answer. */
    private record Finding(GroupHistory before, GroupTopics kafka) {}

    private record Forgotten(String group, String topic, Instant since) {}

    private final SharedState state;

    private final Brokers brokers;
    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor(
            Thread.ofPlatform().name("kafka-actions-pruner").daemon().factory());

    public HistoryPruner(SharedState state, Brokers brokers) {
        this.state = state;

        this.brokers = brokers;
    }

    @SuppressWarnings("FutureReturnValueIgnored")
    public void start() {
        timer.scheduleWithFixedDelay(
                () -> NarClassLoader.call(this::tryToPrune), FIRST_DELAY_SECONDS, DELAY_SECONDS, TimeUnit.SECONDS);
    }

    /** Does not interrupt a pass, because an interrupt can close the file of NiFi's state journal. */
    @Override
    public void close() {
        timer.shutdown();
    }

    /** One pass. It makes no connection while the history is empty. */
    void prune(Instant now) {
        Map<String, String> before = state.read();
        Set<String> groups = GroupHistory.groups(before);
        if (groups.isEmpty()) {
            return;
        }
        String clusterId = brokers.id();
        Map<String, Finding> findings = new HashMap<>();
        groups.forEach(group -> find(before, group, clusterId).ifPresent(finding -> findings.put(group, finding)));
        state.update(map -> {
            List<Forgotten> forgotten = new ArrayList<>();
            findings.forEach((group, finding) -> {
                GroupHistory stored = new GroupHistory(map, group);
                finding.before().topics.forEach((name, asked) -> {
                    TopicHistory topic = stored.topics.get(name);
                    // A record that changed meanwhile may be newer than Kafka's answer.
                    if (topic != null && topic.hasSameRecords(asked)) {
                        update(name, topic, finding.kafka(), clusterId, now);
                        if (topic.forgottenAt != null) {
                            forgotten.add(new Forgotten(group, name, topic.forgottenAt));
                        }
                    }
                });
                stored.writeTo(map);
            });
            expire(map, forgotten, now);
        });
    }

    /** A group that cannot be judged waits for the next pass, and does not hold up the others. */
    private Optional<Finding> find(Map<String, String> before, String group, String clusterId) {
        try {
            GroupHistory stored = new GroupHistory(before, group);
            return Optional.of(new Finding(stored, GroupTopics.ask(brokers, clusterId, group, stored.topics.keySet())));
        } catch (SessionException damagedOrUnanswered) {
            return Optional.empty();
        }
    }

    /** A failure waits for the next pass. If the state itself fails, saving raises the bulletin. */
    private boolean tryToPrune() {
        try {
            prune(Instant.now().truncatedTo(ChronoUnit.SECONDS));
            return true;
        } catch (RuntimeException failure) {
            return false;
        }
    }

    private static void update(String name, TopicHistory topic, GroupTopics kafka, String clusterId, Instant now) {
        GroupTopics.Fate fate = kafka.fate(name, topic.clusterId);
        kafka.current(name, topic.clusterId).ifPresent(current -> {
            topic.dropDeleted(id -> !current.hasId(id));
            topic.clusterId = clusterId;
        });
        boolean justDeleted = fate == GroupTopics.Fate.DELETED && topic.dropDeleted(id -> true);
        if (fate == GroupTopics.Fate.KEPT) {
            topic.forgottenAt = null;
        } else if (topic.forgottenAt == null || justDeleted) {
            topic.forgottenAt = now;
        }
    }

    /** Removes what is past its retention. While room is short, the longest forgotten follow, a tenth at a time. */
    private static void expire(Map<String, String> state, List<Forgotten> forgotten, Instant now) {
        forgotten.sort(Comparator.comparing(Forgotten::since));
        remove(state, forgotten, olderThan(forgotten, now.minus(RETENTION)));
        while (true) {
            int spare = StateSize.of(state) > NEARLY_FULL ? forgotten.size() : olderThan(forgotten, now.minus(RECENT));
            if (spare == 0 || !StateSize.isOverHalfFull(state)) {
                return;
            }
            remove(state, forgotten, Math.ceilDiv(spare, 10));
        }
    }

    private static int olderThan(List<Forgotten> forgotten, Instant time) {
        return (int) forgotten.stream().filter(it -> it.since().isBefore(time)).count();
    }

    /** Removes the first so many, from the state and from the list. */
    private static void remove(Map<String, String> state, List<Forgotten> forgotten, int count) {
        List<Forgotten> first = forgotten.subList(0, count);
        first.stream().collect(Collectors.groupingBy(Forgotten::group)).forEach((group, topics) -> {
            GroupHistory stored = new GroupHistory(state, group);
            topics.forEach(it -> stored.topics.remove(it.topic()));
            stored.writeTo(state);
        });
        first.clear();
    }
}
