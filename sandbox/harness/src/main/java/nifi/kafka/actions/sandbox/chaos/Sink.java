package nifi.kafka.actions.sandbox.chaos;

import java.util.Locale;

/** The two ends of the flow's fan-out. Each must get every piece of every good event. */
enum Sink {
    /** Gets the FlowFiles as ConsumeEvents made them. */
    WHOLE,
    /** Gets them split into pieces and merged again. */
    MERGED;

    String label() {
        return name().toLowerCase(Locale.ROOT);
    }
}
