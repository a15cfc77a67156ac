package nifi.kafka.actions.outage;

import java.util.HashSet;
import java.util.Set;

/**
 * The last stretch of one partition in which most events have failed. Tell it of the events in the order of their
 * offsets. That order, unlike the order of arrival, does not favour the events that go around a slow sink.
 */
public final class FailingStretch {
    /** No more are kept than the judge needs. */
    final Set<Long> flowFiles = new HashSet<>();

    /** All deliveries of the partition that have failed by themselves, in this stretch or not. */
    long deliveries;

    /** The failed deliveries of the stretch that will be halved. */
    long batches;

    long failed;
    /** The events between the failed ones that have not failed. */
    long between;
    /** The events after the last failed one that are done, less the undecided ones that they overtook. */
    long doneAfter;
    /** The undecided events at the very end. */
    long undecided;

    private long allAfter;

    public void failed(long flowFile, long events) {
        between += allAfter;
        if (between >= failed) {
            clear();
        }
        deliveries++;
        batches += events > 1 ? 1 : 0;
        failed += events;
        allAfter = 0;
        doneAfter = 0;
        undecided = 0;
        if (flowFiles.size() < OutageJudge.MIN_FAILURES) {
            flowFiles.add(flowFile);
        }
    }

    /** A delivery that has failed, but says nothing now. */
    public void failedEarlier(Failure failure) {
        deliveries += failure.shared() ? 0 : 1;
    }

    public void undecided(long events) {
        allAfter += events;
        undecided += events;
    }

    public void done(long events) {
        if (events > 0) {
            allAfter += events;
            doneAfter += events - undecided;
            undecided = 0;
            if (between + doneAfter >= failed) {
                clear();
            }
        }
    }

    public boolean isEmpty() {
        return failed == 0;
    }

    private void clear() {
        flowFiles.clear();
        batches = 0;
        failed = 0;
        between = 0;
    }
}
