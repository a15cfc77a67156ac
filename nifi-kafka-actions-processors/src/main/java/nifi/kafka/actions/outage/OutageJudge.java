package nifi.kafka.actions.outage;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import nifi.kafka.actions.api.GroupPartition;
import org.jspecify.annotations.Nullable;

/**
 * Decides for one member whether failures come from an outage or from poison.
 *
 * <p>It suspects an outage when three FlowFiles have failed, most events from those on have failed too, and newer
 * events do not speak against it. A suspicion that lasts is an outage. That ends when an event that had failed gets
 * through, so the sink is back; or when newer events get through, so the failed ones are bad.
 */
public final class OutageJudge {
    static final int MIN_FAILURES = 3;

    /** Long enough for the halves of a failed batch to get through. */
    private static final long SUSPICION_MILLIS = 4_000;
    /** So many newer events in a row do not go around a sink by chance. */
    private static final int LONG_RUN = 100;
    /** A short run will do once nothing has followed it for this long. */
    private static final long QUIET_MILLIS = 3_000;
    /** Fewer events in a row that had failed only in company may have gone around the sink. */
    private static final int SHORT_RUN = 10;

    private static final long AFTERMATH_MILLIS = 60_000;
    private static final long RARE_REVIEW_MILLIS = 5_000;

    private enum State {
        HEALTHY,
        SUSPECTED,
        OUTAGE
    }

    public final ProbePace probes = new ProbePace();

    private final Function<GroupPartition, FailingStretch> survey;
    private final Set<GroupPartition> troubled = new HashSet<>();
    private final FailureRun run = new FailureRun();
    private final boolean ordered;
    private State state = State.HEALTHY;

    private long serial;
    /** Failures up to this serial are no evidence: they are from a past outage, or of events that were found bad. */
    private long judgedUpTo;
    /** Those up to this one are evidence again if they recur. */
    private long recoveredAt;
    /** Newer events have got through after those up to this one, so the pieces of such a batch are no evidence either. */
    private long refutedUpTo;

    private boolean wasRefuted;
    private long successes;
    private long reviewedAt;
    private long endedAt = -AFTERMATH_MILLIS;
    private long suspectedAt;
    private long succeededAt;
    private long doneSinceFailure;
    /** Events that had failed and have succeeded, since the last failure. */
    private long recovering;
    /** Events of partitions without a failing stretch that have succeeded since the suspicion could begin. */
    private long doneElsewhere;
    /** Failed FlowFiles that were given up with no success since. Ordering or a slow topic shows them one at a time. */
    private int givenUp;
    /** Events of the last outage that have failed again, in a row. What succeeded around them meanwhile says nothing. */
    private int relapses;

    public OutageJudge(boolean ordered, Function<GroupPartition, FailingStretch> survey) {
        this.ordered = ordered;
        this.survey = survey;
    }

    public boolean isOutage() {
        return state == State.OUTAGE;
    }

    /** New events are also probed for a while after an outage. Its failed events may fill the flow, and hide a second one. */
    public boolean wantsProbes(long now) {
        return isOutage() || now - endedAt < AFTERMATH_MILLIS;
    }

    /** How many deliveries have got through so far. */
    public long successes() {
        return successes;
    }

    public boolean isEvidence(Failure failure) {
        return failure.serial() > judgedUpTo;
    }

    /** Whether newer events have refuted the failure, or an outage has ended since. */
    public boolean isRefuted(Failure failure) {
        return failure.serial() <= refutedUpTo;
    }

    /** Takes note of a failed attempt, and returns what the delivery has to keep of it. */
    public Failure failed(GroupPartition place, @Nullable Failure before, long flowFile, boolean shared, int events) {
        troubled.add(place);
        recovering = 0;
        if (before != null && before.serial() > recoveredAt && (!before.shared() || isRefuted(before))) {
            return new Failure(before.serial(), flowFile, shared);
        }
        if (before == null || !before.shared()) {
            run.failed();
        } else if (events == 1) {
            run.failedAlone();
        }
        relapses += before == null || before.serial() > recoveredAt ? 0 : 1;
        doneSinceFailure = 0;
        doneElsewhere = state == State.HEALTHY ? 0 : doneElsewhere;
        return new Failure(++serial, flowFile, shared);
    }

    public void succeeded(GroupPartition place, @Nullable Failure before, int events, long now) {
        successes++;
        succeededAt = now;
        doneSinceFailure += events;
        relapses = state == State.HEALTHY ? 0 : relapses;
        givenUp = 0;
        doneElsewhere += troubled.contains(place) ? 0 : events;
        probes.succeeded(before != null);
        run.succeeded(events);
        recovering += before == null ? 0 : events;
        if (before != null && (!before.shared() || recovering >= SHORT_RUN)) {
            suspectedAt = now;
            relapses = 0;
            if (isOutage()) {
                convict();
            }
            if (!isEvidence(before)) {
                recoveredAt = judgedUpTo;
            }
        }
    }

    /** Whether an event that has had its last attempt may be given up. */
    public boolean mayGiveUp(long now) {
        int failures = review(now);
        if (state != State.HEALTHY) {
            return false;
        }
        // A parked event looks like one that has succeeded, so the failures so far cannot be weighed again.
        convict();
        givenUp = Math.max(givenUp, failures);
        run.gaveUp(now);
        return true;
    }

    /** Takes the events that have failed so far for bad, and ends an outage. */
    public void convict() {
        judgedUpTo = serial;
        refutedUpTo = isOutage() || wasRefuted ? serial : refutedUpTo;
        endedAt = isOutage() ? reviewedAt : endedAt;
        relapses = 0;
        givenUp = state == State.HEALTHY ? givenUp : 0;
        state = State.HEALTHY;
    }

    /** Weighs the evidence. Returns how many failed FlowFiles speak for an outage, less the batches, whose pieces will. */
    public int review(long now) {
        if (isOutage() && reviewedAt - succeededAt >= QUIET_MILLIS && now - reviewedAt < RARE_REVIEW_MILLIS) {
            // Little changes without a success, and a survey of all that waits is dear.
            return MIN_FAILURES;
        }
        reviewedAt = now;
        List<FailingStretch> stretches = surveyTroubled();
        wasRefuted = isOutageRefuted(stretches, now);
        int failures = wasRefuted ? 0 : failures(stretches);
        if (isOutage()) {
            if (wasRefuted) {
                convict();
            }
        } else if (failures < MIN_FAILURES || (ordered && !run.isTelling(sum(stretches, it -> it.deliveries), now))) {
            state = State.HEALTHY;
        } else if (state == State.HEALTHY) {
            state = State.SUSPECTED;
            // The evidence comes and goes while pieces are on their way. Only a success starts the wait anew.
            suspectedAt = succeededAt < suspectedAt ? suspectedAt : now;
        } else if (now - suspectedAt >= SUSPICION_MILLIS) {
            state = State.OUTAGE;
            probes.begin(now);
        }
        return failures - (int) sum(stretches, it -> it.batches);
    }

    private List<FailingStretch> surveyTroubled() {
        List<FailingStretch> stretches = new ArrayList<>();
        for (GroupPartition place : List.copyOf(troubled)) {
            FailingStretch stretch = survey.apply(place);
            if (stretch.isEmpty()) {
                troubled.remove(place);
            } else {
                stretches.add(stretch);
            }
        }
        return stretches;
    }

    private int failures(List<FailingStretch> stretches) {
        int flowFiles = (int) stretches.stream()
                .flatMap(it -> it.flowFiles.stream())
                .distinct()
                .count();
        return relapses >= MIN_FAILURES ? MIN_FAILURES : flowFiles + (flowFiles == 0 ? 0 : givenUp);
    }

    /** Whether most events have succeeded after all, or the failures have given way to a run of successes. */
    private boolean isOutageRefuted(List<FailingStretch> stretches, long now) {
        boolean isQuiet = now - succeededAt >= QUIET_MILLIS && sum(stretches, it -> it.undecided) == 0;
        int convincingRun = isQuiet ? MIN_FAILURES : LONG_RUN;
        if (relapses >= MIN_FAILURES || stretches.isEmpty()) {
            return doneSinceFailure >= convincingRun;
        }
        long between = sum(stretches, it -> it.between);
        long after = sum(stretches, it -> Math.max(0, it.doneAfter));
        // Events that go around the sink lie between the failed ones, and not only after them.
        return between + after + doneElsewhere >= sum(stretches, it -> it.failed)
                || (after > 4 * between && after >= convincingRun);
    }

    private static long sum(List<FailingStretch> stretches, ToLongFunction<FailingStretch> figure) {
        return stretches.stream().mapToLong(figure).sum();
    }
}
