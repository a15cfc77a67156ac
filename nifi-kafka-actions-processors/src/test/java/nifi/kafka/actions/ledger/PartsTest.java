package nifi.kafka.actions.ledger;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.OptionalInt;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PartsTest {
    private static final int TOTAL = 100;
    private static final Receipt FIRST = receipt(1);
    private static final Receipt SECOND = receipt(2);

    private final Parts parts = new Parts();

    @Test
    void aSplitIsWholeWithItsLastDistinctFragment() {
        assertFalse(parts.completes(FIRST, fragment("a", 2, 3)));
        assertFalse(parts.completes(FIRST, fragment("a", 0, 3)));
        assertFalse(parts.completes(FIRST, fragment("a", 0, 3)));
        assertTrue(parts.completes(FIRST, fragment("a", 1, 3)));
    }

    @Test
    void fragmentsWaitForOneThatSaysHowManyTheyAre() {
        assertFalse(parts.completes(FIRST, new Part.Fragment("a", "0", OptionalInt.empty(), null)));
        assertTrue(parts.completes(FIRST, fragment("a", 1, 2)));
    }

    @Test
    void fragmentsOfTwoSplitsDoNotAddUp() {
        assertFalse(parts.completes(FIRST, fragment("a", 0, 2)));
        assertFalse(parts.completes(FIRST, fragment("b", 1, 2)));
    }

    @Test
    void partsOfTwoAttemptsDoNotAddUpEvenUnderOneIdentifier() {
        assertFalse(parts.completes(FIRST, fragment("a", 0, 2)));
        assertFalse(parts.completes(SECOND, fragment("a", 1, 2)));
        assertFalse(parts.completes(FIRST, subset("x", 50)));
        assertFalse(parts.completes(SECOND, subset("y", 50)));
    }

    @Test
    void aSubsetCountsOnceHoweverOftenItComes() {
        assertFalse(parts.completes(FIRST, subset("x", 60)));
        assertFalse(parts.completes(FIRST, subset("x", 60)));
        assertTrue(parts.completes(FIRST, subset("y", 40)));
    }

    @Test
    void subsetsOfDifferentMergesDoNotAddUp() {
        assertFalse(parts.completes(FIRST, subset("x", 60)));
        assertFalse(parts.completes(FIRST, new Part.Subset(new Part.Share("y", 40, 40, 7, TOTAL))));
    }

    @Test
    void forgottenPartsCountNoMore() {
        assertFalse(parts.completes(FIRST, subset("x", 60)));
        parts.forget(FIRST.range());
        assertFalse(parts.completes(FIRST, subset("y", 40)));
    }

    @ParameterizedTest
    @CsvSource({"10, 10", "2, 50", "100, 1", "100, 100", "4, 100", "100, 3"})
    void aSplitOfTheWholeBatchIsWholeWhetherItsCountsAreItsOwnOrInherited(int fragments, int recordCount) {
        assertTrue(split("a", fragments, recordCount));
    }

    @Test
    void aCountInheritedFromASubsetIsNotMultiplied() {
        assertFalse(split("lines", 6, 60));
        assertFalse(split("elements", 5, 5));
        assertFalse(parts.completes(FIRST, subset("x", 34)));
        assertTrue(parts.completes(FIRST, subset("y", 1)));
    }

    @Test
    void anEvenSplitOfASubsetCountsInFullOnceTheRestHasCome() {
        assertFalse(split("records", 3, 20));
        assertFalse(split("elements", 7, 7));
        assertTrue(parts.completes(FIRST, subset("x", 33)));
    }

    @Test
    void aFragmentThatWasItselfDividedWaitsForItsRecords() {
        assertFalse(parts.completes(FIRST, counted("a", 0, 2, share("x", 50))));
        assertFalse(parts.completes(FIRST, counted("a", 1, 2, share("y", 47))));
        assertTrue(parts.completes(FIRST, counted("a", 1, 2, share("z", 3))));
    }

    @Property
    void subsetsInAnyOrderAreWholeWithTheLastAndNoSooner(
            @ForAll @Size(min = 1, max = 20) List<@IntRange(min = 1, max = 50) Integer> sizes) {
        Parts fresh = new Parts();
        int total = sizes.stream().mapToInt(size -> size).sum();
        for (int i = 0; i < sizes.size(); i++) {
            Part part = new Part.Subset(new Part.Share("subset " + i, sizes.get(i), sizes.get(i), 0, total));
            assertEquals(i == sizes.size() - 1, fresh.completes(FIRST, part));
        }
    }

    /** Counts in all fragments of a split, each with the same record.count, and returns the answer to the last. */
    private boolean split(String identifier, int fragments, int recordCount) {
        for (int index = 1; index < fragments; index++) {
            assertFalse(parts.completes(
                    FIRST, counted(identifier, index, fragments, share(identifier + index, recordCount))));
        }
        return parts.completes(FIRST, counted(identifier, 0, fragments, share(identifier + 0, recordCount)));
    }

    private static Part fragment(String identifier, int index, int count) {
        return new Part.Fragment(identifier, Integer.toString(index), OptionalInt.of(count), null);
    }

    private static Part counted(String identifier, int index, int count, Part.Share share) {
        return new Part.Fragment(identifier, Integer.toString(index), OptionalInt.of(count), share);
    }

    private static Part subset(String flowFile, int records) {
        return new Part.Subset(share(flowFile, records));
    }

    private static Part.Share share(String flowFile, int records) {
        return new Part.Share(flowFile, records, records, 0, TOTAL);
    }

    private static Receipt receipt(int attempt) {
        return new Receipt(
                attempt,
                new Receipt.Source("group", "topic", 0, "id", 1, 1, false),
                new Range(0, TOTAL),
                0,
                TOTAL,
                TOTAL,
                new Receipt.Attempt(attempt, 0, false),
                Receipt.State.FRESH);
    }
}
