package nifi.kafka.actions.deadletter;

import java.time.Instant;
import java.util.Optional;

/** The time from one instant up to, and not including, another. Either may be open. */
public record Period(Optional<Instant> from, Optional<Instant> until) {
    public static final Period ALWAYS = new Period(Optional.empty(), Optional.empty());

    /** An event that has no time may lie in any period. */
    public boolean contains(long millis) {
        return millis < 0
                || ((from.isEmpty() || millis >= from.get().toEpochMilli())
                        && (until.isEmpty() || millis < until.get().toEpochMilli()));
    }
}
