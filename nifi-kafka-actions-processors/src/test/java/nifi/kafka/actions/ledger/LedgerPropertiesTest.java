package nifi.kafka.actions.ledger;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableSet;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

/** Random lives of one partition, held against a model that knows every event. */
class LedgerPropertiesTest {
    @Property(tries = 400, seed = "1")
    void noCommitCoversAnOpenEventOrDropsAMarkAndTheEndIsReached(
            @ForAll long seed, @ForAll @IntRange(max = 60) int room) {
        Life life = new Life(new Random(seed), room);
        for (int step = 0; step < 600; step++) {
            life.doAnything();
        }
        life.finishEverything();

        assertEquals(life.end, life.stored.position());
        assertEquals(List.of(), life.stored.marks());
        assertEquals(life.log.size(), life.stored.tally().events());
    }

    @Property(tries = 300, seed = "2")
    void rangesBehaveLikeASetOfOffsets(@ForAll long seed) {
        Random random = new Random(seed);
        Ranges ranges = new Ranges();
        BitSet model = new BitSet();
        for (int step = 0; step < 40; step++) {
            int first = random.nextInt(100);
            int next = first + 1 + random.nextInt(8);
            Range range = new Range(first, next);
            int present = model.get(first, next).cardinality();
            assertEquals(present == range.size(), ranges.covers(range));
            assertEquals(present > 0, ranges.overlaps(range));
            assertEquals(
                    range.size() - present,
                    ranges.missingFrom(range).stream().mapToLong(Range::size).sum());
            if (random.nextInt(10) == 0) {
                ranges.removeBelow(first);
                model.clear(0, first);
            } else {
                ranges.add(range);
                model.set(first, next);
            }
        }
        assertEquals(model.cardinality(), ranges.stream().mapToLong(Range::size).sum());
    }

    private static final class Life {
        final NavigableSet<Long> log = new TreeSet<>();
        final Set<Long> finished = new HashSet<>();
        final Set<Long> confirmed = new HashSet<>();
        final List<Long> delivered = new ArrayList<>();
        final Random random;
        final int room;
        long end;
        Checkpoint stored = Checkpoint.begin("topic", 7, 0);
        Ledger ledger = new Ledger(stored, 0);

        Life(Random random, int room) {
            this.random = random;
            this.room = room;
            boolean gaps = random.nextBoolean();
            for (int i = 0; i < 200; i++) {
                log.add(end);
                end += 1 + (gaps && random.nextInt(3) == 0 ? random.nextInt(50) : 0);
            }
        }

        void doAnything() {
            int dice = random.nextInt(100);
            if (dice < 15) {
                poll(1 + random.nextInt(20));
            } else if (dice < 80 && !delivered.isEmpty()) {
                // Any delivery ever made: twice, late, or from before a restart.
                acknowledge(delivered.get(random.nextInt(delivered.size())));
            } else if (dice < 97) {
                commit(random.nextInt(4) > 0, random.nextInt(4) > 0);
            } else {
                ledger = new Ledger(stored, 0);
            }
        }

        void finishEverything() {
            ledger = new Ledger(stored, 0);
            delivered.clear();
            poll(log.size());
            Collections.shuffle(delivered, random);
            delivered.forEach(this::acknowledge);
            commit(true, true);
        }

        private void poll(int count) {
            long next = ledger.next();
            for (long offset : log.tailSet(next).stream().limit(count).toList()) {
                if (ledger.polled(offset, 0)) {
                    assertFalse(confirmed.contains(offset), "A confirmed event came again");
                    delivered.add(offset);
                } else {
                    assertTrue(finished.contains(offset), "An unfinished event was skipped");
                }
                next = offset + 1;
            }
            assertEquals(
                    List.of(),
                    ledger.readUpTo(log.ceiling(next) == null ? end : next, 0),
                    "A gap was taken for a loss");
        }

        private void acknowledge(long offset) {
            finished.add(offset);
            if (isPoison(offset) && !ledger.isDone(Range.of(offset))) {
                ledger.countAsParked(offset);
            }
            ledger.finish(Range.of(offset));
        }

        private static boolean isPoison(long offset) {
            return offset % 3 == 0;
        }

        private void commit(boolean applied, boolean answered) {
            Checkpoint proposal = ledger.propose(room, Checkpoint.Handover.NONE);
            assertTrue(Marks.length(proposal.position(), proposal.marks()) <= room, "The marks do not fit");
            assertEquals(
                    log.headSet(proposal.position()).size(), proposal.tally().events(), "The tally is off");
            CommittedState view = new CommittedState(proposal);
            assertEquals(
                    log.stream()
                            .filter(offset -> isPoison(offset) && view.covers(Range.of(offset)))
                            .count(),
                    proposal.tally().parked(),
                    "The parked events are miscounted");
            for (long offset : log) {
                boolean covered = view.covers(Range.of(offset));
                assertTrue(!covered || finished.contains(offset), () -> "The commit covers open event " + offset);
                assertTrue(covered || !confirmed.contains(offset), () -> "The commit drops confirmed event " + offset);
            }
            if (applied) {
                stored = CheckpointFormat.decode(proposal.position(), CheckpointFormat.encode(proposal))
                        .orElseThrow();
                if (answered) {
                    ledger.committed().confirm(proposal);
                    log.stream().filter(offset -> view.covers(Range.of(offset))).forEach(confirmed::add);
                }
            }
        }
    }
}
