package nifi.kafka.actions.sandbox.examples;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.File;
import java.io.IOException;
import java.util.List;
import nifi.kafka.actions.sandbox.nifi.Project;
import org.junit.jupiter.api.Test;

class ExamplesTest {
    @Test
    void theFilesInFlowsMatchTheirSource() {
        Examples.byFileName()
                .forEach((name, flow) -> assertEquals(
                        flow.definition().toJson(),
                        Project.flow(name).toJson(),
                        name + " is out of date: run ./run flows"));
    }

    @Test
    void everyFileInFlowsNeedsOnlyAStockNiFiAndOurNar() throws IOException {
        for (File file : Project.root().resolve("flows").toFile().listFiles()) {
            List<JsonNode> components = new ObjectMapper().readTree(file).findParents("bundle");
            assertFalse(components.isEmpty(), file + " is no flow");
            for (JsonNode component : components) {
                String type = component.path("type").asText();
                boolean isOurs = component.at("/bundle/artifact").asText().equals("nifi-kafka-actions-nar");
                assertTrue(isOurs || type.startsWith("org.apache.nifi."), file + " needs " + type);
            }
        }
    }
}
