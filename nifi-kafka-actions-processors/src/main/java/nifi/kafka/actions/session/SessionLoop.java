package nifi.kafka.actions.session;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;

/**
 * One member of a group: its consumer, its ledgers, and its life from joining to leaving. One thread calls {@link
 * #step} until it returns false and then {@link #close}; everything else is called through the mailbox.
 */
final class SessionLoop implements GroupClient.Listener {
    /** A poll cannot be woken safely, so its length is how long a command may wait. */
    private static final long BUSY_POLL_MILLIS = 1;

    private static final long IDLE_POLL_MILLIS = 50;
    private static final long BUSY_FOR_MILLIS = 100;
    private static final long HANDOVER_PASS_MILLIS = 10;

    /** For what was acknowledged after the commit that {@link Tenure} waited for. */
    private static final long CLOSING_COMMIT_MILLIS = 500;

    private static final long SAVE_HISTORY_MILLIS = 30_000;
    private static final long PAUSE_AFTER_DENIAL_MILLIS = 1_000;

    private final Context context;
    private final GroupClient client;
    private final Claims claims;
    private final Assignment assignment;
    private final TopicWatch topicWatch;
    private final Intake intake;
    private final Dispatcher dispatcher;
    private final Settlement settlement;
    private final Committer committer;
    private final Watchdog watchdog;
    private final StallWatch stallWatch;
    private final Resender resender;
    private final Recovery recovery;
    private final Tenure tenure;
    private final Arrivals arrivals = new Arrivals();

    private Set<String> subscribed = Set.of();
    private Set<String> existing = Set.of();
    private volatile boolean starting = true;
    private boolean joined;
    private long busyUntil;
    private long pollAt;
    private long saveHistoryAt;

    SessionLoop(Context context, GroupClient client, Outbox outbox, Claims claims) {
        this.context = context;
        this.client = client;
        this.claims = claims;
        tenure = new Tenure(context);
        Schedule schedule = new Schedule();
        recovery = new Recovery(context, client);
        assignment = new Assignment(context, client, schedule, recovery);
        topicWatch = new TopicWatch(context, topics -> {
            assignment.checkTopics(topics);
            existing = Set.copyOf(topics.keySet());
        });
        intake = new Intake(context.subscription(), client);
        dispatcher = new Dispatcher(context, outbox);
        watchdog = new Watchdog(context, schedule);
        settlement = new Settlement(context, watchdog, recovery);
        committer = new Committer(context, client);
        stallWatch = new StallWatch(context);
        resender = new Resender(context, schedule);
    }

    /** One pass. Returns false when the member should leave. */
    boolean step() {
        context.mailbox().runAll();
        List<OwnedPartition> partitions = assignment.owned();
        recovery.tick();
        if (tenure.isRunning()) {
            deliver(partitions);
        } else if (tenure.isOver(partitions)) {
            return false;
        }
        committer.tick(partitions);
        if (context.now() >= saveHistoryAt && context.history().hasUnsaved()) {
            saveHistory();
        }
        poll(intake.regulate(partitions));
        return true;
    }

    /** Commits one last time if {@code cleanly}, leaves the group, and answers all who wait. */
    void close(boolean cleanly) {
        try (client) {
            try {
                if (cleanly) {
                    lastCommit(assignment.owned(), CLOSING_COMMIT_MILLIS);
                }
            } finally {
                dispatcher.recall();
                release(claims.current());
            }
        }
    }

    /** The processor has stopped. */
    void stop() {
        tenure.stop();
        dispatcher.recall();
    }

    /** The stopped processor has started again. */
    void retire() {
        tenure.retire();
    }

    /** Leaves as soon as the flow has finished what it holds, or after the wait. */
    void leave(Duration wait) {
        tenure.leave(wait);
        dispatcher.recall();
    }

    void serve(Call call) {
        busyUntil = context.now() + BUSY_FOR_MILLIS;
        TopicPartition id = call.place().topicPartition();
        OwnedPartition partition = assignment.owned(id);
        if (partition == null) {
            // It has only just come or gone. The next attempt is routed by what is true then.
            call.answerAll(Outcome.UNDECIDED);
        } else {
            if ((!tenure.isRunning() || partition.recoveringUntil > 0) && arrivals.bringsNews(call)) {
                tenure.heardOfFlow();
                recovery.heardOf(partition);
            }
            settlement.settle(partition, call);
        }
    }

    /** From any thread: whether the member is still on its way to its first events. */
    boolean isStarting() {
        return starting;
    }

    List<OwnedPartition> partitions() {
        return assignment.owned();
    }

    @Override
    public void assigned(Collection<TopicPartition> partitions) {
        joined = true;
        assignment.add(partitions);
        claims.set(partitions, true);
        tenure.groupRebalanced();
    }

    @Override
    public void revoked(Collection<TopicPartition> ids) {
        tenure.groupRebalanced();
        // Waiting out the whole poll interval would cost the membership, and with it the commit.
        long wait = Math.min(context.timing().handoverWait().toMillis(), client.maxPollIntervalMillis() / 2);
        long deadline = context.now() + wait;
        List<OwnedPartition> going = new ArrayList<>();
        for (TopicPartition id : ids) {
            OwnedPartition partition = assignment.owned(id);
            if (partition == null) {
                release(List.of(id));
            } else {
                partition.leaving = true;
                going.add(partition);
            }
        }
        dispatcher.recall();
        while (context.now() < Math.min(deadline, tenure.leaveBy())
                && going.stream().anyMatch(OwnedPartition::isInFlow)) {
            context.mailbox().await(HANDOVER_PASS_MILLIS);
            context.mailbox().runAll();
            recovery.tick();
            committer.commitNow(assignment.owned(), Math.min(deadline, context.now() + Tenure.LAST_COMMIT_MILLIS));
            going.removeIf(partition -> assignment.owned(partition.id) != partition);
        }
        going.forEach(partition -> partition.confirmations.renew());
        lastCommit(going, Tenure.LAST_COMMIT_MILLIS);
        release(ids);
    }

    @Override
    public void lost(Collection<TopicPartition> partitions) {
        tenure.groupRebalanced();
        dispatcher.recall();
        release(partitions);
    }

    private void deliver(List<OwnedPartition> partitions) {
        boolean hasRedeliveries = Dispatcher.hasRedeliveries(partitions);
        boolean hasEvents = hasRedeliveries || partitions.stream().anyMatch(OwnedPartition::hasNewEvents);
        topicWatch.tick(hasEvents || context.now() < busyUntil);
        assignment.tick(topicWatch::isNew);
        watchdog.tick();
        stallWatch.tick(partitions);
        boolean cannotJoin = context.alarms().isAnyRaised() && (existing.isEmpty() || pollAt > 0);
        starting = starting && !cannotJoin && !(joined && assignment.isReady());
        if (!hasRedeliveries) {
            resender.tick();
        }
        if (hasEvents && topicWatch.isFresh()) {
            dispatcher.fill(partitions);
        }
    }

    private void poll(boolean fetching) {
        if (context.now() < pollAt) {
            context.mailbox().await(IDLE_POLL_MILLIS);
            return;
        }
        long wait = context.now() < busyUntil ? BUSY_POLL_MILLIS : IDLE_POLL_MILLIS;
        boolean awaitsKafka = !subscribed.isEmpty()
                && (fetching || committer.isWaiting() || claims.current().isEmpty());
        try {
            if (tenure.isRunning() && !existing.equals(subscribed)) {
                Set<String> topics = existing;
                client.subscribe(topics, this);
                subscribed = topics;
            }
            for (GroupClient.Polled polled : client.poll(awaitsKafka ? wait : 0)) {
                assignment.accept(polled);
                busyUntil = context.now() + BUSY_FOR_MILLIS;
            }
        } catch (AuthenticationException | AuthorizationException denied) {
            context.alarms()
                    .raise(
                            "poll",
                            "Cannot read as group " + context.subscription().group(),
                            denied,
                            "Nothing is lost, and it is tried again.");
            pollAt = context.now() + PAUSE_AFTER_DENIAL_MILLIS;
        }
        if (!awaitsKafka) {
            context.mailbox().await(wait);
        }
    }

    /** Records all that is done, and which events the flow still holds. */
    private void lastCommit(List<OwnedPartition> partitions, long millis) {
        for (OwnedPartition partition : partitions) {
            partition.leaving = true;
            partition.confirmations.changed();
        }
        committer.commitNow(partitions, context.now() + millis);
    }

    private void release(Collection<TopicPartition> partitions) {
        claims.set(partitions, false);
        // The partition may come straight back, or go to another processor of this node: those who wait ask again.
        assignment.remove(partitions, place -> Outcome.UNDECIDED);
        saveHistoryAt = 0;
    }

    private void saveHistory() {
        saveHistoryAt = context.now() + SAVE_HISTORY_MILLIS;
        context.mailbox()
                .inBackground(
                        () -> {
                            context.history().save();
                            return true;
                        },
                        saved -> {},
                        failure -> context.alarms()
                                .raise(
                                        "history",
                                        "Cannot save the service's state",
                                        failure,
                                        "No event is affected, but ReconcileEvents may overstate what a later reset skips."));
    }
}
