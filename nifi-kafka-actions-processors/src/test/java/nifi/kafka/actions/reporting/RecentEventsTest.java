package nifi.kafka.actions.reporting;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;

import org.junit.jupiter.api.Test;

class RecentEventsTest {
    private final RecentEvents recent = new RecentEvents();

    @Test
    void theLastEventOfEachRecentKindIsKeptAndOldKindsAreDropped() {
        int kinds = 5 * RecentEvents.REMEMBERED + 7;
        for (int kind = 0; kind < kinds; kind++) {
            recent.put(kind, new RecentEvents.Seen(-1, -1, -1, 1));
            recent.put(kind, seen(kind));
            int oldest = Math.max(0, kind - RecentEvents.REMEMBERED + 2);
            assertEquals(seen(oldest), recent.get(oldest));
        }

        assertNull(recent.get(kinds - 2L * RecentEvents.REMEMBERED - 1));
        assertNull(recent.get(kinds));
    }

    private static RecentEvents.Seen seen(int kind) {
        return new RecentEvents.Seen(kind, 2 * kind, 3L * kind, 2);
    }
}
