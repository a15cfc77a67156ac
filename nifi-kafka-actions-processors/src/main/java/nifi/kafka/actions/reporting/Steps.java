package nifi.kafka.actions.reporting;

import static nifi.kafka.actions.tracking.Step.COMPONENT;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import nifi.kafka.actions.ledger.Receipt;
import nifi.kafka.actions.processors.support.Attributes;
import nifi.kafka.actions.tracking.FlowFileIds;
import nifi.kafka.actions.tracking.Step;
import org.apache.nifi.provenance.ProvenanceEventRecord;
import org.apache.nifi.provenance.ProvenanceEventType;
import org.jspecify.annotations.Nullable;

/** NiFi's provenance events, in the words of the lineage. The details of an end are no API, so an unknown one is a wrong end. */
final class Steps {
    private static final Pattern AUTO_TERMINATED =
            Pattern.compile("Auto-Terminated by (.*) Relationship", Pattern.DOTALL);

    /** One string for each component, however many FlowFiles it has seen. */
    private final Map<String, String> components = new ConcurrentHashMap<>();

    private final SqlBatches sqlBatches = new SqlBatches();

    /** @param inTurn gets the FlowFile, when the step's turn has come */
    Step of(ProvenanceEventRecord event, Consumer<UUID> inTurn) {
        String type = Objects.requireNonNullElse(event.getComponentType(), "");
        Map.Entry<Step.Kind, String> what = what(event, type);
        String component =
                components.computeIfAbsent(Objects.requireNonNullElse(event.getComponentId(), type), id -> id);
        UUID flowFile = FlowFileIds.of(event.getFlowFileUuid());
        return new Step(
                event.getEventId(),
                event.getEventTime(),
                what.getKey(),
                flowFile,
                ids(event.getParentUuids()),
                ids(event.getChildUuids()),
                component,
                what.getValue(),
                () -> receipts(event),
                () -> inTurn.accept(flowFile));
    }

    private Map.Entry<Step.Kind, String> what(ProvenanceEventRecord event, String type) {
        Step.Kind ours = byOurProcessor(event, type);
        if (ours != null) {
            return Map.entry(ours, "");
        }
        Optional<String> doubt = type.startsWith("ExecuteSQL") ? sqlBatches.doubt(event) : Optional.empty();
        if (doubt.isPresent()) {
            return Map.entry(Step.Kind.ONE_OF_MORE, doubt.get());
        }
        return switch (event.getEventType()) {
            case CREATE -> Map.entry(Step.Kind.CREATED, "");
            case CLONE, FORK, JOIN ->
                Map.entry(type.equals("Output Port") ? Step.Kind.DESCENDED_AT_PORT : Step.Kind.DESCENDED, "");
            case EXPIRE -> Map.entry(Step.Kind.LOST, "A FlowFile expired in the queue of " + COMPONENT + ".");
            case DROP -> drop(type, Objects.requireNonNullElse(event.getDetails(), ""));
            default -> Map.entry(Step.Kind.SEEN, "");
        };
    }

    private static Step.@Nullable Kind byOurProcessor(ProvenanceEventRecord event, String type) {
        ProvenanceEventType kind = event.getEventType();
        return switch (type) {
            case "ConsumeEvents" -> kind == ProvenanceEventType.RECEIVE ? Step.Kind.RECEIVED : null;
            // Expiry is reported under the component that the queue leads to.
            case "CommitOffsets" ->
                kind == ProvenanceEventType.EXPIRE
                        ? null
                        : "true".equals(event.getAttribute(Attributes.COMMITTED))
                                ? Step.Kind.SETTLED
                                : Step.Kind.PASSED;
            case "RetryEvents", "DeadLetterEvents" ->
                kind == ProvenanceEventType.SEND
                        ? Step.Kind.SETTLED
                        : kind == ProvenanceEventType.ROUTE ? Step.Kind.RETRIED : null;
            default -> null;
        };
    }

    private static Map.Entry<Step.Kind, String> drop(String componentType, String details) {
        Matcher terminated = AUTO_TERMINATED.matcher(details);
        if (terminated.matches()) {
            Step.Kind kind = switch (terminated.group(1).toLowerCase(Locale.ROOT)) {
                case "original" -> Step.Kind.ORIGINAL_DROPPED;
                case "response" -> Step.Kind.RESPONSE_DROPPED;
                default -> Step.Kind.WRONG_END;
            };
            return Map.entry(
                    kind,
                    "A FlowFile was auto-terminated by the relationship '" + terminated.group(1) + "' of " + COMPONENT
                            + ".");
        }
        if (details.startsWith("FlowFile Queue emptied")) {
            return Map.entry(Step.Kind.LOST, "A FlowFile was emptied out of " + COMPONENT + ".");
        }
        if (componentType.equals("Connection")) {
            // Only the SEND before it mentions load balancing. A connection gives a reason for every other DROP.
            return Map.entry(
                    Step.Kind.WRONG_END,
                    details.isEmpty()
                            ? "A FlowFile left this node, by load balancing or an offload, through " + COMPONENT + "."
                            : "A FlowFile was dropped from " + COMPONENT + ".");
        }
        return Map.entry(
                details.isEmpty() || details.startsWith("Discard reason: ") ? Step.Kind.REMOVED : Step.Kind.WRONG_END,
                "A FlowFile was removed, with no children, by " + COMPONENT + ".");
    }

    /** None if one of our processors has dealt with the FlowFile before. */
    private static List<Receipt> receipts(ProvenanceEventRecord event) {
        if (event.getAttribute(Attributes.ATTEMPT) == null && event.getEventType() != ProvenanceEventType.CREATE) {
            return List.of();
        }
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
