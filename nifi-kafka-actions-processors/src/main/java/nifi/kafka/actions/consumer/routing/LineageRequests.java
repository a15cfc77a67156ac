package nifi.kafka.actions.consumer.routing;

import java.util.List;
import java.util.UUID;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import nifi.kafka.actions.consumer.Request;
import nifi.kafka.actions.ledger.Receipt;
import nifi.kafka.actions.lineage.Descent;
import nifi.kafka.actions.lineage.Fate;
import nifi.kafka.actions.lineage.provenance.LineageEvent;
import nifi.kafka.actions.lineage.provenance.LineageFinding;

/** Puts what the lineage says into requests to the owners of the partitions. */
public final class LineageRequests {
    public static final String WRONG_END = "Another FlowFile of its events did not get here, so they will come again.";

    private LineageRequests() {}

    /** For a FlowFile that has reached CommitOffsets. */
    public static List<? extends Request.WithReceipt> ofArrival(Descent<Receipt> descent, UUID flowFile) {
        if (descent.complete()) {
            return IntStream.range(0, descent.deliveries().size())
                    .mapToObj(i -> new Request.Acknowledge(
                            descent.deliveries().get(i), true, descent.steps().get(i)))
                    .toList();
        }
        String why = switch (descent.fate()) {
            case OPEN -> "Other FlowFiles of its events are awaited.";
            case WRONG_END, EVICTED, LOST -> WRONG_END;
            case RETRIED -> "Another FlowFile of this attempt asked for a retry, so the events will come again.";
            case SETTLED, PARKED -> "Another FlowFile has finished its events.";
        };
        return List.of(new Request.Await(
                descent.deliveries().getFirst(), why, flowFile.getLeastSignificantBits() | 1, descent.merged()));
    }

    /** What to tell the owner. The names are those of components, by id. */
    public static Request ofFinding(LineageFinding finding, UnaryOperator<String> names) {
        if (finding.fate() == Fate.OPEN) {
            return new Request.Acknowledge(finding.receipt(), true, finding.steps());
        }
        if (finding.component().isEmpty()) {
            return new Request.Ended(
                    finding.receipt(),
                    "NiFi's provenance has a gap, so their FlowFiles cannot be followed. If this repeats, give the provenance repository more room, and do not use the volatile one.",
                    Request.Ended.Redelivery.AGAIN_SOON);
        }
        String what = finding.how().replace(LineageEvent.COMPONENT, names.apply(finding.component()));
        return new Request.Ended(
                finding.receipt(),
                what,
                switch (finding.fate()) {
                    case LOST -> Request.Ended.Redelivery.AGAIN_NOW;
                    case EVICTED -> Request.Ended.Redelivery.AGAIN_LATER;
                    default -> Request.Ended.Redelivery.STAYS_OPEN;
                });
    }
}
