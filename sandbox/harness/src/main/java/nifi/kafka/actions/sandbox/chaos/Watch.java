package nifi.kafka.actions.sandbox.chaos;

import java.time.Duration;
import java.time.LocalTime;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import nifi.kafka.actions.sandbox.broker.KafkaProbe;
import nifi.kafka.actions.sandbox.rest.NiFiApi;

/** The clock and the log of a run: which fault struck when, and how far behind the groups were meanwhile. */
final class Watch implements AutoCloseable {
    private static final long SAMPLE_MILLIS = 200;

    /** Below Redelivery Timeout, so that no timeout covers for an event that a fault left behind. */
    private static final Duration RECOVERY_PATIENCE = Duration.ofMinutes(2);

    /**
     * One fault, from its start until it was repaired, with the duplicates up to the recovery.
     *
     * @param inner whether it struck during another. That one has the duplicates and the recovery of both
     */
    record Strike(Fault fault, boolean inner, Duration from, Duration until, Map<Protocol, Long> duplicates) {}

    private final long startedAt = System.nanoTime();
    private final Timeline timeline = new Timeline();
    private final List<Strike> strikes = new ArrayList<>();
    private final Map<Protocol, Long> duplicatesCounted = new EnumMap<>(Protocol.class);
    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
    private final Future<?> sampling;
    private final Load load;
    private final Witness witness;
    private final CommitCheck commits;
    private boolean striking;

    Watch(Load load, Witness witness, CommitCheck commits) {
        this.load = load;
        this.witness = witness;
        this.commits = commits;
        sampling = timer.scheduleWithFixedDelay(this::sample, 0, SAMPLE_MILLIS, TimeUnit.MILLISECONDS);
    }

    Duration elapsed() {
        return Duration.ofNanos(System.nanoTime() - startedAt);
    }

    /** Runs a fault with its repair. Unless it strikes during another, this waits for the recovery. */
    void record(Fault fault, String target, Runnable strikeAndRepair) {
        Duration from = elapsed();
        log((striking ? "  meanwhile " : "") + fault.label() + ": " + target);
        if (striking) {
            strikes.add(new Strike(fault, true, from, from, Map.of()));
            strikeAndRepair.run();
            return;
        }
        striking = true;
        Duration until = from;
        try {
            strikeAndRepair.run();
            until = elapsed();
            awaitCaughtUp();
        } finally {
            striking = false;
            Map<Protocol, Long> duplicates = newDuplicates();
            strikes.add(new Strike(fault, false, from, until, duplicates));
            duplicates.forEach((protocol, count) -> log("  %,d duplicates in %s".formatted(count, protocol.group())));
        }
    }

    /**
     * Waits until both groups have finished and committed every event that has been sent by now. What is stored and
     * not yet committed can still be repeated, and would count against the next fault.
     */
    void awaitCaughtUp() {
        int sent = load.sent();
        NiFiApi.await("every event below " + sent + " to arrive and be committed")
                .atMost(RECOVERY_PATIENCE)
                .until(() -> {
                    commits.requireRunning();
                    if (sampling.isDone()) {
                        KafkaProbe.join(sampling);
                    }
                    return witness.settled() >= sent && witness.firstUncommitted() >= sent;
                });
    }

    List<Strike> strikes() {
        return List.copyOf(strikes);
    }

    Duration timeToRecover(Strike strike) {
        return timeline.longestWait(strike.from(), strike.until());
    }

    @Override
    public void close() {
        timer.close();
    }

    /** Returns the duplicates since the last call, for the groups that have any. */
    private Map<Protocol, Long> newDuplicates() {
        Map<Protocol, Long> found = new EnumMap<>(Protocol.class);
        for (Protocol protocol : Protocol.values()) {
            long count = witness.judge(protocol).duplicates() - duplicatesCounted.getOrDefault(protocol, 0L);
            if (count > 0) {
                found.put(protocol, count);
                duplicatesCounted.merge(protocol, count, Long::sum);
            }
        }
        return found;
    }

    private void log(String text) {
        System.out.printf(
                "%tT %5d s %,10d sent  %s%n",
                LocalTime.now(ZoneId.systemDefault()), elapsed().toSeconds(), load.sent(), text);
    }

    private void sample() {
        witness.look();
        timeline.add(elapsed(), load.sent(), witness.settled());
    }
}
