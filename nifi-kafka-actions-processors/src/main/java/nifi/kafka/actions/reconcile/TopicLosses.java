package nifi.kafka.actions.reconcile;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** The losses that belong to no partition, and the words that explain those without offsets. */
final class TopicLosses {
    private static final int MAX_NOTES = 10;

    final Account account;

    private final Set<String> notes;

    TopicLosses(Progress saved) {
        account = new Account(saved.unplaced());
        notes = new LinkedHashSet<>(saved.notes());
    }

    void unknown(long count, String why) {
        account.add(Figure.UNKNOWN, count);
        note(why);
    }

    void note(String text) {
        if (notes.size() < MAX_NOTES) {
            notes.add(text);
        }
    }

    void clear() {
        account.clearLosses();
        notes.clear();
    }

    List<String> notes() {
        return List.copyOf(notes);
    }
}
