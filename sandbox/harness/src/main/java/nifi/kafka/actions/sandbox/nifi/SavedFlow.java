package nifi.kafka.actions.sandbox.nifi;

import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.UncheckedIOException;
import java.util.Map;

/** The content of {@code conf/flow.json.gz}: all that is on NiFi's canvas, and which of it runs. */
public record SavedFlow(JsonNode json) {
    private static final ObjectMapper JSON = new ObjectMapper();

    public static SavedFlow parse(String text) {
        try {
            return new SavedFlow(JSON.readTree(text));
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Returns, for the id of each processor and service, whether NiFi starts or enables it when it loads this flow. */
    public Map<String, Boolean> runningById() {
        return json.path("rootGroup").findParents("bundle").stream()
                .filter(component -> component.has("instanceIdentifier"))
                .collect(toMap(component -> component.path("instanceIdentifier").asText(), SavedFlow::isRunning));
    }

    private static boolean isRunning(JsonNode component) {
        // A stopped processor is saved as ENABLED.
        boolean processor = component.path("componentType").asText().equals("PROCESSOR");
        return component.path("scheduledState").asText().equals(processor ? "RUNNING" : "ENABLED");
    }
}
