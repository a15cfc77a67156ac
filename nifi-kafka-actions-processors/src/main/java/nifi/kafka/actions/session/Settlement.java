package nifi.kafka.actions.session;

import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import nifi.kafka.actions.ledger.Ledger;
import nifi.kafka.actions.ledger.Part;
import nifi.kafka.actions.ledger.Range;
import nifi.kafka.actions.ledger.Ranges;
import nifi.kafka.actions.ledger.Receipt;
import nifi.kafka.actions.ledger.TopicIds;

/** Applies what the flow says about events to the partition that they belong to. */
final class Settlement {
    private static final Outcome PARTS_AWAITED = Outcome.pending("Other parts of this delivery are awaited. If the flow"
            + " drops parts on purpose, set Partial FlowFiles to Complete The Events.");
    private static final Outcome BATCH_AWAITED = Outcome.pending("The rest of the batch is awaited (After Loop).");
    private static final Outcome SUPERSEDED =
            Outcome.pending("Another FlowFile of this attempt asked for a retry, so the events will come again.");

    /** NiFi stamps a FlowFile by the wall clock, in whole milliseconds. */
    private static final long CLOCK_SLACK_MILLIS = 50;

    private final Context context;
    private final Watchdog watchdog;
    private final Recovery recovery;

    Settlement(Context context, Watchdog watchdog, Recovery recovery) {
        this.context = context;
        this.watchdog = watchdog;
        this.recovery = recovery;
    }

    /** What a request comes to. It is asked only after the whole call is applied: a later part may complete an earlier. */
    private interface Verdict extends Supplier<Confirmations.Answer> {}

    void settle(OwnedPartition partition, Call call) {
        List<Request> requests = call.requests();
        Verdict[] verdicts = new Verdict[requests.size()];
        // Lowest offset first, or an Up To Offset would skip the events of FlowFiles that came in the same call.
        IntStream.range(0, verdicts.length)
                .boxed()
                .sorted(Comparator.comparingLong(
                        index -> requests.get(index) instanceof Request.UpTo upTo ? upTo.offset() : 0))
                .forEachOrdered(index -> verdicts[index] = apply(partition, requests.get(index)));
        partition.confirmations.changed();
        partition.confirmations.answerOnceConfirmed(
                call,
                Arrays.stream(verdicts).map(Verdict::get).toList(),
                context.now() + context.timing().commitTimeout().toMillis());
    }

    private Verdict apply(OwnedPartition partition, Request request) {
        Receipt receipt = request.receipt();
        if (receipt != null && !partition.ledger.isCurrent(receipt)) {
            return known(
                    request instanceof Request.MayPark
                            ? mayParkOutdated(partition, receipt)
                            : Outcome.outdated(partition.place));
        }
        return switch (request) {
            case Request.Acknowledge acknowledge -> acknowledge(partition, acknowledge);
            case Request.AcknowledgeOffsets named -> acknowledgeOffsets(partition, named);
            case Request.MayPark ignored -> known(Outcome.ACCEPTED);
            case Request.Parked parked -> {
                hear(partition, parked, parked.receipt(), true);
                Range range = parked.receipt().range();
                // An event that CommitOffsets has finished is processed, whatever else becomes of it.
                if (!partition.ledger.isDone(range)
                        || (parked.newLetter() && parked.receipt().source().doneOnRead())) {
                    partition.ledger.countAsParked(range.first());
                }
                finish(partition, parked.receipt(), Delivery.State.PARKED);
                yield ifDone(partition, range, BATCH_AWAITED);
            }
            case Request.Resend resend -> known(resend(partition, resend));
            case Request.UpTo upTo -> upTo(partition, upTo);
        };
    }

    /** An event of an earlier epoch is parked only if it will not come again: then its FlowFile may be all that is left. */
    private static Outcome mayParkOutdated(OwnedPartition partition, Receipt receipt) {
        String topicId = receipt.source().topicId();
        boolean recreated = !topicId.equals(partition.source.topicId()) && !topicId.equals(TopicIds.NONE);
        return recreated || partition.ledger.isDone(receipt.range())
                ? Outcome.ACCEPTED
                : Outcome.notParked(Outcome.outdated(partition.place));
    }

    private Verdict acknowledge(OwnedPartition partition, Request.Acknowledge request) {
        Receipt receipt = request.receipt();
        Part part = request.part();
        if (partition.ledger.isDone(receipt.range())) {
            return ifDone(partition, receipt.range(), SUPERSEDED);
        }
        if (isSpent(partition, receipt)) {
            return known(SUPERSEDED);
        }
        boolean whole = partition.parts.completes(receipt, part);
        hear(partition, request, receipt, whole && partition.deliveries.awaitsNoOther());
        if (!whole) {
            return ifDone(
                    partition,
                    receipt.range(),
                    part instanceof Part.Nothing nothing ? Outcome.pending(nothing.why()) : PARTS_AWAITED);
        }
        finish(partition, receipt, Delivery.State.ARRIVED);
        return ifDone(partition, receipt.range(), BATCH_AWAITED);
    }

    private Verdict acknowledgeOffsets(OwnedPartition partition, Request.AcknowledgeOffsets named) {
        Range range = named.leastRange();
        if (isOutdated(partition, named.descent(), range.first())) {
            return known(Outcome.outdated(partition.place));
        }
        for (Delivery delivery : partition.deliveries.overlapping(Range.of(range.first()))) {
            // After a restart, a longer batch may start at the same offset.
            if (delivery.range.equals(Range.through(range.first(), named.last().orElse(delivery.range.last())))
                    && delivery.count == named.events().orElse(delivery.count)
                    && delivery.attempts > 0) {
                Receipt.Attempt attempt = new Receipt.Attempt(delivery.attempts, delivery.failures, delivery.isolated);
                return acknowledge(
                        partition,
                        new Request.Acknowledge(
                                new Receipt(
                                        delivery.attempts,
                                        partition.source,
                                        delivery.range,
                                        delivery.leaderEpoch,
                                        delivery.count,
                                        delivery.count,
                                        attempt,
                                        Receipt.State.FRESH),
                                named.part()));
            }
        }
        return ifDone(
                partition,
                range,
                Outcome.failed("The FlowFile has no receipt, and no open delivery of " + partition.place
                        + " has offset " + range + ". Keep the kafka.receipt attribute on the FlowFile."));
    }

    /** Whether a FlowFile without a receipt may be from another event than the one that is open at the offset. */
    private boolean isOutdated(OwnedPartition partition, Request.Descent descent, long offset) {
        return descent.isFromOtherThan(partition.source.topicId())
                || partition.deliveries.overlapping(Range.of(offset)).stream()
                        .anyMatch(delivery -> descent.eventId()
                                .filter(id -> id.offset() == delivery.range.last()
                                        && id.time().isEmpty())
                                .map(id -> id.leaderEpoch() != delivery.leaderEpoch)
                                .orElse(descent.age().toMillis()
                                        > context.now() - delivery.firstSentAt + CLOCK_SLACK_MILLIS));
    }

    private void finish(OwnedPartition partition, Receipt receipt, Delivery.State inBatch) {
        partition.parts.forget(receipt.range());
        if (context.uses(Subscription.CommitStrategy.AFTER_LOOP)) {
            recovery.arrived(partition, receipt.range());
            partition.deliveries.settleInBatch(receipt.range(), inBatch);
        } else {
            partition.ledger.finish(receipt);
            partition.deliveries.closeDone(receipt.range());
        }
    }

    private Outcome resend(OwnedPartition partition, Request.Resend request) {
        Receipt receipt = request.receipt();
        if (receipt.state() == Receipt.State.FRESH && partition.ledger.isDone(receipt.range())) {
            return Outcome.failed(
                    "Offset " + receipt.range() + " of " + partition.place + " is done already, and cannot come again. "
                            + (context.uses(Subscription.CommitStrategy.AFTER_EACH_READ)
                                    ? "Set Commit Strategy to Manual to retry events."
                                    : "That is harmless for a duplicate. Otherwise a clone or another part of this FlowFile was committed too early."));
        }
        List<Delivery> deliveries = hear(partition, request, receipt, true);
        if (deliveries.stream().mapToInt(delivery -> delivery.count).sum() < receipt.events()) {
            // The partition is being read again, so the events will come, unless another part finishes them first.
            partition.inheritedRetries.add(receipt, partition.ledger.position());
        }
        for (Delivery delivery : deliveries) {
            delivery.failures = Math.max(delivery.failures, receipt.attempt().failures() + (request.failed() ? 1 : 0));
            delivery.isolated = true;
            if (delivery.spentThrough < receipt.attempt().number()) {
                partition.parts.forget(delivery.range);
                partition.deliveries.resend(delivery, request.delay().toMillis(), each -> {
                    each.attempts = Math.max(each.attempts, receipt.attempt().number());
                    each.spentThrough = each.attempts;
                    each.timedOut = false;
                });
            }
        }
        return Outcome.ACCEPTED;
    }

    private Verdict upTo(OwnedPartition partition, Request.UpTo request) {
        long offset = request.offset();
        Ledger ledger = partition.ledger;
        if (offset == 0) {
            return known(
                    partition.confirmations.hasEpoch()
                            ? Outcome.recorded(ledger.recorded().checkpoint().position(), 0)
                            : Outcome.UNDECIDED);
        }
        Receipt receipt = request.receipt();
        if (receipt != null) {
            if (isSpent(partition, receipt)) {
                return known(SUPERSEDED);
            }
            hear(partition, request, receipt, true);
        } else if (isOutdated(partition, request.descent(), offset - 1)) {
            return known(Outcome.outdated(partition.place));
        }
        long delivered = Math.max(
                partition.deliveredUntil, receipt == null ? 0 : receipt.range().next());
        Range range = new Range(0, offset);
        if ((offset > delivered && !ledger.isDone(new Range(delivered, offset)))
                || partition.keyLines.holdsEventBelow(offset)) {
            return known(Outcome.failed("Offset " + offset + " lies past events of " + partition.place
                    + " that have not been delivered (the last one delivered is below " + delivered
                    + "), so nothing was committed. Give the last processed offset plus 1."));
        }
        List<Range> own = receipt == null
                ? partition.deliveries.overlapping(Range.of(range.last())).stream()
                        .map(delivery -> delivery.range)
                        .toList()
                : request.receipts().stream()
                        .filter(ledger::isCurrent)
                        .map(Receipt::range)
                        .toList();
        own.stream()
                .filter(it -> it.first() < offset)
                .forEach(it -> ledger.finish(new Range(it.first(), Math.min(offset, it.next()))));
        ledger.skipBelow(offset);
        partition.parts.forget(range);
        Ranges ownOffsets = Ranges.of(own);
        int passed = (int) partition.deliveries.closeDone(range).stream()
                .filter(delivery -> !ownOffsets.overlaps(delivery.range))
                .count();
        return () -> new Confirmations.OnceRecorded(range, passed);
    }

    /** Tells the watchdog that the receipt's FlowFile is alive, and returns its deliveries. */
    private List<Delivery> hear(OwnedPartition partition, Request request, Receipt receipt, boolean endsAttempt) {
        // The request that finishes a delivery cannot come twice, so it need not be remembered.
        boolean isFinal = endsAttempt
                && request instanceof Request.Acknowledge
                && !context.uses(Subscription.CommitStrategy.AFTER_LOOP);
        List<Delivery> deliveries = partition.deliveries.overlapping(receipt.range());
        for (Delivery delivery : deliveries) {
            if (isFinal || delivery.isNews(request)) {
                watchdog.heardOf(delivery, receipt.attempt().number(), endsAttempt);
            }
        }
        return deliveries;
    }

    /** Whether a FlowFile of the receipt's attempt has asked for a retry. */
    private static boolean isSpent(OwnedPartition partition, Receipt receipt) {
        for (Delivery delivery : partition.deliveries.overlapping(receipt.range())) {
            if (delivery.spentThrough >= receipt.attempt().number()) {
                return true;
            }
        }
        return partition.inheritedRetries.contains(receipt);
    }

    private static Verdict known(Outcome outcome) {
        return () -> new Confirmations.Known(outcome);
    }

    private static Verdict ifDone(OwnedPartition partition, Range range, Outcome otherwise) {
        return () -> partition.ledger.isDone(range)
                ? new Confirmations.OnceRecorded(range, 0)
                : new Confirmations.Known(otherwise);
    }
}
