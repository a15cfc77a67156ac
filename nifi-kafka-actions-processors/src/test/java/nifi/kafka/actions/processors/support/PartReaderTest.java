package nifi.kafka.actions.processors.support;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import nifi.kafka.actions.ledger.Part;
import nifi.kafka.actions.ledger.Parts;
import nifi.kafka.actions.ledger.Range;
import nifi.kafka.actions.ledger.Receipt;
import org.apache.nifi.util.MockFlowFile;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each row has the attributes that NiFi 2.3.0's processors leave on a FlowFile after the named steps. */
class PartReaderTest {
    private static final Map<String, String> ATTRIBUTES = Map.of(
            "id", "fragment.identifier",
            "index", "fragment.index",
            "of", "fragment.count",
            "merged", "merge.count",
            "reason", "merge.reason",
            "into", "merge.uuid",
            "records", "record.count",
            "route", "QueryRecord.Route");

    private final Parts parts = new Parts();
    private long flowFiles;

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            nothing                              |  1 |   1 |
            ConvertRecord                        |  1 | 100 | records=100
            ForkRecord                           |  1 | 100 | records=250
            a tombstone among records            |  1 |   0 | records=0
            the original of a split into nothing |  1 |   1 | id=a of=0
            a split into one                     |  1 |   1 | id=a index=0 of=1
            MergeContent                         | 10 |   1 | merged=10 reason=FULL
            ConvertRecord, MergeContent          | 10 |   1 | merged=10 reason=FULL records=1
            MergeContent, ConvertRecord          | 10 |   1 | merged=10 reason=FULL records=10
            MergeContent, QueryRecord for all    | 10 |   1 | merged=10 reason=FULL records=10 route=all
            MergeRecord                          | 10 | 100 | merged=10 records=1000
            SplitJson, Defragment                |  1 | 100 | id=a of=100 merged=100 reason=FULL records=100
            SplitRecord, MergeContent Defragment |  1 | 100 | id=a of=4 merged=4 reason=FULL records=25
            SplitRecord, MergeRecord Defragment  |  1 | 100 | id=a of=4 merged=4 records=100
            splits, a bin with all fragments     |  2 |   1 | of=3 merged=6 reason=FULL
            splits into one, a bin               |  5 |   1 | index=0 of=1 merged=5 reason=FULL
            a merge, a split, Defragment         | 10 |   1 | id=a of=3 merged=3 reason=FULL
            """)
    void finishesItsEventsAfter(String steps, int deliveries, int recordsEach, @Nullable String attributes) {
        assertTrue(completes(receipts(deliveries, recordsEach), attributes), steps);
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            a split                                     |  1 |   1 | id=a index=0 of=2
            a split, as its original                    |  1 |   1 | id=a of=2
            a split into one, as its original           |  1 |   1 | id=a of=1
            a bin of one, a split, as its original      |  1 |   1 | id=a of=1 merged=1 reason=TIMEOUT
            a merge, a split by line, as its original   | 10 |   1 | id=a of=10 merged=10 reason=FULL
            a merge, as its original                    |  1 |   1 | into=b
            two merges, as an original of the second    | 10 |   1 | into=b merged=10 reason=FULL
            a split, Defragment, as its original        |  1 |   1 | id=a index=0 of=1 into=b
            QueryRecord, as its original                |  1 | 100 | records=100 route=original
            QueryRecord with no result                  |  1 |   1 | records=0 route=large
            ValidateRecord                              |  1 | 100 | records=97
            ValidateRecord, MergeRecord                 |  2 | 100 | merged=2 records=197
            ValidateRecord, SplitJson, Defragment       |  1 | 100 | id=a of=97 merged=97 reason=FULL records=97
            MergeContent, ValidateRecord                | 10 |   1 | merged=10 reason=FULL records=7
            MergeContent, QueryRecord with one result   | 10 |   1 | merged=10 reason=FULL records=1 route=large
            MergeRecord, ValidateRecord with one result | 10 |   1 | merged=10 records=1
            a split, a bin with two of three            |  1 |   1 | id=a of=3 merged=2 reason=TIMEOUT
            splits, a bin with one fragment of each     |  3 |   1 | index=0 of=3 merged=3 reason=FULL
            a bin with two of three and a whole event   |  2 |   1 | id=a of=3 merged=3 reason=FULL
            """)
    void finishesNothingAfter(String steps, int deliveries, int recordsEach, String attributes) {
        assertFalse(completes(receipts(deliveries, recordsEach), attributes), steps);
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            SplitRecord                | records=2
            SplitText                  |
            ConvertRecord, SplitText   | records=4
            """)
    void aBundleOfFourThatIsSplitInTwoFinishesWithTheSecondHalf(String steps, @Nullable String count) {
        List<Receipt> receipts = receipts(4, 1);
        String both = "merged=4 reason=FULL id=a of=2 " + Objects.requireNonNullElse(count, "");
        assertFalse(completes(receipts, "index=0 " + both), steps);
        assertTrue(completes(receipts, "index=1 " + both), steps);
    }

    @Test
    void splitRecordAfterValidateRecordWaitsForTheOtherRecords() {
        List<Receipt> receipts = receipts(1, 100);
        assertFalse(completes(receipts, "id=a index=0 of=2 records=50"));
        assertFalse(completes(receipts, "id=a index=1 of=2 records=47"));
        assertTrue(completes(receipts, "records=3"));
    }

    @Test
    void aCountThatIsNoNumberIsRefusedByName() {
        BadInput bad = assertThrows(BadInput.class, () -> completes(receipts(1, 1), "id=a index=0 of=many"));
        assertTrue(bad.reason().contains("fragment.count"), bad.reason());
    }

    @Test
    void aSecondSplitOfOneAttemptIsReportedOnce() {
        SplitWatch watch = new SplitWatch();
        List<Receipt> receipts = receipts(2, 1);
        assertEquals(
                List.of(false, false, true, false),
                Stream.of("a", "a", "b", "c")
                        .map(identifier -> watch.isSecondSplit(receipts.getFirst(), fragmentOf(identifier)))
                        .toList());
        assertFalse(watch.isSecondSplit(receipts.getLast(), fragmentOf("d")));
    }

    private boolean completes(List<Receipt> receipts, @Nullable String attributes) {
        MockFlowFile flowFile = new MockFlowFile(++flowFiles);
        if (attributes != null) {
            flowFile.putAttributes(Stream.of(attributes.strip().split(" "))
                    .map(attribute -> attribute.split("="))
                    .collect(Collectors.toMap(pair -> ATTRIBUTES.get(pair[0]), pair -> pair[1])));
        }
        return parts.completes(receipts.getFirst(), PartReader.read(flowFile, receipts));
    }

    private static Part.Fragment fragmentOf(String identifier) {
        return new Part.Fragment(identifier, "0", OptionalInt.of(2), null);
    }

    private static List<Receipt> receipts(int deliveries, int recordsEach) {
        Receipt.Source source = new Receipt.Source("group", "topic", 0, "id", 1, 1, false);
        int events = Math.max(1, recordsEach);
        return LongStream.range(0, deliveries)
                .mapToObj(i -> new Receipt(
                        i + 1,
                        source,
                        new Range(i * events, (i + 1) * events),
                        0,
                        events,
                        recordsEach,
                        Receipt.Attempt.FIRST,
                        Receipt.State.FRESH))
                .toList();
    }
}
