package nifi.kafka.actions.sandbox.system;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import nifi.kafka.actions.sandbox.rest.LiveGroup;
import nifi.kafka.actions.sandbox.rest.LiveQueue;

/** Runs a processor once, as an operator would, and reads its report. */
final class Operator {
    private Operator() {}

    /** Sets the pairs of property names and values first. A null value unsets one. */
    static JsonNode run(LiveGroup live, String processor, String relationship, String... properties) {
        Map<String, String> changes = new HashMap<>();
        for (int i = 0; i < properties.length; i += 2) {
            changes.put(properties[i], properties[i + 1]);
        }
        live.processor(processor).set(changes);
        live.processor(processor).runOnce();
        LiveQueue reports = live.queue(processor, relationship).awaitSize(1);
        try {
            return new ObjectMapper().readTree(reports.flowFiles().getFirst().content());
        } catch (IOException notJson) {
            throw new UncheckedIOException(notJson);
        } finally {
            reports.empty();
        }
    }

    /** The totals of a list: outstanding, replaying, resolved and discarded. */
    static List<Integer> states(JsonNode report) {
        return Stream.of("outstanding", "replaying", "resolved", "discarded")
                .map(state -> report.get("totals").get(state).asInt())
                .toList();
    }
}
