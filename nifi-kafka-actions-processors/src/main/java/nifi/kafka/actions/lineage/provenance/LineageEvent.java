package nifi.kafka.actions.lineage.provenance;

import java.util.List;
import java.util.UUID;
import java.util.function.Supplier;
import nifi.kafka.actions.ledger.Receipt;

/**
 * One provenance event, in the words of the lineage.
 *
 * @param time epoch milliseconds
 * @param component its id
 * @param steps the ids of the steps on the way to a commit that the FlowFile is at, the most exact last
 * @param how for an end, what to tell the user
 * @param receipts those on the FlowFile, read only when they are asked for
 * @param inTurn a check that depends on the order of events. Run it once all earlier events have been applied
 */
public record LineageEvent(
        long id,
        long time,
        Kind kind,
        UUID flowFile,
        List<UUID> parents,
        List<UUID> children,
        String component,
        List<String> steps,
        String how,
        Supplier<List<Receipt>> receipts,
        Runnable inTurn) {
    /** Stands for the component's name in a message. */
    public static final String COMPONENT = "{component}";

    /** What happened. */
    public enum Kind {
        /** ConsumeEvents made it. */
        RECEIVED,
        /** Made with no parent. */
        CREATED,
        /** It came by site-to-site. If this NiFi sent it, it was finished then, though it still has its receipts. */
        CAME_BACK,
        /** A clone, split or merge. */
        DESCENDED,
        /** The same at an output port. A Stateless group reports that before the events that made the parent. */
        DESCENDED_AT_PORT,
        SEEN,
        /** A component that may yield nothing, such as SplitJson, is done with it. */
        YIELDED,
        /** The same in a Stateless run, whose provenance may turn out not to be whole. */
        YIELDED_IN_RUN,
        REMOVED,
        ORIGINAL_DROPPED,
        RESPONSE_DROPPED,
        /** It has come through a load-balanced connection. The first of its receipts is its {@link Visit}. */
        ARRIVED,
        /** It has gone to another node through such a connection. */
        LEFT,
        /** Any other end on the flow's own paths. */
        WRONG_END,
        /** It has expired in a queue, or was offloaded from one. No edit is needed, but it may happen again. */
        EVICTED,
        /** Its queue was emptied. */
        LOST,
        /** CommitOffsets passed it on, and has not committed all its events. */
        PASSED,
        /** A retry was requested for its events. */
        RETRIED,
        /** Its events were committed or parked. */
        SETTLED
    }
}
