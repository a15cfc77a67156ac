package nifi.kafka.actions.partition;

import java.util.HashMap;
import java.util.Map;
import nifi.kafka.actions.ledger.Ledger;
import nifi.kafka.actions.ledger.Range;

/** The attempts whose events were sent for again. Their other FlowFiles finish nothing. */
final class SpentAttempts {
    private static final int FIRST_SWEEP = 1_000;

    private final Map<Long, Range> bySerial = new HashMap<>();
    private final Ledger ledger;
    private int sweepAt = FIRST_SWEEP;

    SpentAttempts(Ledger ledger) {
        this.ledger = ledger;
    }

    /** Says whether the attempt was not spent before. Now and then, forgets those whose events are done. */
    boolean spend(long serial, Range range) {
        if (bySerial.size() >= sweepAt) {
            bySerial.values().removeIf(ledger::isDone);
            sweepAt = FIRST_SWEEP + 2 * bySerial.size();
        }
        return bySerial.putIfAbsent(serial, range) == null;
    }

    boolean contains(long serial) {
        return !bySerial.isEmpty() && bySerial.containsKey(serial);
    }
}
