package nifi.kafka.actions.outage;

/**
 * The latest first failures, in the order of their arrival, with few successes among them.
 *
 * <p>Under Ordering each bad event blocks its partition or key, so sooner or later nothing but failures is left, even if
 * they are rare. An outage differs in that they all begin together.
 */
final class FailureRun {
    /** Among events that are known to be bad, a short run is chance. No probe can then get past it to show that. */
    private static final long POISON_MILLIS = 300_000;

    private long failures;
    private long successes;
    private long gaveUpAt = -POISON_MILLIS;
    private long poisonAt = -POISON_MILLIS;

    void failed() {
        failures++;
    }

    /** For the piece of a batch. It counts only if little has succeeded since the batch failed. */
    void failedAlone() {
        failures += failures > 0 ? 1 : 0;
    }

    void succeeded(int events) {
        poisonAt = gaveUpAt;
        successes += events;
        if (failures == 0 || successes > 2 * failures + 2) {
            failures = 0;
            successes = 0;
        }
    }

    void gaveUp(long now) {
        gaveUpAt = now;
    }

    /** Whether it is long enough, and has at least half of the deliveries that are failing now. */
    boolean isTelling(long failing, long now) {
        int least = now - poisonAt < POISON_MILLIS ? 2 * OutageJudge.MIN_FAILURES : OutageJudge.MIN_FAILURES;
        return failures >= least && 2 * failures >= failing;
    }
}
