package nifi.kafka.actions.session;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import nifi.kafka.actions.ledger.Checkpoint;
import nifi.kafka.actions.ledger.Ledger;
import nifi.kafka.actions.ledger.Parts;
import nifi.kafka.actions.ledger.Range;
import nifi.kafka.actions.ledger.Ranges;
import nifi.kafka.actions.ledger.Receipt;
import nifi.kafka.actions.ledger.TopicIds;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** All that a member holds for one partition, from finding its start until letting it go. */
final class OwnedPartition {
    final Place place;
    final TopicPartition id;
    final Receipt.Source source;
    final Ledger ledger;
    final Backlog backlog;
    final KeyLines keyLines;
    final Deliveries deliveries;
    final Parts parts = new Parts();
    final InheritedRetries inheritedRetries = new InheritedRetries();
    final Confirmations confirmations;

    /** While above the position: FlowFiles from before a clean stop may still finish the events below this offset. */
    long recoveringUntil;

    /** Where the highest event ever handed out, as far as is known here, ends. */
    long deliveredUntil;

    /** Whether the consumer is told not to fetch it. */
    boolean paused = true;

    /** Whether the consumer's offset is outside the log, and the cause is being looked up. */
    boolean outOfRange;

    /** Whether it is being handed over, so that nothing more goes out. */
    boolean leaving;

    /** Whether the FlowFiles in the flow were awaited in vain, so that the next owner need not wait again. */
    boolean givenUp;

    /** How many deliveries of new events have been made. */
    long opened;

    private final Context context;

    /** Where the consumer reads next. Below the ledger's own mark after the backlog was trimmed. */
    private long cursor;

    private String brokersTopicId;
    private boolean metOwnLetter;

    OwnedPartition(Context context, Schedule schedule, TopicPartition id, Starts.Start start) {
        this.context = context;
        this.id = id;
        Checkpoint origin = start.checkpoint();
        place = Place.of(context.subscription().group(), id);
        source = new Receipt.Source(
                place.group(),
                id.topic(),
                id.partition(),
                origin.topicId(),
                origin.epoch(),
                context.node(),
                context.uses(Subscription.CommitStrategy.AFTER_EACH_READ));
        brokersTopicId = start.brokersTopicId();
        ledger = new Ledger(origin, start.leaderEpoch());
        backlog = new Backlog(ledger);
        keyLines = new KeyLines(backlog, ledger);
        deliveries = new Deliveries(context, schedule, ledger, keyLines);
        confirmations = new Confirmations(place, ledger.recorded(), start.inherited());
        cursor = origin.position();
        recoveringUntil =
                origin.handover().node() == context.node() ? origin.handover().until() : 0;
        deliveredUntil = Math.max(origin.position(), origin.handover().until());
    }

    /** Takes in what a poll found. Returns false if that shows a rewritten log: the partition must start anew. */
    boolean accept(GroupClient.Events polled) {
        List<Range> lost = new ArrayList<>();
        for (Event event : polled.events()) {
            if (ledger.contradicts(event.offset(), event.leaderEpoch())) {
                return false;
            }
            passTo(event.offset(), lost);
            cursor++;
            if (ledger.polled(event.offset(), event.leaderEpoch())) {
                if (isOwnLetter(event)) {
                    ledger.finish(Range.of(event.offset()));
                } else {
                    backlog.add(event);
                }
            }
        }
        passTo(polled.next(), lost);
        lost.addAll(ledger.readUpTo(polled.next(), polled.leaderEpoch()));
        confirmations.changed();
        reportLost(lost);
        return true;
    }

    /** Whether the topic is still the one that this partition was read from. */
    boolean belongsTo(Cluster.Topic topic) {
        if (TopicIds.isDerived(brokersTopicId)) {
            // Brokers that are upgraded give the topic an id.
            brokersTopicId = topic.id();
        }
        return topic.hasId(source.topicId()) && (topic.id().equals(brokersTopicId) || TopicIds.isDerived(topic.id()));
    }

    /** Retention has removed everything below the offset, which is above the cursor. */
    void logStartsAt(long offset) {
        // What lies below the cursor is in the backlog or in the flow, and can still be finished.
        reportLost(ledger.vanished(new Range(cursor, offset)));
        cursor = offset;
        confirmations.changed();
    }

    /** Drops the end of the backlog, and says whether the consumer has to go back to {@link #cursor()} for it. */
    boolean trimBacklog(long maxBytes) {
        Event dropped = backlog.trimTo(maxBytes);
        if (dropped != null) {
            cursor = dropped.offset();
        }
        return dropped != null;
    }

    /** Drops the whole backlog. The consumer has to go back to {@link #cursor()}. No delivery may be open. */
    void rewind() {
        backlog.clear();
        cursor = ledger.position();
    }

    boolean isRewound() {
        return cursor < ledger.next();
    }

    long cursor() {
        return cursor;
    }

    /** Makes the next delivery out of the backlog, if ordering allows one. The caller packs it. */
    @Nullable
    Delivery cut(int maxEvents, long maxBytes, long maxWaitingBytes) {
        if (context.ordersBy(Subscription.Ordering.KEY)) {
            Event event = keyLines.next(maxWaitingBytes);
            return event == null ? null : open(List.of(event), event.key());
        }
        List<Event> events = backlog.takeConsecutive(context.subscription().batched() ? maxEvents : 1, maxBytes);
        return events.isEmpty() ? null : open(events, null);
    }

    void refill(Delivery delivery, List<Event> events) {
        deliveries.refill(delivery, events);
        confirmations.changed();
    }

    /** Whether anything may go out at all. */
    boolean isOpenForDelivery() {
        return confirmations.hasEpoch() && !leaving && recoveringUntil == 0;
    }

    /** Whether new events have to wait for the open ones. */
    boolean awaitsOpenDeliveries() {
        boolean oneAtATime = context.uses(Subscription.CommitStrategy.AFTER_LOOP)
                || context.ordersBy(Subscription.Ordering.PARTITION);
        return oneAtATime && deliveries.size() > 0;
    }

    /** Whether the backlog cannot go out now, however many slots are free. */
    boolean isBlocked() {
        return !isOpenForDelivery() || awaitsOpenDeliveries() || keyLines.isJammed();
    }

    boolean hasNewEvents() {
        return (backlog.size() > 0 && !isBlocked()) || (keyLines.hasReleased() && isOpenForDelivery());
    }

    /** Where the events that the flow may still finish end, or 0 if there are none. */
    long inFlowUntil() {
        return givenUp ? 0 : Math.max(recoveringUntil, deliveries.inFlowUntil());
    }

    boolean isInFlow() {
        return inFlowUntil() > 0;
    }

    void reportLost(List<Range> lost) {
        if (!lost.isEmpty()) {
            Ranges merged = Ranges.of(lost);
            String offsets = merged.stream().limit(20).map(Range::toString).collect(Collectors.joining(", "));
            context.alarms()
                    .bulletins()
                    .error("Events of " + place + " were removed from Kafka before they were"
                            + " processed: offsets " + offsets + (merged.rangeCount() > 20 ? " and more" : "")
                            + ". Reading goes on after them, and ReconcileEvents reports them. Give the topic a longer"
                            + " retention or compaction lag than the flow can fall behind.");
        }
    }

    /** A pattern that delivered its own group's dead letters would park them again and again. */
    private boolean isOwnLetter(Event event) {
        if (event.headers().isEmpty()
                || !(context.subscription().topics() instanceof Topics.Matching)
                || DeadLetterHeaders.read(id.topic(), event.headers())
                        .filter(origin -> origin.group().equals(place.group()))
                        .isEmpty()) {
            return false;
        }
        if (!metOwnLetter) {
            metOwnLetter = true;
            context.alarms()
                    .bulletins()
                    .warn(
                            "The pattern in Topics matches " + place
                                    + ", which holds this group's own dead letters. They"
                                    + " stay there, and are not delivered. To replay them, read that topic with another Consumer Group ID.");
        }
        return true;
    }

    private Delivery open(List<Event> events, byte @Nullable [] key) {
        opened++;
        return deliveries.add(new Delivery(this, events, key), events);
    }

    /** Moves the cursor over offsets without an event. After a rewind, open ones among them have left the log. */
    private void passTo(long offset, List<Range> lost) {
        long polledBefore = Math.min(offset, ledger.next());
        if (cursor < polledBefore) {
            ledger.openWithin(new Range(cursor, polledBefore)).forEach(gone -> lost.addAll(ledger.vanished(gone)));
        }
        cursor = offset;
    }
}
