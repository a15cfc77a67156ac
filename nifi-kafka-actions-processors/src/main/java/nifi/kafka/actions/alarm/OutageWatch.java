package nifi.kafka.actions.alarm;

import java.util.List;
import nifi.kafka.actions.outage.OutageJudge;
import nifi.kafka.actions.partition.OwnedPartition;
import org.jspecify.annotations.Nullable;

/** Has the judge weigh the evidence now and then, and tells the operator when an outage begins and ends. */
public final class OutageWatch {
    private static final long REVIEW_MILLIS = 250;
    /** An outage ends this long after its events were parked by hand, or went to another node. */
    private static final long EMPTY_MILLIS = 60_000;

    private final OutageJudge judge;
    private final String group;
    private final Alarms alarms;
    private long reviewAt;
    private long heldEventsAt;
    /** The problem's name while an outage lasts. Each has its own, so that none passes for a repeat of the last. */
    private @Nullable String outage;

    public OutageWatch(OutageJudge judge, String group, Alarms alarms) {
        this.judge = judge;
        this.group = group;
        this.alarms = alarms;
    }

    public void tick(List<OwnedPartition> partitions, long now) {
        if (now < reviewAt) {
            return;
        }
        reviewAt = now + REVIEW_MILLIS;
        judge.review(now);
        if (partitions.stream().anyMatch(partition -> partition.deliveries.size() > 0)) {
            heldEventsAt = now;
        } else if (judge.isOutage() && now - heldEventsAt >= EMPTY_MILLIS) {
            judge.convict();
        }
        if (judge.isOutage()) {
            if (outage == null) {
                outage = "outage " + now;
                for (OwnedPartition partition : partitions) {
                    partition.evidence.forgiveFailures();
                    partition.confirmations.changed();
                }
            }
            alarms.raise(
                    outage,
                    "Group " + group
                            + " is paused for an outage: most of its latest events have failed. New events wait in Kafka,"
                            + " failures do not count towards Max Attempts, and up to four probes a second go out. Look after the sink; the flow then goes on by itself."
                            + " If RetryEvents gets bad events, and no newer ones can show that, set its Pause On Outage to false.");
        } else if (outage != null) {
            outage = null;
            alarms.bulletins()
                    .warn("The outage of group " + group + " is over after " + judge.probes.age(now) / 1_000
                            + " sec. New events go out again, and failures count towards Max Attempts.");
        }
    }
}
