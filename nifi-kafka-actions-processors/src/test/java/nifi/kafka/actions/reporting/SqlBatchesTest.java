package nifi.kafka.actions.reporting;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.nifi.provenance.ProvenanceEventBuilder;
import org.apache.nifi.provenance.ProvenanceEventType;
import org.apache.nifi.util.MockFlowFile;
import org.junit.jupiter.api.Test;

/** Results whose fragment attributes may be those of their input, which is one of two pieces. */
class SqlBatchesTest {
    private static final Map<String, String> PIECE =
            Map.of("fragment.identifier", "split", "fragment.index", "1", "fragment.count", "2");

    private final SqlBatches batches = new SqlBatches();
    private final UUID input = UUID.randomUUID();

    @Test
    void twoFullResultsMayBeAFirstBatch() {
        fork(2);

        assertEquals(List.of(), doubts(fragment(0, 10)));
        assertTrue(doubts(fragment(1, 10)).getFirst().contains("remove the attribute fragment.count"));
    }

    @Test
    void aLastResultThatIsNotFullShowsThatNoMoreFollow() {
        fork(2);

        assertEquals(List.of(), doubts(fragment(0, 10)));
        assertEquals(List.of(), doubts(fragment(1, 9)));
    }

    @Test
    void aCountThatIsNotTheNumberOfResultsIsInherited() {
        fork(1);

        assertTrue(doubts(fragment(0, 10)).getFirst().endsWith("Set its Output Batch Size to 0."));
    }

    @Test
    void aWholeResultSetIsInDoubtOnlyIfItCameAfterTheFork() {
        fork(1);

        assertEquals(List.of(), doubts(Map.of("executesql.resultset.index", "0")));
        assertEquals(1, doubts(Map.of("executesql.resultset.index", "1")).size());
    }

    private void fork(int results) {
        ProvenanceEventBuilder fork =
                FakeNiFi.event(ProvenanceEventType.FORK, "Query", input).setAttributes(PIECE, Map.of());
        IntStream.range(0, results).forEach(i -> fork.addChildFlowFile("result " + i));
        batches.doubt(fork.addParentFlowFile(new MockFlowFile(1)).build());
    }

    private static Map<String, String> fragment(int index, int rows) {
        return Map.of("fragment.identifier", "query", "fragment.index", "" + index, "executesql.row.count", "" + rows);
    }

    private List<String> doubts(Map<String, String> own) {
        Map<String, String> attributes = new HashMap<>(PIECE);
        attributes.putAll(own);
        attributes.put("input.flowfile.uuid", input.toString());
        return batches
                .doubt(FakeNiFi.event(ProvenanceEventType.FETCH, "Query", UUID.randomUUID())
                        .setAttributes(Map.of(), attributes)
                        .build())
                .stream()
                .toList();
    }
}
