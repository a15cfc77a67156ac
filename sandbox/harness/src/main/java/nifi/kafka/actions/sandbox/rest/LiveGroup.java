package nifi.kafka.actions.sandbox.rest;

import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.Stream;
import nifi.kafka.actions.sandbox.flow.FlowDefinition;
import nifi.kafka.actions.sandbox.rest.LiveComponent.Bulletin;

/** A process group in a running NiFi. Names are looked up in its child groups too. It stays valid across restarts. */
public final class LiveGroup {
    private final NiFiApi api;
    private final String id;
    private final String path;

    private LiveGroup(NiFiApi api, String id) {
        this.api = api;
        this.id = id;
        this.path = "/process-groups/" + id;
    }

    /** Uploads a flow into a new group, with a parameter context of its own. Nothing in it runs yet. */
    public static LiveGroup upload(NiFiApi api, FlowDefinition flow) {
        String tag = UUID.randomUUID().toString().substring(0, 8);
        return uploadAsItIs(api, flow.withContextName(flow.name() + " " + tag));
    }

    /** Uploads a flow as the canvas does, which gives it an existing parameter context of the same name. */
    public static LiveGroup uploadAsItIs(NiFiApi api, FlowDefinition flow) {
        Map<String, String> form = Map.of(
                "groupName",
                flow.name(),
                "positionX",
                "0",
                "positionY",
                "0",
                "clientId",
                UUID.randomUUID().toString(),
                "file",
                flow.toJson());
        return new LiveGroup(
                api,
                api.postForm("/process-groups/root/process-groups/upload", form)
                        .path("id")
                        .asText());
    }

    /** Returns a group that is on the canvas already. */
    public static LiveGroup existing(NiFiApi api, String id) {
        return new LiveGroup(api, id);
    }

    /** Returns the same group, reached through another node of the cluster. */
    public LiveGroup through(NiFiApi node) {
        return new LiveGroup(node, id);
    }

    public String id() {
        return id;
    }

    public String canvasUrl() {
        return api.origin() + "/nifi/#/process-groups/" + id;
    }

    /** Enables the services and starts everything. If a component is invalid, the exception says why. */
    public LiveGroup start() {
        enableServices();
        standardGroups()
                .flatMap(group -> group.ownProcessors().stream())
                .filter(processor -> !processor.isDisabled())
                .forEach(LiveComponent::requireValid);
        schedule("RUNNING");
        return this;
    }

    /** Enables the services and starts every processor but these. Ports stay stopped. */
    public LiveGroup startExcept(String... processorNames) {
        List<String> excepted =
                Stream.of(processorNames).map(name -> processor(name).id()).toList();
        enableServices();
        processors().stream()
                .filter(processor -> !excepted.contains(processor.id()) && !processor.isDisabled())
                .forEach(LiveProcessor::start);
        return this;
    }

    /** Stops everything, and waits until the last thread has ended. Services stay enabled. */
    public void stop() {
        schedule("STOPPED");
        processors().forEach(LiveProcessor::awaitStopped);
        NiFiApi.await("the group to stop")
                .until(() -> status().path("activeThreadCount").asInt() == 0
                        && groups().noneMatch(LiveGroup::runsStateless));
    }

    /** Enables the services. Those inside a Stateless group are left out: they start and stop with it. */
    public LiveGroup enableServices() {
        standardGroups().forEach(group -> {
            List<LiveService> own = group.ownServices();
            own.forEach(service -> enableWithWhatItUses(service, own));
        });
        return this;
    }

    public void disableServices() {
        api.put("/flow" + path + "/controller-services", Map.of("id", id, "state", "DISABLED"));
        services().forEach(service -> service.awaitState("DISABLED"));
    }

    /** Moves the group to the Stateless engine, which NiFi allows only before its services are enabled. */
    public LiveGroup useStatelessEngine(int concurrentTasks) {
        api.update(path, Map.of("executionEngine", "STATELESS", "maxConcurrentTasks", concurrentTasks));
        return this;
    }

    /** Stops the group and deletes it with all its FlowFiles. */
    public void remove() {
        stop();
        disableServices();
        api.complete(path + "/empty-all-connections-requests", Map.of(), "dropRequest");
        api.remove(path);
    }

    public LiveProcessor processor(String name) {
        return only(
                "processor " + name,
                processors().stream().filter(processor -> processor.name().equals(name)));
    }

    public LiveService service(String name) {
        return only(
                "service " + name,
                services().stream().filter(service -> service.name().equals(name)));
    }

    public LiveGroup group(String name) {
        return only(
                "group " + name,
                groups().filter(group ->
                        api.get(group.path).at("/component/name").asText().equals(name)));
    }

    /** Returns the queue that a processor's relationship leads into. */
    public LiveQueue queue(String source, String relationship) {
        return queue(
                "from " + source + " for " + relationship,
                connection -> connection.at("/source/name").asText().equals(source)
                        && connection
                                .path("selectedRelationships")
                                .valueStream()
                                .map(JsonNode::asText)
                                .anyMatch(relationship::equals));
    }

    /** Returns the queue in front of a processor. */
    public LiveQueue queueInto(String target) {
        return queue(
                "into " + target,
                connection -> connection.at("/destination/name").asText().equals(target));
    }

    public LiveQueue queueNamed(String name) {
        return queue(name, connection -> connection.path("name").asText().equals(name));
    }

    /** Returns how many FlowFiles are in all the group's queues. */
    public int queued() {
        return status().path("flowFilesQueued").asInt();
    }

    /** Returns, for the id of each processor and service, whether it is started or enabled. */
    public Map<String, Boolean> runningById() {
        return components().collect(toMap(LiveComponent::id, LiveComponent::isRunning));
    }

    public List<Bulletin> bulletins() {
        return components().flatMap(component -> component.bulletins().stream()).toList();
    }

    /** Describes queues, invalid processors and bulletins, to explain a flow that did not do what was expected. */
    public String describe() {
        List<String> lines = new ArrayList<>();
        connections()
                .forEach(connection -> lines.add("%s %s -> %s: %d queued"
                        .formatted(
                                connection.at("/source/name").asText(),
                                connection.path("selectedRelationships"),
                                connection.at("/destination/name").asText(),
                                new LiveQueue(api, connection.path("id").asText()).size())));
        processors()
                .forEach(processor ->
                        processor.validationErrors().forEach(error -> lines.add(processor.name() + ": " + error)));
        bulletins().forEach(bulletin -> lines.add(bulletin.toString()));
        return String.join("\n", lines);
    }

    public List<LiveProcessor> processors() {
        return groups().flatMap(group -> group.ownProcessors().stream()).toList();
    }

    public List<LiveService> services() {
        return groups().flatMap(group -> group.ownServices().stream()).toList();
    }

    public Stream<LiveComponent> components() {
        return Stream.concat(services().stream(), processors().stream());
    }

    private List<LiveProcessor> ownProcessors() {
        return api.get(path + "/processors")
                .path("processors")
                .valueStream()
                .map(entity -> new LiveProcessor(api, entity))
                .toList();
    }

    private List<LiveService> ownServices() {
        return api.get("/flow" + path + "/controller-services?includeAncestorGroups=false")
                .path("controllerServices")
                .valueStream()
                .map(entity -> new LiveService(api, entity))
                .toList();
    }

    private static void enableWithWhatItUses(LiveService service, List<LiveService> services) {
        services.stream().filter(service::uses).forEach(used -> enableWithWhatItUses(used, services));
        service.enable();
    }

    private void schedule(String state) {
        api.put("/flow" + path, Map.of("id", id, "state", state));
    }

    private JsonNode status() {
        return api.get("/flow" + path + "/status").at("/processGroupStatus/aggregateSnapshot");
    }

    private boolean runsStateless() {
        return api.get(path)
                .at("/component/statelessGroupScheduledState")
                .asText()
                .equals("RUNNING");
    }

    /** This group and all below it. */
    private Stream<LiveGroup> groups() {
        return Stream.concat(Stream.of(this), children().flatMap(LiveGroup::groups));
    }

    /** The groups that run on the standard engine. The others' components can be judged only once they have started. */
    private Stream<LiveGroup> standardGroups() {
        return api.get(path).at("/component/executionEngine").asText().equals("STATELESS")
                ? Stream.empty()
                : Stream.concat(Stream.of(this), children().flatMap(LiveGroup::standardGroups));
    }

    private Stream<LiveGroup> children() {
        return api.get(path + "/process-groups")
                .path("processGroups")
                .valueStream()
                .map(child -> new LiveGroup(api, child.path("id").asText()));
    }

    private Stream<JsonNode> connections() {
        return groups().flatMap(group ->
                        api.get(group.path + "/connections").path("connections").valueStream())
                .map(entity -> entity.path("component"));
    }

    private LiveQueue queue(String which, Predicate<JsonNode> matches) {
        return new LiveQueue(
                api,
                only("connection " + which, connections().filter(matches))
                        .path("id")
                        .asText());
    }

    private static <T> T only(String what, Stream<T> matches) {
        List<T> found = matches.toList();
        if (found.size() != 1) {
            throw new IllegalArgumentException("Expected one " + what + ", but the flow has " + found.size());
        }
        return found.getFirst();
    }
}
