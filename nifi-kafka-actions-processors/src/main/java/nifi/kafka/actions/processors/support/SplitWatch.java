package nifi.kafka.actions.processors.support;

import java.util.LinkedHashMap;
import java.util.SequencedMap;
import nifi.kafka.actions.ledger.Part;
import nifi.kafka.actions.ledger.Receipt;

/** Notices a delivery that was split more than once, after which its fragments cannot be counted. Thread-safe. */
public final class SplitWatch {
    /** The splits of one delivery come close together, so a short memory will do. */
    private static final int REMEMBERED = 10_000;

    private static final String REPORTED = "";

    private final SequencedMap<Long, String> identifierBySerial = new LinkedHashMap<>();

    /** True once for each delivery attempt that shows a second identifier. */
    public synchronized boolean isSecondSplit(Receipt receipt, Part.Fragment fragment) {
        String first = identifierBySerial.putIfAbsent(receipt.serial(), fragment.identifier());
        if (identifierBySerial.size() > REMEMBERED) {
            identifierBySerial.pollFirstEntry();
        }
        boolean second = first != null && !first.equals(REPORTED) && !first.equals(fragment.identifier());
        if (second) {
            identifierBySerial.put(receipt.serial(), REPORTED);
        }
        return second;
    }
}
