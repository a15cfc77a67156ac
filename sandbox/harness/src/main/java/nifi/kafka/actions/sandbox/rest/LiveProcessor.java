package nifi.kafka.actions.sandbox.rest;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** A processor in a running NiFi. */
public final class LiveProcessor extends LiveComponent {
    private static final int MAX_PROVENANCE_EVENTS = 1_000;

    /** A provenance event, with the attributes that its FlowFile had afterwards. */
    public record ProvenanceEvent(String type, String transitUri, String details, Map<String, String> attributes) {}

    LiveProcessor(NiFiApi api, JsonNode entity) {
        super(api, "/processors", entity);
    }

    @Override
    public void set(Map<String, String> properties) {
        configure(Map.of("properties", properties));
    }

    /** Changes settings other than properties, such as {@code concurrentlySchedulableTaskCount}. */
    public void configure(Map<String, ?> config) {
        api.update(path, Map.of("config", config));
    }

    public void start() {
        requireValid();
        requestRunState("RUNNING");
    }

    /** Stops the processor, and waits until its last thread has ended. */
    public void stop() {
        requestRunState("STOPPED");
        awaitStopped();
    }

    public LiveProcessor enable() {
        requestRunState("STOPPED");
        return this;
    }

    public void runOnce() {
        requireValid();
        requestRunState("RUN_ONCE");
        awaitStopped();
    }

    /** Stops the processor and abandons its threads, as Terminate on the canvas does. */
    public void terminate() {
        requestRunState("STOPPED");
        api.delete(path + "/threads");
    }

    /** Returns the address of the page behind the menu item Advanced. */
    public String pageUrl() {
        return NiFiApi.await("the page of " + name())
                        .until(() -> component().at("/config/customUiUrl").asText(), url -> !url.isEmpty())
                + "/?id=" + id;
    }

    /** Returns the figures that this node gives that page. */
    public JsonNode pageFigures() {
        return api.getHere(pageUrl().replace("?", "status?"));
    }

    /** Returns "In" as the canvas shows it: the FlowFiles taken from connections in the last five minutes. */
    public long flowFilesIn() {
        return api.get(path).at("/status/aggregateSnapshot/flowFilesIn").asLong();
    }

    /** Returns "Out" as the canvas shows it: the FlowFiles passed into connections in the last five minutes. */
    public long flowFilesOut() {
        return api.get(path).at("/status/aggregateSnapshot/flowFilesOut").asLong();
    }

    /** Returns this processor's counters by name. One that was never adjusted is absent. */
    public Map<String, Long> counters() {
        Map<String, Long> counters = new TreeMap<>();
        for (JsonNode counter : api.get("/counters").at("/counters/aggregateSnapshot/counters")) {
            if (counter.path("context").asText().contains(id)) {
                counters.put(
                        counter.path("name").asText(),
                        counter.path("valueCount").asLong());
            }
        }
        return counters;
    }

    public long counter(String name) {
        return counters().getOrDefault(name, 0L);
    }

    /** Returns up to 1,000 of this processor's provenance events. NiFi indexes them a moment after they happen. */
    public List<ProvenanceEvent> provenance() {
        Map<String, Object> request = Map.of(
                "maxResults",
                MAX_PROVENANCE_EVENTS,
                "summarize",
                false,
                "searchTerms",
                Map.of("ProcessorID", Map.of("value", id)));
        return api.complete("/provenance", Map.of("provenance", Map.of("request", request)), "provenance")
                .at("/results/provenanceEvents")
                .valueStream()
                .map(LiveProcessor::provenanceEvent)
                .toList();
    }

    void awaitStopped() {
        NiFiApi.await(name() + " to stop").until(() -> {
            JsonNode entity = api.get(path);
            return !entity.at("/component/state").asText().startsWith("RUN")
                    && entity.at("/status/aggregateSnapshot/activeThreadCount").asInt() == 0;
        });
    }

    private static ProvenanceEvent provenanceEvent(JsonNode event) {
        Map<String, String> attributes = new TreeMap<>();
        for (JsonNode attribute : event.path("attributes")) {
            attributes.put(
                    attribute.path("name").asText(), attribute.path("value").asText());
        }
        return new ProvenanceEvent(
                event.path("eventType").asText(),
                event.path("transitUri").asText(),
                event.path("details").asText(),
                attributes);
    }
}
