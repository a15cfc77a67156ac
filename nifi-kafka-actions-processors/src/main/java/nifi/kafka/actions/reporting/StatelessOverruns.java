package nifi.kafka.actions.reporting;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import nifi.kafka.actions.api.Clock;
import nifi.kafka.actions.tracking.BlindSpot;
import nifi.kafka.actions.tracking.Step;
import org.apache.nifi.provenance.ProvenanceEventRecord;
import org.apache.nifi.provenance.ProvenanceEventType;
import org.jspecify.annotations.Nullable;

/**
 * Finds the runs of Stateless groups that have lost provenance. A run keeps its last 10,000 events, and NiFi copies them
 * out by thousands, counted from the run's first event. So if that one is gone, some of the oldest thousand are written
 * twice, and the other 9,000 follow. All that happens before a FlowFile leaves the group.
 *
 * <p>Of the events that a loop repeats, NiFi keeps one in each thousand. Ten of those therefore show a full run too.
 */
final class StatelessOverruns {
    private static final String OVERRUN = "One Stateless run of " + Step.COMPONENT
            + " made more than 10,000 provenance events, and NiFi kept only the last. Make its runs smaller: lower Max Events, or split outside the group.";

    private static final int FOLLOWERS = 9_000;
    private static final int ROUNDS = 10;

    /** Longer than NiFi takes to write the events of one run. */
    private static final long WRITE_MILLIS = 3_000;
    /** How long NiFi may stall while it writes them. */
    private static final long STALL_MILLIS = 300_000;
    /** NiFi's counts cover five minutes, and begin anew when it starts. */
    private static final long COUNTED_MILLIS = 240_000;

    /** A group's overrun, and the first event that it takes to find it again. */
    private record Proof(Canvas.Group group, long firstId) {}

    /** A component that has repeated an event. It has no group if it is not Stateless. */
    private static final class Suspect {
        final Canvas.@Nullable Group group;
        long since;
        /** The group's events since it repeated a SEND, or 0. */
        int followers;
        /** The id of that SEND. */
        long twinId;
        /** When it was seen, in epoch milliseconds. Its run had made all its events by then. */
        long twinSeenAt;
        /** The followers have not come in time. Either the run had failed, or NiFi has stalled. */
        boolean isOverdue;

        Suspect(Canvas.@Nullable Group group, long since) {
            this.group = group;
            this.since = since;
        }

        boolean awaits(ProvenanceEventRecord event) {
            return followers > 0 && (!isOverdue || event.getEventTime() <= twinSeenAt);
        }
    }

    private final Clock clock;
    private final long jvmStart;
    /** The two copies are at most a thousand events apart, with those of other flows in between. */
    private final RecentEvents recent = new RecentEvents();

    private final Map<String, Suspect> suspects = new HashMap<>();
    /** By the id of the event that proved it. */
    private final NavigableMap<Long, Proof> found = new TreeMap<>();

    private long checkedBelow;
    private long resumedAt = Long.MIN_VALUE;

    StatelessOverruns(Clock clock, long jvmStart) {
        this.clock = clock;
        this.jvmStart = jvmStart;
    }

    /** The overruns that the events below this id prove have been taken. */
    synchronized long checkedBelow() {
        return LongStream.concat(
                        found.values().stream().mapToLong(Proof::firstId),
                        suspects.values().stream()
                                .filter(it -> it.followers > 0 && !it.isOverdue)
                                .mapToLong(it -> it.twinId))
                .reduce(checkedBelow, Math::min);
    }

    /** The task starts, and tells how far the run before a restart got. The time that it stood still does not count. */
    synchronized void resume(long eventId) {
        resumedAt = clock.millis();
        checkedBelow = Math.max(checkedBelow, eventId);
    }

    /** Show the events in order. One may be shown more than once. */
    synchronized void see(ProvenanceEventRecord event, UUID flowFile, CanvasWatch canvas) {
        long kind = kindOf(event, flowFile);
        RecentEvents.Seen before = recent.get(kind);
        int details = Objects.hash(event.getEventTime(), event.getDetails(), event.getUpdatedAttributes());
        boolean isTwin = before != null && before.id() != event.getEventId() && before.details() == details;
        if (before != null && before.id() >= event.getEventId() && !isTwin) {
            return;
        }
        long now = clock.millis();
        int times = before == null || now - Math.max(before.at(), resumedAt) > WRITE_MILLIS ? 1 : before.times() + 1;
        // Read again after a restart, events that were hours apart come in quick succession.
        if ((isTwin || times == ROUNDS) && event.getEventId() >= checkedBelow) {
            repeated(event, isTwin, canvas);
        }
        if (!suspects.isEmpty()) {
            follow(event);
        }
        recent.put(kind, new RecentEvents.Seen(event.getEventId(), details, now, times));
    }

    /** Takes those that the events below that id have proved. Call it when all that is written has been seen. */
    synchronized List<BlindSpot> takeBelow(long eventId, CanvasWatch canvas, Consumer<String> warn) {
        checkedBelow = Math.max(checkedBelow, eventId);
        suspects.values().removeIf(it -> ageOf(it) > (it.followers > 0 ? STALL_MILLIS : WRITE_MILLIS));
        suspects.values().forEach(it -> it.isOverdue |= ageOf(it) > WRITE_MILLIS);
        Map<Long, Proof> due = found.headMap(eventId);
        Map<String, BlindSpot> spots = new HashMap<>();
        due.values().stream()
                .map(Proof::group)
                .forEach(group -> spots.computeIfAbsent(group.id(), id -> canvas.blindSpot(group, OVERRUN)));
        due.clear();
        // A ConsumeEvents inside the group cannot tell of a delivery whose own event was lost.
        spots.keySet()
                .forEach(group -> warn.accept(OVERRUN.replace(Step.COMPONENT, canvas.nameOf(group))
                        + " Any Kafka events in it are not committed, and come again."));
        return List.copyOf(spots.values());
    }

    private long ageOf(Suspect suspect) {
        return clock.millis() - Math.max(suspect.since, resumedAt);
    }

    private void repeated(ProvenanceEventRecord event, boolean isTwin, CanvasWatch canvas) {
        boolean isUncounted = event.getEventTime() < Math.max(jvmStart, System.currentTimeMillis() - COUNTED_MILLIS);
        // The group may have changed since an overdue one was made.
        suspects.computeIfPresent(event.getComponentId(), (component, known) -> known.isOverdue ? null : known);
        Suspect suspect = suspects.computeIfAbsent(
                event.getComponentId(),
                component -> new Suspect(
                        canvas.statelessGroupOf(component, isUncounted).orElse(null), clock.millis()));
        if (suspect.group == null) {
            return;
        }
        ProvenanceEventType type = event.getEventType();
        if (isTwin && (type == ProvenanceEventType.SEND || type == ProvenanceEventType.REMOTE_INVOCATION)) {
            // A run that fails writes these twice as well, so only the followers are proof.
            suspect.twinId = suspect.followers == 0 ? event.getEventId() : suspect.twinId;
            suspect.followers = Math.max(1, suspect.followers);
            suspect.twinSeenAt = System.currentTimeMillis();
            suspect.since = clock.millis();
        } else if (isTwin || canvas.isOnLoop(event.getComponentId(), suspect.group)) {
            found.put(event.getEventId(), new Proof(suspect.group, event.getEventId()));
        }
    }

    private void follow(ProvenanceEventRecord event) {
        for (Suspect suspect : suspects.values()) {
            if (suspect.group != null
                    && suspect.group.components().contains(event.getComponentId())
                    && suspect.awaits(event)
                    && suspect.followers++ == FOLLOWERS) {
                found.put(event.getEventId(), new Proof(suspect.group, suspect.twinId));
                suspect.followers = 0;
            }
        }
    }

    /** The same for events that NiFi takes for equal. */
    private static long kindOf(ProvenanceEventRecord event, UUID flowFile) {
        int what = Objects.hash(
                event.getComponentId(),
                event.getEventType(),
                event.getTransitUri(),
                event.getRelationship(),
                event.getChildUuids());
        return ((long) what << 32) ^ flowFile.getLeastSignificantBits();
    }
}
