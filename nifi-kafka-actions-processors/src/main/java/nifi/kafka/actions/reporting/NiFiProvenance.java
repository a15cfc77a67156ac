package nifi.kafka.actions.reporting;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import nifi.kafka.actions.api.Clock;
import nifi.kafka.actions.ledger.Receipt;
import nifi.kafka.actions.processors.support.Attributes;
import nifi.kafka.actions.tracking.FlowFileIds;
import nifi.kafka.actions.tracking.Provenance;
import nifi.kafka.actions.tracking.Step;
import org.apache.nifi.controller.status.ProcessGroupStatus;
import org.apache.nifi.logging.ComponentLog;
import org.apache.nifi.provenance.ProvenanceEventRecord;
import org.apache.nifi.provenance.ProvenanceEventType;
import org.apache.nifi.reporting.Bulletin;
import org.apache.nifi.reporting.BulletinRepository;
import org.apache.nifi.reporting.EventAccess;
import org.apache.nifi.reporting.ReportingContext;
import org.jspecify.annotations.Nullable;

/** NiFi's provenance, in the words of the lineage. The details of an end are no API, so an unknown one is a wrong end. */
final class NiFiProvenance implements Provenance {
    private static final Pattern AUTO_TERMINATED =
            Pattern.compile("Auto-Terminated by (.*) Relationship", Pattern.DOTALL);
    private static final long NAMES_MILLIS = 10_000;

    private final EventAccess events;
    private final BulletinRepository bulletins;
    private final ComponentLog log;
    /** One string for each component, however many FlowFiles it has seen. */
    private final Map<String, String> components = new ConcurrentHashMap<>();

    private final Map<String, String> names = new HashMap<>();
    private long lastFailure = -1;
    private long namedAt = -NAMES_MILLIS;

    NiFiProvenance(ReportingContext context, ComponentLog log) {
        events = context.getEventAccess();
        bulletins = context.getBulletinRepository();
        this.log = log;
    }

    @Override
    public long maxId() {
        return Objects.requireNonNullElse(events.getProvenanceRepository().getMaxEventId(), -1L);
    }

    @Override
    public List<Step> read(long firstId, int maxEvents) {
        try {
            return events.getProvenanceEvents(firstId, maxEvents).stream()
                    .map(this::step)
                    .toList();
        } catch (IOException | RuntimeException failure) {
            // A file that is being compressed fails a read now and then. If that lasts, it is reported as a gap.
            log.debug("Cannot read provenance from event {}", firstId, failure);
            return List.of();
        }
    }

    @Override
    public long now() {
        return System.currentTimeMillis();
    }

    /** NiFi commits a session although its provenance could not be written, and says so only in a bulletin. */
    @Override
    public boolean failedToWrite() {
        long before = lastFailure;
        for (Bulletin bulletin : bulletins.findBulletinsForController()) {
            if ("Provenance Repository".equals(bulletin.getCategory()) && "ERROR".equals(bulletin.getLevel())) {
                lastFailure = Math.max(lastFailure, bulletin.getId());
            }
        }
        return lastFailure > before;
    }

    @Override
    public synchronized String nameOf(String component) {
        if (Clock.SYSTEM.millis() - namedAt >= NAMES_MILLIS) {
            names.clear();
            namedAt = Clock.SYSTEM.millis();
        }
        if (!names.containsKey(component)) {
            collectNames(events.getControllerStatus(), names);
        }
        return names.computeIfAbsent(component, unknown -> "component " + unknown);
    }

    private static void collectNames(ProcessGroupStatus group, Map<String, String> names) {
        group.getProcessorStatus().forEach(it -> names.put(it.getId(), it.getName() + " (" + it.getId() + ")"));
        Stream.concat(group.getInputPortStatus().stream(), group.getOutputPortStatus().stream())
                .forEach(it -> names.put(it.getId(), "port " + it.getName()));
        group.getConnectionStatus()
                .forEach(it -> names.put(
                        it.getId(), "the connection from " + it.getSourceName() + " to " + it.getDestinationName()));
        group.getProcessGroupStatus().forEach(child -> collectNames(child, names));
    }

    private Step step(ProvenanceEventRecord event) {
        String details = Objects.requireNonNullElse(event.getDetails(), "");
        String type = Objects.requireNonNullElse(event.getComponentType(), "");
        Step.Kind ours = byOurProcessor(event, type);
        Map.Entry<Step.Kind, String> what = ours != null
                ? Map.entry(ours, "")
                : switch (event.getEventType()) {
                    case CREATE -> Map.entry(Step.Kind.CREATED, "");
                    case CLONE, FORK, JOIN ->
                        Map.entry(type.equals("Output Port") ? Step.Kind.DESCENDED_AT_PORT : Step.Kind.DESCENDED, "");
                    case EXPIRE -> Map.entry(Step.Kind.LOST, "expired in the queue of");
                    case DROP -> drop(type, details);
                    default -> Map.entry(Step.Kind.SEEN, "");
                };
        String component =
                components.computeIfAbsent(Objects.requireNonNullElse(event.getComponentId(), type), id -> id);
        return new Step(
                event.getEventId(),
                event.getEventTime(),
                what.getKey(),
                FlowFileIds.of(event.getFlowFileUuid()),
                ids(event.getParentUuids()),
                ids(event.getChildUuids()),
                component,
                what.getValue(),
                () -> receipts(event));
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
            return Map.entry(kind, "was auto-terminated by the relationship '" + terminated.group(1) + "' of");
        }
        if (details.startsWith("FlowFile Queue emptied")) {
            return Map.entry(Step.Kind.LOST, "was emptied out of");
        }
        if (componentType.equals("Connection")) {
            // Only the SEND before it mentions load balancing. A connection gives a reason for every other DROP.
            return Map.entry(
                    Step.Kind.WRONG_END,
                    details.isEmpty()
                            ? "left this node, by load balancing or an offload, through"
                            : "was dropped from");
        }

        return Map.entry(
                details.isEmpty() || details.startsWith("Discard reason: ") ? Step.Kind.REMOVED : Step.Kind.WRONG_END,
                "was removed, with no children, by");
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
