package nifi.kafka.actions.outage;

/**
 * When the next probe may go out in an outage. An event that has failed shows when the sink is back, and a new one shows
 * whether the failed ones are bad. A probe that gets through is followed at once, since it cost a dead sink nothing.
 */
public final class ProbePace {
    private static final long RETRY_MILLIS = 1_000;
    private static final long FIRST_FRESH_MILLIS = 400;
    private static final long LAST_FRESH_MILLIS = 10_000;
    /** Each new event that fails stays open, so after ten minutes they become rarer as the outage gets older. */
    private static final long AGE_PER_FRESH = 1_500;

    private long begunAt;
    private long retryAt;
    private long freshAt;

    public boolean isRetryDue(long now) {
        return now >= retryAt;
    }

    public boolean isFreshDue(long now) {
        return now >= freshAt;
    }

    public void sentRetry(long now) {
        retryAt = now + RETRY_MILLIS;
    }

    public void sentFresh(long now) {
        freshAt = now + Math.clamp(age(now) / AGE_PER_FRESH, FIRST_FRESH_MILLIS, LAST_FRESH_MILLIS);
    }

    /** Of the last outage. */
    public long age(long now) {
        return now - begunAt;
    }

    void begin(long now) {
        begunAt = now;
        sentRetry(now);
        sentFresh(now);
    }

    void succeeded(boolean wasRetry) {
        if (wasRetry) {
            retryAt = 0;
        } else {
            freshAt = 0;
        }
    }
}
