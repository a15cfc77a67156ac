package nifi.kafka.actions.lineage.provenance;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.SequencedMap;
import java.util.SequencedSet;
import java.util.Set;
import java.util.UUID;
import nifi.kafka.actions.ledger.Receipt;
import nifi.kafka.actions.lineage.Fate;
import nifi.kafka.actions.lineage.Lineage;

/** Applies provenance events to the lineage. Those of other flows cost a look-up each. */
final class EventInterpreter {
    /** Longer than the events of one session commit take to appear. */
    private static final long SETTLING_MILLIS = 2_000;

    /** Longer than a Stateless group takes to write the provenance of one run. */
    private static final long EARLY_CLONE_MILLIS = 600_000;

    /**
     * How long a clone with no known parent holds back the restart point. It is short, because the clone may be another flow's.
     */
    private static final long RECENT_CLONE_MILLIS = 60_000;

    private static final int REMEMBERED = 100_000;

    private static final Set<LineageEvent.Kind> GOES_ON = Set.of(LineageEvent.Kind.CREATED, LineageEvent.Kind.SEEN);

    private record Passage(UUID flowFile, long at) {}

    private final Lineage<Receipt> lineage;
    private final Consumers consumers;
    private final Travels travels;
    /**
     * FlowFiles that left one of our processors, and their descendants. They still have receipts, but no delivery waits for them.
     */
    private final SequencedSet<UUID> released = new LinkedHashSet<>();

    private final SequencedMap<UUID, LineageEvent> earlyClones = new LinkedHashMap<>();
    private final EarlyChildren earlyChildren = new EarlyChildren();
    /**
     * Arrivals at CommitOffsets that are known only from provenance. Each counts once the other events of its session commit have
     * had time to appear. In a Stateless group, that commit is the whole run.
     */
    private final Deque<Passage> passages = new ArrayDeque<>();

    /** The time of the last event, in epoch milliseconds. It is not the highest, because the wall clock may step back. */
    private long lastTime;

    EventInterpreter(Lineage<Receipt> lineage, Consumers consumers, Travels travels) {
        this.travels = travels;
        this.lineage = lineage;
        this.consumers = consumers;
    }

    void apply(LineageEvent event, long now) {
        lastTime = event.time();
        UUID id = event.flowFile();
        switch (event.kind()) {
            case RECEIVED ->
                event.receipts().get().stream()
                        .filter(receipt -> !receipt.source().doneOnRead())
                        .forEach(receipt -> lineage.begin(
                                id, consumers.add(event.component(), receipt), event.component(), event.id()));
            case ARRIVED -> {
                List<Receipt> receipts = event.receipts().get();
                lineage.begin(id, receipts.getFirst(), event.component(), event.id());
                travels.arrived(receipts.getFirst(), receipts.subList(1, receipts.size()));
                noteSteps(id, event);
            }
            case CAME_BACK -> {
                if (!event.receipts().get().isEmpty()) {
                    release(id);
                }
            }
            case DESCENDED, DESCENDED_AT_PORT -> descend(event);
            default -> {
                if (adoptIfStray(event, id)) {
                    follow(event, now);
                } else if (!GOES_ON.contains(event.kind())) {
                    released.remove(id);
                }
            }
        }
        if (event.kind() == LineageEvent.Kind.RECEIVED) {
            noteSteps(id, event);
        }
        applyEarlyClone(id);
    }

    /** The lowest event id among the recent clones whose parent has not appeared yet. A restart must read from there. */
    long firstRecentClone() {
        return earlyClones.values().stream()
                .filter(clone -> clone.time() >= lastTime - RECENT_CLONE_MILLIS)
                .mapToLong(LineageEvent::id)
                .min()
                .orElse(Long.MAX_VALUE);
    }

    /** Call it after all events that were written by that time have been applied. */
    void settle(long readAt) {
        lineage.giveUpOnChildren(readAt - SETTLING_MILLIS);
        while (!passages.isEmpty() && passages.getFirst().at() <= readAt - SETTLING_MILLIS) {
            lineage.passed(passages.removeFirst().flowFile());
        }
        // The events of a run follow its clones within moments, but a read may fall in between.
        while (!earlyClones.isEmpty() && earlyClones.firstEntry().getValue().time() < lastTime - EARLY_CLONE_MILLIS) {
            earlyClones.pollFirstEntry();
        }
        if (lineage.isEmpty()) {
            consumers.clear();
            earlyChildren.clear();
            released.clear();
        }
    }

    private void follow(LineageEvent event, long now) {
        UUID id = event.flowFile();
        if (released.contains(id)) {
            return;
        }
        noteSteps(id, event);
        switch (event.kind()) {
            case YIELDED, YIELDED_IN_RUN ->
                lineage.yielded(id, event.component(), event.kind() == LineageEvent.Kind.YIELDED, now);
            case REMOVED -> lineage.removed(id, event.component(), event.how(), false, now);
            case ORIGINAL_DROPPED -> lineage.removed(id, event.component(), event.how(), true, now);
            case RESPONSE_DROPPED -> lineage.responseDropped(id, event.component(), event.how(), now);
            case LEFT -> {
                lineage.seen(id, event.component());
                travels.left(id, now);
            }
            case WRONG_END -> lineage.ended(id, Fate.WRONG_END, event.component(), event.how());
            case EVICTED -> lineage.ended(id, Fate.EVICTED, event.component(), event.how());
            case LOST -> lineage.ended(id, Fate.LOST, event.component(), event.how());
            case RETRIED -> {
                lineage.ended(id, Fate.RETRIED, event.component(), "");
                release(id);
            }
            // If it was committed or parked without arriving in the lineage, its deliveries are marked as settled here.
            case SETTLED -> {
                if (lineage.hasArrived(id)) {
                    lineage.passed(id);
                } else {
                    lineage.ended(id, Fate.SETTLED, event.component(), "");
                    release(id);
                }
            }
            case PASSED -> {
                if (lineage.hasArrived(id)) {
                    lineage.passed(id);
                } else {
                    passages.addLast(new Passage(id, now));
                }
                release(id);
            }
            default -> lineage.seen(id, event.component());
        }
    }

    private void descend(LineageEvent event) {
        String component = event.component();
        if (event.kind() == LineageEvent.Kind.DESCENDED && event.parents().equals(List.of(event.flowFile()))) {
            adoptIfStray(event, event.flowFile());
        }
        if (event.kind() == LineageEvent.Kind.DESCENDED && !lineage.isEmpty()) {
            event.parents().stream()
                    .filter(parent -> !lineage.knows(parent))
                    .forEach(parent -> earlyChildren.add(parent, component, event.children()));
        }
        List<UUID> parents = event.parents().stream()
                .filter(parent -> lineage.knows(parent) && !released.contains(parent))
                .toList();
        if (!parents.isEmpty() && event.kind() == LineageEvent.Kind.DESCENDED_AT_PORT) {
            addSiblings(parents.getFirst(), event);
        } else if (!parents.isEmpty()) {
            lineage.descend(parents, event.children(), component);
            event.children().forEach(child -> noteSteps(child, event));
            applyEarlyEvents(event.children(), component);
        } else if (event.parents().stream().anyMatch(released::contains)) {
            event.children().forEach(this::release);
        } else if (event.kind() == LineageEvent.Kind.DESCENDED_AT_PORT) {
            earlyClones.put(event.flowFile(), event);
            if (earlyClones.size() > REMEMBERED) {
                earlyClones.pollFirstEntry();
            }
        }
    }

    /** Applies what was reported of these new FlowFiles before the component made them. */
    private void applyEarlyEvents(List<UUID> made, String component) {
        Deque<UUID> next = new ArrayDeque<>(made);
        while (!next.isEmpty()) {
            UUID parent = next.removeFirst();
            applyEarlyClone(parent);
            List<UUID> children = earlyChildren.take(parent, component);
            if (!children.isEmpty()) {
                lineage.descend(List.of(parent), children, component);
                next.addAll(children);
            }
        }
    }

    private void applyEarlyClone(UUID parent) {
        LineageEvent clone = earlyClones.isEmpty() || !lineage.knows(parent) ? null : earlyClones.remove(parent);
        if (clone != null) {
            addSiblings(parent, clone);
        }
    }

    private void addSiblings(UUID parent, LineageEvent clone) {
        for (UUID child : clone.children()) {
            lineage.addSibling(parent, child, clone.component(), clone.id());
            applyEarlyClone(child);
        }
    }

    /** A FlowFile that provenance does not connect to a delivery belongs to it by its receipt. Says whether it is known now. */
    private boolean adoptIfStray(LineageEvent event, UUID id) {
        if (!lineage.knows(id) && !lineage.open().isEmpty() && !released.contains(id)) {
            lineage.adopt(
                    id,
                    travels.withVisits(event.receipts().get()),
                    event.component(),
                    event.kind() == LineageEvent.Kind.CREATED);
        }
        return lineage.knows(id);
    }

    private void noteSteps(UUID id, LineageEvent event) {
        event.steps().forEach(each -> lineage.atStep(id, each));
    }

    /** No delivery waits for the FlowFile any more, whatever provenance still says of it. */
    void release(UUID id) {
        released.add(id);
        if (released.size() > REMEMBERED) {
            released.removeFirst();
        }
    }
}
