package nifi.kafka.actions.partition;

import nifi.kafka.actions.api.Clock;
import nifi.kafka.actions.api.GroupPartition;
import nifi.kafka.actions.ledger.Ledger;
import nifi.kafka.actions.ledger.Range;
import nifi.kafka.actions.outage.FailingStretch;
import nifi.kafka.actions.outage.Failure;
import nifi.kafka.actions.outage.OutageJudge;

/**
 * Tells the judge how one partition's deliveries fare.
 *
 * @param successesBefore the judge's count when the partition came
 */
public record OutageEvidence(
        GroupPartition place,
        Ledger ledger,
        Deliveries deliveries,
        KeyQueues keyQueues,
        OutageJudge judge,
        long successesBefore,
        Clock clock) {
    /** The events that are open or done, from the first failed one on, as the judge weighs them. */
    public FailingStretch survey() {
        FailingStretch stretch = new FailingStretch();
        long from = 0;
        for (Delivery delivery : deliveries.stream().toList()) {
            if (!stretch.isEmpty() && from < delivery.range.first()) {
                stretch.done(doneBetween(from, delivery.range.first()));
            }
            from = delivery.range.next();
            Failure failure = delivery.failure;
            // Events that failed in company say nothing while they are on their way to speak for themselves.
            if (failure != null
                    && judge.isEvidence(failure)
                    && (!failure.shared() || delivery.state == Delivery.State.WAITING)) {
                stretch.failed(failure.flowFile(), delivery.count);
            } else if (failure != null) {
                stretch.failedEarlier(failure);
            } else if (delivery.succeeded) {
                stretch.done(delivery.count);
            } else {
                stretch.undecided(delivery.count);
            }
        }
        stretch.done(doneBetween(from, Long.MAX_VALUE));
        return stretch;
    }

    /** An outage has begun, so the failures that showed it do not count. Those of events that were found bad still do. */
    public void forgiveFailures() {
        ledger.failures()
                .retain(offset -> deliveries.overlapping(Range.of(offset)).stream()
                        .anyMatch(delivery -> delivery.failure != null && judge.isRefuted(delivery.failure)));
    }

    /**
     * What was done before the partition came says nothing of the sink until something has got through since. In an
     * outage, the events that wait behind a failed key would fail too, so each outweighs one that is done.
     */
    private long doneBetween(long from, long until) {
        long done = judge.successes() > successesBefore ? ledger.doneBetween(from, until) : 0;
        long end = Math.min(until, keyQueues.linedUpBelow());
        if (!judge.isOutage() || end <= from) {
            return done;
        }
        return Math.max(0, done - Range.total(ledger.openWithin(new Range(from, end))));
    }

    void failed(Delivery delivery, long flowFile, boolean shared) {
        delivery.succeeded = false;
        delivery.failure = judge.failed(place, delivery.failure, flowFile, shared, delivery.count);
    }

    /** Pause On Outage is off. If it was on before, the operator has decided that the events are bad. */
    void failedWithoutPause(Delivery delivery) {
        if (delivery.failure != null && judge.isEvidence(delivery.failure)) {
            judge.convict();
        }
        delivery.failure = null;
    }

    /** Call it before the events are finished. Under After Loop they stay open, so the delivery keeps the fact. */
    void succeeded(Range range, int attempt) {
        for (Delivery delivery : deliveries.overlapping(range)) {
            if (!delivery.succeeded && attempt > delivery.failedAttempt) {
                judge.succeeded(place, delivery.failure, delivery.count, clock.millis());
                delivery.failure = null;
                delivery.succeeded = true;
            }
        }
    }
}
