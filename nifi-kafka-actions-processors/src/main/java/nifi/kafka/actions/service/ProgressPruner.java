package nifi.kafka.actions.service;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import nifi.kafka.actions.api.SessionException;
import nifi.kafka.actions.kafka.Brokers;
import nifi.kafka.actions.reconcile.Progress;
import nifi.kafka.actions.reconcile.Question;
import nifi.kafka.actions.state.GroupTopics;
import nifi.kafka.actions.state.SharedState;
import nifi.kafka.actions.state.StateSize;

/** Removes the checkpoints that a processor no longer uses. One with a loss on record always stays. */
record ProgressPruner(SharedState state, Brokers brokers, String clusterId, Instant now) {
    private static final Duration WEEK = Duration.ofDays(7);
    private static final Duration RETENTION = Duration.ofDays(90);

    /** Makes room before a question's first run in each hour. Its own checkpoint is left alone. */
    void pruneBefore(Question question, BooleanSupplier keepGoing) {
        Map<String, String> before = state.read();
        String own = SavedProgress.name(question);
        if (SavedProgress.text(before, own)
                .filter(text -> SavedProgress.parse(own, text).savedAt() == SavedProgress.hourOf(now))
                .isPresent()) {
            return;
        }
        boolean roomIsShort = StateSize.isOverHalfFull(before);
        List<Consumer<Map<String, String>>> changes = new ArrayList<>();
        for (String name : SavedProgress.names(before)) {
            if (!name.equals(own) && keepGoing.getAsBoolean()) {
                change(before, name, roomIsShort).ifPresent(changes::add);
            }
        }
        state.update(map -> changes.forEach(change -> change.accept(map)));
    }

    /** The change applies only if no other node has saved that checkpoint meanwhile. */
    private Optional<Consumer<Map<String, String>>> change(
            Map<String, String> before, String name, boolean roomIsShort) {
        try {
            Optional<String> text = SavedProgress.text(before, name);
            SavedProgress saved = SavedProgress.parse(name, text.orElseThrow());
            // Version 1 has no time, so it is rewritten, and counts as idle from now on.
            boolean isOld = saved.savedAt() == 0;
            SavedProgress dated = isOld ? new SavedProgress("", SavedProgress.hourOf(now), saved.progress()) : saved;
            boolean isOutdated = isOutdated(name, dated, roomIsShort);
            if (!isOutdated && !isOld) {
                return Optional.empty();
            }
            return Optional.of(map -> {
                if (SavedProgress.text(map, name).equals(text)) {
                    SavedProgress.remove(map, name);
                    if (!isOutdated) {
                        SavedProgress.write(map, name, dated.toText());
                    }
                }
            });
        } catch (SessionException damagedOrUnanswered) {
            return Optional.empty();
        }
    }

    private boolean isOutdated(String name, SavedProgress saved, boolean roomIsShort) {
        Duration idle = Duration.between(Instant.ofEpochSecond(saved.savedAt()), now);
        boolean idleForAWeek = idle.compareTo(WEEK) > 0;
        if (!(idleForAWeek || roomIsShort) || hasLoss(saved.progress())) {
            return false;
        }
        String[] parts = name.split("/", 3);
        String topic = parts[1];
        return switch (GroupTopics.ask(brokers, clusterId, parts[2], Set.of(topic))
                .fate(topic, saved.clusterId())) {
            case KEPT -> false;
            case FORGOTTEN -> idle.compareTo(RETENTION) > 0 || (idleForAWeek && roomIsShort);
            case DELETED -> true;
        };
    }

    private static boolean hasLoss(Progress progress) {
        return progress.unplaced().losses() > 0
                || progress.partitions().values().stream()
                        .anyMatch(partition -> partition.balance().losses() + partition.owedLetters() > 0);
    }
}
