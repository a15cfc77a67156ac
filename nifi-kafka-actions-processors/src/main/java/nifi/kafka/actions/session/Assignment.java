package nifi.kafka.actions.session;

import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import nifi.kafka.actions.ledger.Ledger;
import nifi.kafka.actions.ledger.TopicIds;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * The partitions that the group has given to this member. Each is first <em>sought</em>, paused while its start is
 * looked up, and then <em>owned</em>. One whose log has changed under it is dropped and sought again.
 */
final class Assignment {
    private static final long RETRY_MILLIS = 1_000;
    /** Leaves threads of the shared pool for other members, however many topics this one has. */
    private static final int MAX_LOOK_UPS = 8;

    /** One search for a partition's start. Its identity tells an answer to it from one to an earlier search. */
    private static final class Search {
        final Optional<Starts.Break> cause;
        boolean running;
        long dueAt;

        Search(Optional<Starts.Break> cause) {
            this.cause = cause;
        }
    }

    private final Map<TopicPartition, Search> sought = new LinkedHashMap<>();
    private final Map<TopicPartition, OwnedPartition> owned = new LinkedHashMap<>();
    private List<OwnedPartition> ownedList = List.of();
    private final Context context;
    private final GroupClient client;
    private final Schedule schedule;
    private final Recovery recovery;
    private int lookUps;

    Assignment(Context context, GroupClient client, Schedule schedule, Recovery recovery) {
        this.context = context;
        this.client = client;
        this.schedule = schedule;
        this.recovery = recovery;
    }

    /** A snapshot, which stays the same when partitions come or go. */
    List<OwnedPartition> owned() {
        return ownedList;
    }

    @Nullable
    OwnedPartition owned(TopicPartition partition) {
        return owned.get(partition);
    }

    /** Whether every assigned partition may deliver. */
    boolean isReady() {
        return sought.isEmpty() && owned().stream().allMatch(OwnedPartition::isOpenForDelivery);
    }

    void add(Collection<TopicPartition> partitions) {
        partitions.forEach(partition -> seek(partition, Optional.empty()));
    }

    /** Lets partitions go, and gives whoever still waits for their commit this answer. */
    void remove(Collection<TopicPartition> partitions, Function<Place, Outcome> answer) {
        for (TopicPartition id : partitions) {
            sought.remove(id);
            OwnedPartition partition = owned.remove(id);
            if (partition != null) {
                partition.deliveries.abandon();
                partition.confirmations.abandon(answer.apply(partition.place));
                recovery.forget(partition);
            }
        }
        ownedList = List.copyOf(owned.values());
    }

    /** Starts the searches that are due, one for each topic. */
    void tick(Predicate<String> topicIsNew) {
        Map<String, Map<TopicPartition, Search>> due = new LinkedHashMap<>();
        sought.forEach((partition, search) -> {
            boolean hasTurn = due.containsKey(partition.topic()) || lookUps + due.size() < MAX_LOOK_UPS;
            if (hasTurn && !search.running && search.dueAt <= context.now()) {
                search.running = true;
                due.computeIfAbsent(partition.topic(), topic -> new LinkedHashMap<>())
                        .put(partition, search);
            }
        });
        due.forEach((topic, searches) -> {
            Map<TopicPartition, Optional<Starts.Break>> causes = new HashMap<>();
            searches.forEach((partition, search) -> causes.put(partition, search.cause));
            boolean isNew = topicIsNew.test(topic);
            lookUp(
                    () -> new Starts(context, topic, isNew).find(causes),
                    starts -> own(searches, starts),
                    failure -> searchAgain(topic, searches.values(), failure));
        });
    }

    void accept(GroupClient.Polled polled) {
        OwnedPartition partition = owned.get(polled.partition());
        if (partition == null) {
            return;
        }
        switch (polled) {
            case GroupClient.Events events -> {
                if (!partition.accept(events)) {
                    truncated(partition, partition.cursor());
                }
            }
            case GroupClient.Truncated truncated -> truncated(partition, truncated.from());
            case GroupClient.OutOfRange ignored -> findLogStart(partition);
        }
    }

    /** Starts the partitions anew whose topic is gone, or is another one of the same name. */
    void checkTopics(Map<String, Cluster.Topic> topics) {
        Set<String> recreated = new TreeSet<>();
        for (OwnedPartition partition : owned()) {
            Cluster.Topic topic = topics.get(partition.id.topic());
            if (topic == null || !partition.belongsTo(topic)) {
                recreated.add(partition.id.topic());
                restartAsRecreated(partition);
            }
        }
        recreated.forEach(topic -> context.alarms()
                .bulletins()
                .warn("Topic " + topic + " was deleted. A new topic of"
                        + " that name is read from its start, and FlowFiles from the old one commit nothing."));
    }

    private void own(Map<TopicPartition, Search> searches, Map<TopicPartition, Starts.Start> starts) {
        searches.forEach((id, search) -> {
            if (sought.remove(id, search)) {
                Starts.Start start = Objects.requireNonNull(starts.get(id));
                OwnedPartition partition = new OwnedPartition(context, schedule, id, start);
                client.seek(id, partition.cursor(), start.leaderEpoch());
                owned.put(id, partition);
                recovery.begin(partition);
                if (start.inherited()) {
                    context.history().note(partition.place, start.checkpoint());
                }
            }
        });
        ownedList = List.copyOf(owned.values());
    }

    private void searchAgain(String topic, Collection<Search> searches, Throwable failure) {
        searches.forEach(search -> {
            search.running = false;
            search.dueAt = context.now() + RETRY_MILLIS;
        });
        if (searches.stream().anyMatch(sought::containsValue)) {
            context.alarms()
                    .raise(
                            "start " + topic,
                            "Cannot find where group " + context.subscription().group() + " goes on in topic " + topic,
                            failure,
                            "Nothing is lost, and it is tried again.");
        }
    }

    private void findLogStart(OwnedPartition partition) {
        if (partition.outOfRange || lookUps >= MAX_LOOK_UPS) {
            return;
        }
        partition.outOfRange = true;
        Cluster cluster = context.cluster();
        lookUp(
                () -> Map.entry(
                        cluster.earliest(List.of(partition.id)).getOrDefault(partition.id, 0L),
                        cluster.describe(partition.id.topic())),
                found -> {
                    if (owned.get(partition.id) == partition) {
                        goOn(partition, found.getKey(), found.getValue());
                    }
                },
                // The next fetch is refused again, which brings us back here.
                failure -> partition.outOfRange = false);
    }

    private void goOn(OwnedPartition partition, long logStart, Cluster.Topic topic) {
        if (!partition.belongsTo(topic)) {
            restartAsRecreated(partition);
        } else if (logStart > partition.cursor()) {
            partition.logStartsAt(logStart);
            partition.outOfRange = false;
            client.seek(partition.id, logStart, Ledger.NO_LEADER_EPOCH);
        } else {
            // The log has become shorter, and nothing says from where on it differs.
            truncated(partition, logStart);
        }
    }

    private void truncated(OwnedPartition partition, long from) {
        long restartAt = Math.min(from, partition.ledger.position());
        context.alarms()
                .bulletins()
                .error("The log of " + partition.place + " no longer holds what was read or committed"
                        + " up to offset " + partition.cursor()
                        + ": it was truncated, as by an unclean leader election. It is"
                        + " read again from offset " + restartAt + ", and earlier FlowFiles commit nothing.");
        restart(partition, partition.source.topicId(), OptionalLong.of(restartAt));
    }

    private void restartAsRecreated(OwnedPartition partition) {
        // A derived id would pass for the new topic's too.
        String topicId = partition.source.topicId();
        restart(partition, TopicIds.isDerived(topicId) ? "deleted" : topicId, OptionalLong.empty());
    }

    private <T> void lookUp(Supplier<T> work, Consumer<T> onResult, Consumer<Throwable> onFailure) {
        lookUps++;
        context.mailbox()
                .inBackground(work, onResult.andThen(result -> lookUps--), onFailure.andThen(failure -> lookUps--));
    }

    private void restart(OwnedPartition partition, String topicId, OptionalLong rewrittenFrom) {
        remove(List.of(partition.id), Outcome::outdated);
        seek(partition.id, Optional.of(new Starts.Break(topicId, rewrittenFrom, partition.ledger.newestLeaderEpoch())));
    }

    private void seek(TopicPartition partition, Optional<Starts.Break> cause) {
        sought.put(partition, new Search(cause));
        client.pause(List.of(partition));
        // Any offset will do while it is paused. Without one the consumer would look for it, and throw if there is
        // none.
        client.seek(partition, 0, Ledger.NO_LEADER_EPOCH);
    }
}
