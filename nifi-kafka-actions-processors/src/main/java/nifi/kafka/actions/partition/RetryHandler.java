package nifi.kafka.actions.partition;

import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import nifi.kafka.actions.api.Outcome;
import nifi.kafka.actions.api.Request;
import nifi.kafka.actions.ledger.Receipt;
import nifi.kafka.actions.outage.OutageJudge;
import org.jspecify.annotations.Nullable;

/** Serves the requests of one call that want events to come again: counts the failure, and halves a batch. */
final class RetryHandler {
    private final OwnedPartition partition;
    private final Watchdog watchdog;
    private final OutageJudge judge;
    private final long now;
    private @Nullable Boolean mayGiveUp;

    RetryHandler(OwnedPartition partition, Watchdog watchdog, long now) {
        this.partition = partition;
        this.watchdog = watchdog;
        this.now = now;
        judge = partition.evidence.judge();
    }

    Outcome isolate(Request.Isolate request) {
        return refuseIfDone(request.receipt())
                .orElseGet(() -> resend(request.receipt(), request.delay(), delivery -> {
                    delivery.isolated = true;
                    delivery.halve = true;
                }));
    }

    /** Ask for the outcome after the whole call, so that the judge knows all its failures before an event is given up. */
    Supplier<Outcome> retry(Request.Retry request) {
        Receipt receipt = request.receipt();
        Optional<Outcome> refusal = refuseIfDone(receipt);
        if (refusal.isPresent()) {
            return refusal::get;
        }
        List<Delivery> failing = partition.deliveries.overlapping(receipt.range()).stream()
                .filter(delivery -> delivery.failedAttempt < receipt.attempt().number())
                .toList();
        for (Delivery delivery : failing) {
            delivery.failedAttempt = receipt.attempt().number();
            if (request.pauses()) {
                partition.evidence.failed(
                        delivery, request.flowFile(), request.merged() || delivery.count < receipt.events());
            } else {
                partition.evidence.failedWithoutPause(delivery);
            }
        }
        return () -> decide(request, failing);
    }

    private Outcome decide(Request.Retry request, List<Delivery> failing) {
        Receipt receipt = request.receipt();
        boolean comesAnyway = failing.isEmpty() && partition.spent.contains(receipt);
        if (request.last() && !comesAnyway && (!request.pauses() || mayGiveUp())) {
            return Outcome.EXHAUSTED;
        }
        int failures = receipt.attempt().failures() + 1;
        // A merge's failure may be another event's. If it is merged again it counts, or it would come round for ever.
        boolean isOwn =
                receipt.events() == 1 && (!request.merged() || receipt.attempt().isolated());
        if (isOwn && !request.last() && !(request.pauses() && judge.isOutage())) {
            partition.ledger.failures().raise(receipt.range().first(), failures);
        }
        failing.forEach(delivery -> delivery.failures = failures);
        return resend(receipt, request.delay(), delivery -> {
            // A batch comes again whole once, since most failures pass.
            delivery.halve = failures > 1 || receipt.attempt().isolated();
            delivery.isolated |= delivery.halve || delivery.count == 1 || request.merged();
        });
    }

    private boolean mayGiveUp() {
        mayGiveUp = Objects.requireNonNullElseGet(mayGiveUp, () -> judge.mayGiveUp(now));
        return mayGiveUp;
    }

    private Optional<Outcome> refuseIfDone(Receipt receipt) {
        if (receipt.state() != Receipt.State.FRESH || !partition.ledger.isDone(receipt.range())) {
            return Optional.empty();
        }
        return Optional.of(
                Outcome.failed(
                        "Offset " + receipt.range() + " of " + partition.place
                                + " is done already, and cannot come again. "
                                + (partition.source.doneOnRead()
                                        ? "Set Commit Strategy to Manual to retry events."
                                        : "That is harmless for a duplicate. Otherwise another FlowFile of this event was committed too early: set Partial FlowFiles to Wait For All Parts.")));
    }

    private Outcome resend(Receipt receipt, Duration delay, Consumer<Delivery> sayHow) {
        int attempt = receipt.attempt().number();
        partition.inherited.forget(receipt);
        List<Delivery> deliveries = partition.deliveries.overlapping(receipt.range());
        if (deliveries.stream().mapToInt(delivery -> delivery.count).sum() < receipt.events()) {
            // The partition is being read again, so the events come anyway.
            partition.spent.spendWithoutDelivery(receipt);
        }
        for (Delivery delivery : deliveries) {
            boolean isFirstToAsk = !partition.spent.contains(delivery, attempt);
            // A batch that has been read again already goes out as it is.
            if (isFirstToAsk || (delivery.state == Delivery.State.WAITING && delivery.attempts == attempt)) {
                sayHow.accept(delivery);
            }
            if (isFirstToAsk) {
                watchdog.heardOf(delivery, attempt, true);
                partition.resend(delivery, delay.toMillis(), each -> {
                    partition.spent.spend(each, receipt);
                    each.timedOut = false;
                });
            }
        }
        return Outcome.ACCEPTED;
    }
}
