package nifi.kafka.actions.member;

import java.util.function.Consumer;
import nifi.kafka.actions.alarm.Alarms;
import nifi.kafka.actions.api.Clock;
import nifi.kafka.actions.state.History;

/** Saves the noted checkpoints to NiFi's state now and then, off the loop. */
final class HistoryWriter {
    private static final long INTERVAL_MILLIS = 30_000;

    private final History history;
    private final Mailbox mailbox;
    private final Alarms alarms;
    private final Clock clock;
    private long dueAt;

    HistoryWriter(History history, Mailbox mailbox, Alarms alarms, Clock clock) {
        this.history = history;
        this.mailbox = mailbox;
        this.alarms = alarms;
        this.clock = clock;
    }

    void saveSoon() {
        dueAt = 0;
    }

    void tick() {
        if (clock.millis() >= dueAt && history.hasUnsaved()) {
            dueAt = clock.millis() + INTERVAL_MILLIS;
            String risk = "No event is affected, but ReconcileEvents may overstate what a later reset skips.";
            Consumer<Throwable> tell =
                    failure -> alarms.raise("history", "Cannot save the service's state", failure, risk);
            mailbox.inBackground(
                    () -> {
                        history.save();
                        return history;
                    },
                    saved -> {},
                    tell);
        }
    }
}
