package nifi.kafka.actions.sandbox.system;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;

import java.util.Map;
import nifi.kafka.actions.sandbox.flow.FlowDefinition;
import nifi.kafka.actions.sandbox.nifi.Project;
import nifi.kafka.actions.sandbox.rest.LiveGroup;
import org.junit.jupiter.api.Test;

/** The README's warning about uploading a flow twice, and its advice. */
class SecondUploadTest extends SystemTest {
    @Test
    void uploadsShareTheirParametersUntilTheContextIsRenamed() {
        FlowDefinition starter = Project.flow("commit-when-done").withContextName(group);
        String first = contextOfUpload(starter);
        assertEquals(first, contextOfUpload(starter));

        String path = "/parameter-contexts/" + first;
        Map<String, String> renamed = Map.of("id", first, "name", group + " renamed");
        nifi.api()
                .put(
                        path,
                        Map.of("id", first, "revision", nifi.api().get(path).path("revision"), "component", renamed));

        assertNotEquals(first, contextOfUpload(starter));
    }

    private String contextOfUpload(FlowDefinition flow) {
        LiveGroup live = LiveGroup.uploadAsItIs(nifi.api(), flow);
        String context = nifi.api()
                .get("/process-groups/" + live.id())
                .requiredAt("/parameterContext/id")
                .asText();
        live.remove();
        return context;
    }
}
