package nifi.kafka.actions.consumer.member;

import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import nifi.kafka.actions.common.Bulletins;
import nifi.kafka.actions.common.Clock;
import nifi.kafka.actions.common.Throttle;
import nifi.kafka.actions.consumer.partition.Cause;
import nifi.kafka.actions.consumer.partition.Delivery;
import nifi.kafka.actions.consumer.partition.DeliverySchedule;
import nifi.kafka.actions.consumer.partition.OwnedPartition;
import nifi.kafka.actions.flow.FlowFinding;
import nifi.kafka.actions.flow.Verdict;
import nifi.kafka.actions.kafka.GroupPartition;

/**
 * Acts on the flow check: holds events back unless the path is safe, tells the operator, and has stuck events delivered again
 * once the path is changed.
 */
final class FlowGuard {
    /** A new member waits this long at most for findings that take the latest edits into account. */
    private static final long FRESH_MILLIS = 5_000;

    private static final long SWEEP_MILLIS = 500;

    /** The pause after an overrun. It lets the large runs that are under way end, so that they do not halve the limit again. */
    private static final long OVERRUN_PAUSE_MILLIS = 2_000;

    private static final long GROW_RUNS_MILLIS = 600_000;
    private static final int NAMED = 10;

    private final Supplier<Verdict> verdicts;
    private final DeliverySchedule schedule;
    private final Bulletins bulletins;
    private final Clock clock;
    private final int maxEvents;
    private final long askedAt;
    private final long startedAt;
    private final Throttle reminders = new Throttle();
    private Verdict verdict;
    private boolean isFresh;
    private Set<FlowFinding> told = Set.of();
    private long changedAt = -1;
    private long sweepAt;
    private int runLimit;
    private long limitedAt = -OVERRUN_PAUSE_MILLIS;

    FlowGuard(MemberSetup setup, DeliverySchedule schedule) {
        this.schedule = schedule;
        verdicts = setup.verdict();
        bulletins = setup.alarms().bulletins();
        clock = setup.clock();
        maxEvents = setup.subscription().maxEvents();
        runLimit = maxEvents;
        askedAt = setup.flow().watch().now();
        startedAt = clock.millis();
        verdict = verdicts.get();
    }

    /** Whether events may go out. */
    boolean isOpen() {
        return isFresh && verdict.state() == Verdict.State.SAFE && clock.millis() - limitedAt >= OVERRUN_PAUSE_MILLIS;
    }

    /** Whether events are held until the user changes something. */
    boolean isUnsafe() {
        return !verdict.findings(FlowFinding.Kind.UNSAFE).isEmpty();
    }

    /** The most events that one run of the processor may take. */
    int runLimit() {
        return runLimit;
    }

    void tick(Function<GroupPartition, OwnedPartition> owners) {
        Verdict before = verdict;
        verdict = verdicts.get();
        long now = clock.millis();
        isFresh |= verdict.freshUntil() >= askedAt || now - startedAt >= FRESH_MILLIS;
        changedAt = verdict.fingerprint() == before.fingerprint() ? changedAt : now - 1;
        if (verdict.recalledUntil() > before.recalledUntil() || verdict.overruns() > before.overruns()) {
            recall(owners, verdict.overruns() > before.overruns());
        } else if (runLimit < maxEvents && now - limitedAt >= GROW_RUNS_MILLIS) {
            runLimit = (int) Math.min(maxEvents, 2L * runLimit);
            limitedAt = now - OVERRUN_PAUSE_MILLIS;
        }
        if (isFresh && now >= sweepAt) {
            sweepAt = now + SWEEP_MILLIS;
            tell();
            // The lineage may report a wrong end some time after the change that has mended it.
            List<Delivery> ended = schedule.sentNoLaterThan(changedAt)
                    .filter(Delivery::hasEnded)
                    .toList();
            ended.forEach(it -> owners.apply(it.partitionId).comeAgainIfSent(it, Cause.Plain.LOST));
        }
    }

    /** Has all that is in the flow come again. After an overrun, that is in runs of half the size. */
    private void recall(Function<GroupPartition, OwnedPartition> owners, boolean isOverrun) {
        List<Delivery> sent = schedule.sentNoLaterThan(clock.millis()).toList();
        long events = sent.stream().mapToLong(it -> it.count).sum();
        boolean cannotHalve = isOverrun && Math.min(runLimit, events) == 1;
        if (isOverrun && clock.millis() - limitedAt >= OVERRUN_PAUSE_MILLIS) {
            runLimit = Math.ceilDiv((int) Math.min(runLimit, events == 0 ? runLimit : events), 2);
            limitedAt = clock.millis();
            if (reminders.isDue(Verdict.OVERRUN, clock.millis())) {
                bulletins.warn(
                        Verdict.OVERRUN
                                + " Its events come again, in runs of half the size. To spare that, lower Max Events. If one event is too much, split it outside the group.");
            }
        }
        Cause cause = cannotHalve ? Cause.Plain.TOO_LARGE : Cause.Plain.LOST;
        sent.forEach(it -> owners.apply(it.partitionId).comeAgainIfSent(it, cause));
    }

    private void tell() {
        List<FlowFinding> unsafe = verdict.findings(FlowFinding.Kind.UNSAFE);
        boolean isNew = !told.containsAll(unsafe);
        if (!unsafe.isEmpty() && (reminders.isDue("unsafe", clock.millis()) || isNew)) {
            bulletins.error("No event is emitted or committed, because one could be lost. " + describe(unsafe));
        }
        List<FlowFinding> deadEnds = verdict.findings(FlowFinding.Kind.DEAD_END);
        if (!told.containsAll(deadEnds)) {
            bulletins.warn("The flow has a dead end. " + describe(deadEnds));
        }
        told = Set.copyOf(verdict.findings());
    }

    private static String describe(List<FlowFinding> findings) {
        return findings.stream().limit(NAMED).map(FlowFinding::message).collect(Collectors.joining(" "))
                + (findings.size() > NAMED ? " The status page has " + (findings.size() - NAMED) + " more." : "");
    }
}
