package nifi.kafka.actions.reporting;

import java.util.Arrays;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/**
 * The last provenance event of each kind, for the kinds seen most recently. Every event that NiFi writes comes here, so
 * they are kept as plain numbers: a map's entries would live just long enough to be copied by the garbage collector.
 */
final class RecentEvents {
    /** At least so many kinds are remembered, and at most twice as many. */
    static final int REMEMBERED = 32_000;

    /** @param times how many of that kind have come in quick succession, which is at least 1 */
    record Seen(long id, int details, long at, int times) {}

    private Table newer = new Table();
    private Table older = new Table();

    @Nullable
    Seen get(long kind) {
        Seen seen = newer.get(kind);
        return seen != null ? seen : older.get(kind);
    }

    void put(long kind, Seen seen) {
        if (newer.size == REMEMBERED) {
            Table emptied = older;
            Arrays.fill(emptied.times, 0);
            emptied.size = 0;
            older = newer;
            newer = emptied;
        }
        newer.put(kind, seen);
    }

    /** A hash table that is at most half full. A slot is free while its times are 0. */
    private static final class Table {
        private static final int SLOTS = 2 * REMEMBERED;

        private final long[] kinds = new long[SLOTS];
        private final long[] ids = new long[SLOTS];
        private final int[] details = new int[SLOTS];
        private final long[] seenAt = new long[SLOTS];
        private final int[] times = new int[SLOTS];
        private int size;

        @Nullable
        Seen get(long kind) {
            int slot = slotOf(kind);
            return times[slot] == 0 ? null : new Seen(ids[slot], details[slot], seenAt[slot], times[slot]);
        }

        void put(long kind, Seen seen) {
            int slot = slotOf(kind);
            size += times[slot] == 0 ? 1 : 0;
            kinds[slot] = kind;
            ids[slot] = seen.id();
            details[slot] = seen.details();
            seenAt[slot] = seen.at();
            times[slot] = seen.times();
        }

        private int slotOf(long kind) {
            // Kinds may count up, as the uuids in a Stateless group do, and would then crowd together.
            int slot = new SplittableRandom(kind).nextInt(SLOTS);
            while (times[slot] != 0 && kinds[slot] != kind) {
                slot = (slot + 1) % SLOTS;
            }
            return slot;
        }
    }
}
