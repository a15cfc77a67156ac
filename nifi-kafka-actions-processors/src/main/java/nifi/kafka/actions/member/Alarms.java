package nifi.kafka.actions.member;

import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import nifi.kafka.actions.api.Bulletins;
import nifi.kafka.actions.api.Clock;
import nifi.kafka.actions.kafka.KafkaErrors;

/** Reports a lasting problem once, and again only when its bulletin is about to leave the canvas. */
public final class Alarms {
    /** An outage shows in many requests at once, and is still one problem. */
    static final String BROKER = "broker";

    private static final long REPEAT_MILLIS = Duration.ofMinutes(5).toMillis();

    private final Map<String, Long> raisedAt = new ConcurrentHashMap<>();
    private final Bulletins bulletins;
    private final Clock clock;

    public Alarms(Bulletins bulletins, Clock clock) {
        this.bulletins = bulletins;
        this.clock = clock;
    }

    void raise(String problem, String message) {
        if (isDue(problem)) {
            bulletins.error(message);
        }
    }

    /** Reports a failed request under the problem's name, or as the one outage if the broker did not answer. */
    void raise(String problem, String what, Throwable cause, String consequence) {
        raise(
                KafkaErrors.isOutage(cause) ? BROKER : problem,
                what + ": " + KafkaErrors.explain(cause) + " " + consequence);
    }

    /** Reports a failed request that costs nothing but time. */
    void retrying(String problem, String what, Throwable cause) {
        raise(problem, what, cause, "Nothing is lost, and it is tried again.");
    }

    /** For a lasting state that may be intended. */
    void warn(String problem, String message) {
        if (isDue(problem)) {
            bulletins.warn(message);
        }
    }

    boolean isRaised(String problem) {
        return clock.millis() - raisedAt.getOrDefault(problem, -REPEAT_MILLIS) < REPEAT_MILLIS;
    }

    boolean isAnyRaised() {
        return !raisedAt.isEmpty();
    }

    /** For things that happen once, and must each be told. */
    Bulletins bulletins() {
        return bulletins;
    }

    private boolean isDue(String problem) {
        long now = clock.millis();
        raisedAt.values().removeIf(time -> now - time >= REPEAT_MILLIS);
        return raisedAt.putIfAbsent(problem, now) == null;
    }
}
