package nifi.kafka.actions.reporting;

import java.util.LinkedHashMap;
import java.util.Objects;
import java.util.Optional;
import java.util.SequencedMap;
import nifi.kafka.actions.tracking.Step;
import org.apache.nifi.provenance.ProvenanceEventRecord;
import org.apache.nifi.provenance.ProvenanceEventType;
import org.jspecify.annotations.Nullable;

/**
 * Finds the queries of ExecuteSQL and ExecuteSQLRecord that run with an Output Batch Size. Those remove their input with the
 * first batch, while later ones do not exist yet. They number their results, and cannot give them a count.
 */
final class SqlBatches {
    private static final String BATCHED = Step.COMPONENT
            + " removes its input before all its results exist, so they cannot be waited for. Set its Output Batch Size to 0.";
    private static final String MAY_BE_BATCHED = BATCHED
            + " If it is 0, remove the attribute fragment.count before it: the results have the same count as their input, which hides whether they are all.";

    private static final String FRAGMENT_ID = "fragment.identifier";
    private static final String COUNT = "fragment.count";
    private static final int REMEMBERED = 10_000;

    /** The fragment attributes that the results inherit, and how many results came with the FORK. */
    private record Input(
            @Nullable String fragmentId,
            @Nullable String count,
            int results,
            @Nullable String firstRows) {}

    private final SequencedMap<String, Input> inputs = new LinkedHashMap<>();

    /** Give it the events in their order. Returns what to tell the user, if more results may follow this one. */
    synchronized Optional<String> doubt(ProvenanceEventRecord event) {
        if (event.getEventType() == ProvenanceEventType.FORK) {
            inputs.put(
                    event.getFlowFileUuid(),
                    new Input(
                            event.getAttribute(FRAGMENT_ID),
                            event.getAttribute(COUNT),
                            event.getChildUuids().size(),
                            null));
            if (inputs.size() > REMEMBERED) {
                inputs.pollFirstEntry();
            }
        }
        return event.getEventType() == ProvenanceEventType.FETCH ? doubtResult(event) : Optional.empty();
    }

    private Optional<String> doubtResult(ProvenanceEventRecord result) {
        String inputId = String.valueOf(result.getAttribute("input.flowfile.uuid"));
        Input input = inputs.getOrDefault(inputId, new Input(null, null, Integer.MAX_VALUE, null));
        if (Objects.equals(result.getAttribute(FRAGMENT_ID), input.fragmentId())) {
            // With no Max Rows Per Flow File, each result set is one FlowFile, and only a later batch gives itself
            // away.
            return number(result, "executesql.resultset.index") >= input.results()
                    ? Optional.of(BATCHED)
                    : Optional.empty();
        }
        String count = result.getAttribute(COUNT);
        if (count != null && !count.equals(input.count())) {
            return Optional.empty();
        }
        if (count == null || number(result, COUNT) != input.results()) {
            return Optional.of(BATCHED);
        }
        // The count may be its own or inherited. A last result that is not full shows that the rows have run out.
        String rows = result.getAttribute("executesql.row.count");
        int index = number(result, "fragment.index");
        String firstRows = index == 0 ? rows : input.firstRows();
        inputs.put(inputId, new Input(input.fragmentId(), input.count(), input.results(), firstRows));
        boolean isLastAndFull = index >= input.results() - 1 && Objects.equals(rows, firstRows) && !"0".equals(rows);
        return isLastAndFull ? Optional.of(MAY_BE_BATCHED) : Optional.empty();
    }

    private static int number(ProvenanceEventRecord event, String attribute) {
        try {
            return Integer.parseInt(event.getAttribute(attribute));
        } catch (NumberFormatException absent) {
            return -1;
        }
    }
}
