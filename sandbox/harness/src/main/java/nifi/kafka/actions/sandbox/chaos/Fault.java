package nifi.kafka.actions.sandbox.chaos;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Random;

/** The kinds of fault. */
enum Fault {
    NODE_KILLED(1),
    NODE_KILLED_AND_WIPED(1),
    NODE_FROZEN(2),
    NODE_LEAVES(1),
    /** Follows every {@link #NODE_LEAVES}. */
    NODE_JOINS(0),
    /** Strikes while a killed node starts again. */
    BROKER_KILLED(0),
    CONSUME_STOPPED(7),
    SINK_STOPPED(4),
    FINISHER_STOPPED(6),
    PROCESSOR_TERMINATED(7),
    SERVICE_DISABLED(2),
    LINEAGE_TASK_STOPPED(2);

    private final int copies;

    Fault(int copies) {
        this.copies = copies;
    }

    /** Returns a shuffled round, which holds every kind, and more of the quick ones. */
    static List<Fault> round(Random random) {
        List<Fault> round = new ArrayList<>();
        for (Fault fault : values()) {
            round.addAll(Collections.nCopies(fault.copies, fault));
        }
        Collections.shuffle(round, random);
        return round;
    }

    String label() {
        return name().toLowerCase(Locale.ROOT).replace('_', ' ');
    }
}
