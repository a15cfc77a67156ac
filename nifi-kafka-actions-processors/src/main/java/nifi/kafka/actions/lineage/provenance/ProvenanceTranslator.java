package nifi.kafka.actions.lineage.provenance;

import static nifi.kafka.actions.lineage.provenance.LineageEvent.COMPONENT;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongSupplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import nifi.kafka.actions.common.Attributes;
import nifi.kafka.actions.flow.FlowWatch;
import nifi.kafka.actions.flow.Group;
import nifi.kafka.actions.flow.LoadBalancing;
import nifi.kafka.actions.flow.StepFacts;
import nifi.kafka.actions.ledger.Receipt;
import org.apache.nifi.provenance.ProvenanceEventRecord;
import org.apache.nifi.provenance.ProvenanceEventType;
import org.jspecify.annotations.Nullable;

/**
 * Turns NiFi's provenance events into {@link LineageEvent}s. The details text of a DROP is not a stable API, so an unknown text
 * counts as a wrong end.
 */
public final class ProvenanceTranslator {
    private static final Pattern AUTO_TERMINATED =
            Pattern.compile("Auto-Terminated by (.*) Relationship", Pattern.DOTALL);

    private static final Set<String> SITE_TO_SITE = Set.of("Input Port", "Remote Output Port");

    /** One string for each component, however many FlowFiles it has seen. */
    private final Map<String, String> components = new ConcurrentHashMap<>();

    private final FlowWatch flow;
    private final StatelessOverruns overruns;

    public ProvenanceTranslator(FlowWatch flow, LongSupplier wallClock) {
        this.flow = flow;
        overruns = new StatelessOverruns(flow::overrun, wallClock);
    }

    LineageEvent of(ProvenanceEventRecord event) {
        String type = Objects.requireNonNullElse(event.getComponentType(), "");

        String component =
                components.computeIfAbsent(Objects.requireNonNullElse(event.getComponentId(), type), id -> id);
        StepFacts facts = flow.factsOf(component, type);
        LoadBalancing.Origin origin = flow.loadBalancing().byConnection().get(component);
        Map.Entry<LineageEvent.Kind, String> what =
                origin == null ? what(event, type, facts) : whatWhenBalanced(event, type, facts);
        UUID flowFile = FlowFileIds.of(event.getFlowFileUuid());
        return new LineageEvent(
                event.getEventId(),
                event.getEventTime(),
                what.getKey(),
                flowFile,
                ids(event.getParentUuids()),
                ids(event.getChildUuids()),
                component,
                origin != null && what.getKey() == LineageEvent.Kind.ARRIVED
                        ? List.of(origin.step())
                        : stepsOf(event, what.getKey(), facts),
                what.getValue(),
                origin != null && what.getKey() == LineageEvent.Kind.ARRIVED
                        ? () -> visitAndReceipts(event, origin)
                        : () -> receipts(event),
                facts.engine() == Group.Engine.STANDARD ? () -> {} : () -> overruns.see(event, flowFile, facts));
    }

    private static Map.Entry<LineageEvent.Kind, String> what(
            ProvenanceEventRecord event, String type, StepFacts facts) {
        LineageEvent.Kind ours = byOurProcessor(event, type);
        if (ours != null) {
            return Map.entry(ours, "");
        }

        return switch (event.getEventType()) {
            case CREATE -> Map.entry(LineageEvent.Kind.CREATED, "");
            case RECEIVE ->
                Map.entry(SITE_TO_SITE.contains(type) ? LineageEvent.Kind.CAME_BACK : LineageEvent.Kind.SEEN, "");
            case CLONE, FORK, JOIN ->
                Map.entry(
                        type.equals("Output Port") ? LineageEvent.Kind.DESCENDED_AT_PORT : LineageEvent.Kind.DESCENDED,
                        "");
            case EXPIRE ->
                Map.entry(LineageEvent.Kind.EVICTED, "A FlowFile expired in the queue of " + COMPONENT + ".");
            case DROP -> {
                Map.Entry<LineageEvent.Kind, String> end =
                        drop(type, Objects.requireNonNullElse(event.getDetails(), ""));
                LineageEvent.Kind yielded = facts.engine() == Group.Engine.STANDARD
                        ? LineageEvent.Kind.YIELDED
                        : LineageEvent.Kind.YIELDED_IN_RUN;
                yield mayYieldNothing(event, end.getKey(), facts) ? Map.entry(yielded, "") : end;
            }
            default -> Map.entry(LineageEvent.Kind.SEEN, "");
        };
    }

    private static Map.Entry<LineageEvent.Kind, String> whatWhenBalanced(
            ProvenanceEventRecord event, String type, StepFacts facts) {
        if (event.getEventType() == ProvenanceEventType.RECEIVE) {
            return Map.entry(LineageEvent.Kind.ARRIVED, "");
        }
        if (event.getEventType() == ProvenanceEventType.DROP && type.equals("Load Balanced Connection")) {
            return Map.entry(
                    LineageEvent.Kind.LOST,
                    "A node that was leaving the cluster refused a FlowFile of " + COMPONENT + ".");
        }
        boolean hasLeft = event.getEventType() == ProvenanceEventType.DROP
                && Objects.toString(event.getDetails(), "").isEmpty();
        return hasLeft ? Map.entry(LineageEvent.Kind.LEFT, "") : what(event, type, facts);
    }

    private List<Receipt> visitAndReceipts(ProvenanceEventRecord event, LoadBalancing.Origin origin) {
        List<Receipt> carried = carried(event);
        // Several ConsumeEvents may share the connection. Any that the FlowFile descends from has its path checked.
        int consumer = carried.stream()
                .map(Receipt::stamp)
                .filter(it -> !it.equals(Receipt.Stamp.NONE))
                .map(Receipt.Stamp::consumer)
                .findFirst()
                .orElse(origin.consumer().hashCode());
        var stamp = new Receipt.Stamp(consumer, flow.fromWall(event.getEventTime()));
        Receipt visit = Visit.of(FlowFileIds.of(event.getSourceSystemFlowFileIdentifier()), origin.service(), stamp);
        return Stream.concat(Stream.of(visit), carried.stream()).toList();
    }

    private static List<String> stepsOf(ProvenanceEventRecord event, LineageEvent.Kind kind, StepFacts facts) {
        if (kind == LineageEvent.Kind.YIELDED || kind == LineageEvent.Kind.YIELDED_IN_RUN) {
            // Only its children show that the steps after this one work.
            return List.of();
        }

        return switch (event.getEventType()) {
            case ROUTE -> facts.stepsByRoute().getOrDefault(String.valueOf(event.getRelationship()), List.of());
            // A clone is where its parent is, and an expiry is reported under a step that was not reached.
            case CLONE, EXPIRE -> List.of();
            default -> facts.steps();
        };
    }

    private static boolean mayYieldNothing(ProvenanceEventRecord drop, LineageEvent.Kind end, StepFacts facts) {
        if (end != LineageEvent.Kind.REMOVED) {
            return end == LineageEvent.Kind.ORIGINAL_DROPPED && facts.mayDropOriginal();
        }
        return facts.mayRemove()
                || (facts.mayRemoveEmpty()
                        && (drop.getFileSize() == 0 || "0".equals(drop.getAttribute(Attributes.RECORD_COUNT))));
    }

    private static LineageEvent.@Nullable Kind byOurProcessor(ProvenanceEventRecord event, String type) {
        ProvenanceEventType kind = event.getEventType();
        return switch (type) {
            case "ConsumeEvents" -> kind == ProvenanceEventType.RECEIVE ? LineageEvent.Kind.RECEIVED : null;
            // Expiry is reported under the component that the queue leads to.
            case "CommitOffsets" ->
                kind == ProvenanceEventType.EXPIRE || event.getAttribute(Attributes.COMMIT_REFUSED) != null
                        ? null
                        : "true".equals(event.getAttribute(Attributes.COMMITTED))
                                ? LineageEvent.Kind.SETTLED
                                : LineageEvent.Kind.PASSED;
            case "RetryEvents", "DeadLetterEvents" ->
                kind == ProvenanceEventType.SEND
                        ? LineageEvent.Kind.SETTLED
                        : kind == ProvenanceEventType.ROUTE ? LineageEvent.Kind.RETRIED : null;
            default -> null;
        };
    }

    private static Map.Entry<LineageEvent.Kind, String> drop(String componentType, String details) {
        Matcher terminated = AUTO_TERMINATED.matcher(details);
        if (terminated.matches()) {
            LineageEvent.Kind kind = switch (terminated.group(1).toLowerCase(Locale.ROOT)) {
                case "original" -> LineageEvent.Kind.ORIGINAL_DROPPED;
                case "response" -> LineageEvent.Kind.RESPONSE_DROPPED;
                default -> LineageEvent.Kind.WRONG_END;
            };
            return Map.entry(
                    kind,
                    "A FlowFile was auto-terminated by the relationship '" + terminated.group(1) + "' of " + COMPONENT
                            + ".");
        }
        if (details.startsWith("FlowFile Queue emptied")) {
            return Map.entry(LineageEvent.Kind.LOST, "A FlowFile was emptied out of " + COMPONENT + ".");
        }
        if (componentType.equals("Connection")) {
            // Only the SEND before it mentions load balancing. A connection gives a reason for every other DROP.
            return details.isEmpty()
                    ? Map.entry(
                            LineageEvent.Kind.EVICTED,
                            "A FlowFile left this node, as in an offload, through " + COMPONENT + ".")
                    : Map.entry(LineageEvent.Kind.WRONG_END, "A FlowFile was dropped from " + COMPONENT + ".");
        }
        return Map.entry(
                details.isEmpty() || details.startsWith("Discard reason: ")
                        ? LineageEvent.Kind.REMOVED
                        : LineageEvent.Kind.WRONG_END,
                "A FlowFile was removed, with no children, by " + COMPONENT + ".");
    }

    private static List<Receipt> receipts(ProvenanceEventRecord event) {
        boolean mayHaveAny =
                event.getAttribute(Attributes.ATTEMPT) != null || event.getEventType() == ProvenanceEventType.CREATE;
        return mayHaveAny ? carried(event) : List.of();
    }

    /** None if one of our processors has dealt with the FlowFile before. */
    private static List<Receipt> carried(ProvenanceEventRecord event) {
        if (event.getAttribute(Attributes.COMMITTED) != null) {
            return List.of();
        }
        List<Receipt> receipts = new ArrayList<>(1);
        event.getAttributes().forEach((name, value) -> {
            if (value != null && name.startsWith(Attributes.RECEIPT_PREFIX)) {
                Receipt.decode(value).ifPresent(receipts::add);
            }
        });
        return receipts;
    }

    private static List<UUID> ids(@Nullable List<String> uuids) {
        return uuids == null || uuids.isEmpty()
                ? List.of()
                : uuids.stream().map(FlowFileIds::of).toList();
    }
}
