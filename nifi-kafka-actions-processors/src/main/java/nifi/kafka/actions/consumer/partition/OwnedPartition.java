package nifi.kafka.actions.consumer.partition;

import java.util.Collection;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.SortedMap;
import java.util.stream.Stream;
import nifi.kafka.actions.common.Bulletins;
import nifi.kafka.actions.common.Clock;
import nifi.kafka.actions.consumer.Outcome;
import nifi.kafka.actions.consumer.Subscription;
import nifi.kafka.actions.kafka.Event;
import nifi.kafka.actions.kafka.GroupPartition;
import nifi.kafka.actions.kafka.Topics;
import nifi.kafka.actions.ledger.Checkpoint;
import nifi.kafka.actions.ledger.Ledger;
import nifi.kafka.actions.ledger.Range;
import nifi.kafka.actions.ledger.Ranges;
import nifi.kafka.actions.ledger.Receipt;
import org.jspecify.annotations.Nullable;

/** All that a member holds for one partition, from finding its start until letting it go. */
public final class OwnedPartition {
    /** A partition goes through these states in order, and may skip some. */
    private enum State {
        /** The lineage is asked which of its events are in the flow already. */
        AWAITING_LINEAGE,
        /** FlowFiles from before a clean stop may still finish its events, so none goes out yet. */
        AWAITING_EARLIER_RUN,
        DELIVERING,
        /** Nothing more goes out, and the FlowFiles in the flow are awaited. */
        HANDING_OVER,
        /** Handover Wait has expired, so the last commit records no handover, and the next owner starts at once. */
        GIVEN_UP,
        RELEASED
    }

    public final GroupPartition partitionId;
    public final Ledger ledger;
    public final Backlog backlog;
    public final KeyQueues keyQueues;
    public final Deliveries deliveries;
    public final Confirmations confirmations;
    public final PartitionReader reader;
    public final Receipt.Source source;

    final Retries retries;
    final Completion completion;
    final CommitRule rule;
    final SpentAttempts spent;
    final InheritedDeliveries inherited = new InheritedDeliveries();
    final Subscription subscription;

    /** Whether the flow commits by the lineage, as far as its last acknowledgement shows. */
    boolean followsLineage = true;

    /** Whether Up To Offset has passed open events, so that an event may be done and not processed. */
    boolean hasSkipped;

    private final Clock clock;
    private State state = State.AWAITING_LINEAGE;
    /** The offset after the last event that the previous run left in the flow, while those events are awaited; else 0. */
    private long earlierRunUntil;
    /** The offset after the highest event that is known to have been handed out. */
    long deliveredUntil;

    private long deliveriesOpened;

    public OwnedPartition(
            Subscription subscription,
            int node,
            GroupPartition partitionId,
            PartitionStart start,
            DeliverySchedule schedule,
            Retries retries,
            Clock clock,
            Bulletins bulletins) {
        this.subscription = subscription;
        this.partitionId = partitionId;
        this.clock = clock;
        Checkpoint origin = start.checkpoint();
        boolean doneOnRead = subscription.strategy() == Subscription.CommitStrategy.AFTER_EACH_READ;
        source = new Receipt.Source(
                partitionId.group(),
                partitionId.topic(),
                partitionId.partition(),
                origin.topicId(),
                origin.epoch(),
                node,
                doneOnRead);
        earlierRunUntil = origin.handover().node() == node ? origin.handover().until() : 0;
        deliveredUntil = Math.max(origin.position(), origin.handover().until());

        ledger = new Ledger(origin, start.leaderEpoch());
        hasSkipped = origin.tally().skipped().count() > 0;
        backlog = new Backlog(ledger);
        keyQueues = new KeyQueues(backlog, ledger);

        deliveries = new Deliveries(subscription, clock, schedule, ledger, keyQueues);
        spent = new SpentAttempts(ledger, deliveries);
        this.retries = retries;
        confirmations = new Confirmations(partitionId, ledger.committed(), start.inherited(), clock);
        completion = new Completion(partitionId, ledger, deliveries, confirmations, bulletins);

        rule = subscription.strategy() == Subscription.CommitStrategy.AFTER_LOOP
                ? new WholeBatchRule(ledger, backlog, deliveries, completion, earlierRunUntil)
                : (receipt, parked) -> completion.finish(receipt);
        reader = new PartitionReader(
                partitionId, start, subscription.topics(), ledger, backlog, completion, rule, bulletins);
    }

    public boolean awaitsLineage() {
        return state == State.AWAITING_LINEAGE;
    }

    public boolean awaitsEarlierRun() {
        return earlierRunUntil > 0;
    }

    /** Takes over the deliveries that the lineage shows in the flow. Returns whether there were any. */
    public boolean inherit(Collection<Receipt> inFlow) {
        advanceTo(awaitsEarlierRun() ? State.AWAITING_EARLIER_RUN : State.DELIVERING);
        if (rule.inherits() && deliveriesOpened == 0) {
            inFlow.stream()
                    .filter(it -> it.source().equals(source)
                            && ledger.isCurrent(it)
                            && !ledger.isDone(it.range())
                            && !spent.contains(it))
                    .forEach(it -> {
                        inherited.add(it);
                        delivered(it.range());
                    });
        }
        return !inherited.isEmpty();
    }

    /** Stops waiting once that run's events are done or the wait has expired. True if the caller must seek to the cursor. */
    public boolean checkEarlierRun(boolean expired) {
        rule.reconsider();
        // Dropping the events that are done makes room to read on, which is how the position moves.
        backlog.peek();
        if (!expired && !ledger.isDone(new Range(0, earlierRunUntil))) {
            return false;
        }
        earlierRunUntil = 0;
        confirmations.changed();
        advanceTo(State.DELIVERING);
        boolean readAgain = rule.endEarlierRun();
        if (readAgain) {
            reader.rewind();
        }
        return readAgain;
    }

    public void handOver() {
        advanceTo(State.HANDING_OVER);
    }

    public void giveUpOnFlow() {
        advanceTo(State.GIVEN_UP);
    }

    /** Forgets all deliveries and payloads, and gives whoever still waits for a commit this answer. */
    public void release(Outcome answer) {
        advanceTo(State.RELEASED);
        deliveries.abandon();
        backlog.dropWhile(event -> true);
        keyQueues.clear();
        confirmations.abandon(answer);
    }

    public boolean isLeaving() {
        return state.compareTo(State.HANDING_OVER) >= 0;
    }

    public boolean isReleased() {
        return state == State.RELEASED;
    }

    /** Whether FlowFiles are awaited that may still finish events. */
    public boolean isInFlow() {
        return inFlowUntil() > 0;
    }

    /** Whether all that was read is done and committed. */
    public boolean isAtRest() {
        return ledger.openRuns() == 0 && !confirmations.isBehind();
    }

    /** Whether anything may go out at all. */
    public boolean isOpenForDelivery() {
        return state == State.DELIVERING && confirmations.hasEpoch();
    }

    /** Whether the backlog cannot go out now, however many slots are free. */
    public boolean isBlocked() {
        boolean outOfTurn = subscription.ordering() == Subscription.Ordering.PARTITION && deliveries.size() > 0;
        return !isOpenForDelivery() || outOfTurn || rule.holdsNewEvents() || keyQueues.isJammed();
    }

    public boolean hasNewEvents() {
        return (backlog.size() > 0 && !isBlocked()) || (keyQueues.hasReleased() && isOpenForDelivery());
    }

    /** Makes the next delivery out of the backlog, if ordering allows one. One that is in the flow already is {@linkplain Delivery#isSent sent}. */
    public @Nullable Delivery cut(int maxEvents, long maxBytes, long maxWaitingBytes, boolean mayKeep) {
        if (subscription.ordering() == Subscription.Ordering.KEY) {
            Event event = keyQueues.next(maxWaitingBytes);
            return event == null ? null : open(List.of(event), event.key(), mayKeep);
        }
        Event first = backlog.peek();
        // Replayed letters come from different source offsets and partitions, so each is a delivery of its own.
        boolean batched = subscription.batched() && !Topics.isReplay(partitionId.topic());
        return first == null
                ? null
                : open(
                        backlog.takeConsecutive(batched ? maxEvents : 1, maxBytes, inherited.limitFrom(first.offset())),
                        null,
                        mayKeep);
    }

    /** How many deliveries of new events have been made. */
    public long deliveriesOpened() {
        return deliveriesOpened;
    }

    /** The lowest delivery that waits to go out again, if it may. */
    public @Nullable Delivery nextRedelivery() {
        return isOpenForDelivery() ? deliveries.nextReady() : null;
    }

    /** Has the delivery come again, with those that the commit rule ties to it. */
    public void comeAgain(Delivery delivery, Cause cause) {
        long now = clock.millis();
        long dueAt = now + delivery.delayFor(cause, now);
        delivery.reshape(cause);
        rule.resentWith(delivery).forEach(each -> deliveries.postpone(each, cause, dueAt));
    }

    /** As {@link #comeAgain}, unless the commit rule has taken the delivery along with an earlier one. */
    public void comeAgainIfSent(Delivery delivery, Cause cause) {
        if (delivery.isSent()) {
            comeAgain(delivery, cause);
        }
    }

    /** Readies due deliveries with the events that were read again for them. An open event that is not among those is gone. */
    public void refill(List<Delivery> due, NavigableMap<Long, Event> found, int maxEvents) {
        Ranges present = Ranges.of(found.keySet().stream().map(Range::of).toList());
        completion.removed(due.stream()
                .flatMap(delivery -> ledger.openWithin(delivery.range).stream())
                .flatMap(open -> present.missingFrom(open).stream())
                .toList());
        for (Delivery delivery : due) {
            if (delivery.state() == Delivery.State.WAITING) {
                SortedMap<Long, Event> own = found.subMap(delivery.range.first(), delivery.range.next());
                deliveries.refill(delivery, own.values(), maxEvents);
            }
        }
        rule.reconsider();
    }

    /** Readies a due delivery whose events were kept. */
    public void refillFromMemory(Delivery due, int maxEvents) {
        deliveries.refill(due, due.events(), maxEvents);
        rule.reconsider();
    }

    /** The events in the ranges that are kept for DLQ tracking. */
    public Stream<Event> keptEvents(List<Range> ranges) {
        return ranges.stream()
                .flatMap(range -> deliveries.overlapping(range).stream())
                .flatMap(delivery -> delivery.events().stream());
    }

    /** A receipt for that one event, if it is open, whichever delivery holds it. */
    public Optional<Receipt> receiptFor(long offset) {
        var attempt = new Receipt.Attempt(1, 0, false);
        return ledger.leaderEpochIfOpen(offset)
                .map(epoch -> new Receipt(
                        0, source, Range.of(offset), epoch, 1, Receipt.Stamp.NONE, attempt, Receipt.State.FRESH));
    }

    /** The checkpoint to commit now, with that many characters for marks. */
    public Checkpoint propose(int roomForMarks) {
        long until = isLeaving() ? inFlowUntil() : earlierRunUntil;
        return ledger.propose(
                roomForMarks, until == 0 ? Checkpoint.Handover.NONE : new Checkpoint.Handover(source.node(), until));
    }

    void delivered(Range range) {
        deliveredUntil = Math.max(deliveredUntil, range.next());
    }

    /** The offset after the highest event that the flow may still finish, or 0 if there is none. */
    private long inFlowUntil() {
        return state.compareTo(State.GIVEN_UP) >= 0
                ? 0
                : Math.max(Math.max(earlierRunUntil, inherited.inFlowUntil(ledger)), deliveries.inFlowUntil());
    }

    private Delivery open(List<Event> events, byte @Nullable [] key, boolean mayKeep) {
        deliveriesOpened++;
        Delivery delivery = deliveries.add(new Delivery(partitionId, events, key), events, mayKeep);
        Receipt earlier = inherited.holding(delivery.range.first());
        if (earlier != null && ledger.isCurrent(earlier)) {
            deliveries.inherit(delivery, earlier);
        }
        return delivery;
    }

    private void advanceTo(State next) {
        if (next.compareTo(state) > 0) {
            state = next;
        }
    }
}
