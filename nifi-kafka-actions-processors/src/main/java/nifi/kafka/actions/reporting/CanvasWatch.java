package nifi.kafka.actions.reporting;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import nifi.kafka.actions.api.Clock;
import nifi.kafka.actions.tracking.BlindSpot;
import nifi.kafka.actions.tracking.FlowQueue;
import nifi.kafka.actions.tracking.Step;
import org.apache.nifi.controller.status.ProcessGroupStatus;
import org.apache.nifi.reporting.EventAccess;

/**
 * Keeps a recent look at the canvas, and finds in it the Stateless groups. An input port of such a group clones with no
 * provenance if it has several connections. A standard port reports a CLONE for each FlowFile.
 */
final class CanvasWatch {
    private static final String SILENT_CLONES = "NiFi does not record the clones of " + Step.COMPONENT
            + ", because it is Stateless and the port has several connections. Give the port one connection, and branch at a processor.";

    private static final long RECENT_MILLIS = 1_000;
    /** A look at a large canvas is slow, so it lasts at least this many times what it took. */
    private static final long LIFE_PER_COST = 20;

    private final EventAccess events;
    private final Clock clock;
    /** A look is fresh until the next turn. */
    private final AtomicLong turn = new AtomicLong();

    private final Set<String> stateless = new HashSet<>();
    /** Components that were asked for, and are not on the canvas. */
    private final Set<String> absent = new HashSet<>();
    /** For each group, the last turn in which it showed no sign of being Stateless. */
    private final Map<String, Long> clearedIn = new HashMap<>();

    private Canvas canvas = new Canvas(new ProcessGroupStatus());
    private long lookedIn = -1;
    private long expiresAt;
    private boolean forksTold;

    CanvasWatch(EventAccess events, Clock clock) {
        this.events = events;
        this.clock = clock;
    }

    /** FlowFiles have moved, and the last look may not show it. */
    void nextTurn() {
        turn.incrementAndGet();
    }

    synchronized String nameOf(String component) {
        return showing(component).nameOf(component);
    }

    synchronized List<FlowQueue> queuesAfter(String component) {
        return showing(component).queuesAfter(component);
    }

    synchronized boolean runsStateless(String component) {
        return fresh().groups().stream()
                .anyMatch(group ->
                        group.hasStatelessThreads() && group.components().contains(component));
    }

    /** The port that may have cloned a FlowFile which went from one component to the other with no event. */
    synchronized Optional<BlindSpot> forkBetween(String from, String to) {
        showing(from);
        Canvas.Way recent = showing(to).way(from, to);
        if (recent.forks().isEmpty()
                || (recent.hasBypass() && recent.forks().stream().noneMatch(this::mayBeStateless))) {
            return Optional.empty();
        }
        Canvas.Way way = fresh().way(from, to);
        // With no bypass it has passed one of them. A standard port may have had one connection at that time.
        return way.forks().stream()
                .filter(port -> stateless.contains(port.group()) || !(way.hasBypass() || port.looksStandard()))
                .findFirst()
                .map(this::blindSpot);
    }

    /** The ports of Stateless groups that have several connections, once for each look. */
    synchronized List<BlindSpot> statelessForks() {
        Canvas recent = recent();
        if (forksTold) {
            return List.of();
        }
        forksTold = true;
        return recent.forks().stream()
                .filter(port -> stateless.contains(port.group()))
                .map(this::blindSpot)
                .toList();
    }

    /** The component's Stateless group. For a time that NiFi's counts do not cover, any group that may be one. */
    synchronized Optional<Canvas.Group> statelessGroupOf(String component, boolean isUncounted) {
        return fresh().groups().reversed().stream()
                .filter(group -> group.components().contains(component))
                .filter(group -> stateless.contains(group.id())
                        || (isUncounted
                                && !group.ports().isEmpty()
                                && group.ports().stream().noneMatch(Canvas.Port::looksStandard)))
                .findFirst();
    }

    synchronized boolean isOnLoop(String component, Canvas.Group group) {
        return recent().downstream(component, group.components()::contains).contains(component);
    }

    synchronized BlindSpot blindSpot(Canvas.Group group, String how) {
        return new BlindSpot(group.id(), how, canvas.upstream(group.components()));
    }

    private BlindSpot blindSpot(Canvas.Port port) {
        return new BlindSpot(port.id(), SILENT_CLONES, canvas.upstream(List.of(port.id())));
    }

    /** Looks at the port's group alone, which costs less than the whole canvas. */
    private boolean mayBeStateless(Canvas.Port port) {
        long now = turn.get();
        if (clearedIn.getOrDefault(port.group(), -1L) == now) {
            return false;
        }
        if (lookedIn == now) {
            return stateless.contains(port.group());
        }
        ProcessGroupStatus status = events.getGroupStatus(port.group());
        Canvas.Group group = status == null ? null : new Canvas(status).groups().getLast();
        if (group == null
                || group.hasStatelessThreads()
                || group.ports().stream().anyMatch(Canvas.Port::looksStateless)) {
            return true;
        }
        clearedIn.put(port.group(), now);
        return false;
    }

    private Canvas showing(String component) {
        return recent().has(component) || component.isEmpty() || !absent.add(component) ? canvas : fresh();
    }

    private Canvas recent() {
        if (clock.millis() >= expiresAt) {
            absent.clear();
            clearedIn.clear();
            look();
        }
        return canvas;
    }

    private Canvas fresh() {
        if (lookedIn != turn.get()) {
            look();
        }
        return canvas;
    }

    private void look() {
        long began = clock.millis();
        long now = turn.get();
        canvas = new Canvas(events.getControllerStatus());
        stateless.clear();
        Map<String, Canvas.Port> uncounted = new HashMap<>();
        for (Canvas.Group group : canvas.groups()) {
            if (group.hasStatelessThreads()) {
                stateless.add(group.id());
            } else {
                group.ports().stream().filter(Canvas.Port::looksStateless).forEach(it -> uncounted.put(it.id(), it));
            }
        }
        if (!uncounted.isEmpty()) {
            confirm(uncounted);
        }
        lookedIn = now;
        forksTold = false;
        expiresAt = clock.millis() + Math.max(RECENT_MILLIS, LIFE_PER_COST * (clock.millis() - began));
    }

    /** A standard port counts a moment before its connections do. It was at rest, so a second look shows them all. */
    private void confirm(Map<String, Canvas.Port> uncounted) {
        for (Canvas.Group group : new Canvas(events.getControllerStatus()).groups()) {
            for (Canvas.Port port : group.ports()) {
                Canvas.Port before = uncounted.get(port.id());
                if (before != null && port.looksStateless() && port.counted() < before.passed()) {
                    stateless.add(group.id());
                }
            }
        }
    }
}
