package nifi.kafka.actions.reporting;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import nifi.kafka.actions.tracking.FlowQueue;
import org.apache.nifi.controller.status.ConnectionStatus;
import org.apache.nifi.controller.status.PortStatus;
import org.apache.nifi.controller.status.ProcessGroupStatus;
import org.apache.nifi.controller.status.RunStatus;
import org.jspecify.annotations.Nullable;

/** One look at NiFi's status: the names of the components, their wiring, and what their counts show. */
final class Canvas {
    /** The components are those of its child groups too. */
    record Group(String id, Set<String> components, List<Port> ports, boolean hasStatelessThreads) {}

    /**
     * An input port. The standard engine counts its FlowFiles on its connections too, and the Stateless one does not.
     *
     * @param passed its FlowFiles in the last five minutes
     * @param counted how many of them its connections have counted
     */
    record Port(String id, String group, boolean fansOut, int passed, int counted, boolean isAtRest) {
        boolean looksStateless() {
            return isAtRest && passed > counted;
        }

        boolean looksStandard() {
            return passed > 0 && counted >= passed;
        }
    }

    /** The input ports with several connections that lie between two components, and whether a path avoids them all. */
    record Way(List<Port> forks, boolean hasBypass) {}

    private static final Set<String> FINISHED =
            Set.of("DeadLetterEvents success", "DeadLetterEvents isolated", "RetryEvents scheduled");
    private static final Way PLAIN = new Way(List.of(), true);

    private final Map<String, String> names = new HashMap<>();
    private final Map<String, List<ConnectionStatus>> outgoing = new HashMap<>();
    private final Map<String, List<ConnectionStatus>> incoming = new HashMap<>();
    /** The outgoing connections, less those that by their names hold only parked and retried FlowFiles. */
    private final Map<String, List<ConnectionStatus>> unfinished = new HashMap<>();

    private final Set<String> stopped = new HashSet<>();
    private final List<Group> groups = new ArrayList<>();
    private final Map<String, Port> forks = new HashMap<>();
    private final Map<List<String>, Way> ways = new HashMap<>();

    Canvas(ProcessGroupStatus root) {
        add(root);
    }

    boolean has(String component) {
        return names.containsKey(component);
    }

    String nameOf(String component) {
        return names.getOrDefault(component, "component " + component);
    }

    /** Children come before their parents. */
    List<Group> groups() {
        return groups;
    }

    Collection<Port> forks() {
        return forks.values();
    }

    /** An empty {@code from} stands for anywhere. */
    Way way(String from, String to) {
        return forks.isEmpty() ? PLAIN : ways.computeIfAbsent(List.of(from, to), ends -> findWay(from, to));
    }

    /** The components from which a FlowFile can get to one of these. */
    Set<String> upstream(Collection<String> components) {
        return reach(components, incoming, ConnectionStatus::getSourceId, any -> true);
    }

    /** The components that a FlowFile can get to from this one, if it goes on only from those of that kind. */
    Set<String> downstream(String component, Predicate<String> through) {
        return reach(List.of(component), outgoing, ConnectionStatus::getDestinationId, through);
    }

    /** A queue counts a FlowFile until the session that took it is committed, so those in a merge's bin count too. */
    List<FlowQueue> queuesAfter(String component) {
        Set<String> sources = reach(List.of(component), unfinished, ConnectionStatus::getDestinationId, any -> true);
        sources.add(component);
        return sources.stream()
                .flatMap(id -> unfinished.getOrDefault(id, List.of()).stream())
                .filter(connection -> connection.getQueuedCount() > 0)
                .map(it -> new FlowQueue(
                        it.getSourceName(),
                        it.getDestinationName(),
                        stopped.contains(it.getDestinationId()),
                        it.getQueuedCount()))
                .toList();
    }

    private Way findWay(String from, String to) {
        Set<String> between = upstream(List.of(to));
        if (!from.isEmpty()) {
            between.retainAll(downstream(from, any -> true));
        }
        return new Way(
                forks().stream().filter(port -> between.contains(port.id())).toList(),
                from.isEmpty()
                        || from.equals(to)
                        || downstream(from, it -> !forks.containsKey(it)).contains(to));
    }

    private static Set<String> reach(
            Collection<String> start,
            Map<String, List<ConnectionStatus>> connections,
            Function<ConnectionStatus, String> otherEnd,
            Predicate<String> through) {
        Set<String> found = new HashSet<>();
        Deque<String> next = new ArrayDeque<>(start);
        while (!next.isEmpty()) {
            for (ConnectionStatus connection : connections.getOrDefault(next.pop(), List.of())) {
                String component = otherEnd.apply(connection);
                if (found.add(component) && through.test(component)) {
                    next.add(component);
                }
            }
        }
        return found;
    }

    /** Returns the components of the group. */
    private Set<String> add(ProcessGroupStatus group) {
        Set<String> components = new HashSet<>();
        Map<String, String> types = new HashMap<>();
        names.put(group.getId(), "the group " + group.getName());
        group.getProcessorStatus().forEach(it -> {
            components.add(it.getId());
            note(it.getId(), it.getName() + " (" + it.getId() + ")", it.getRunStatus());
            types.put(it.getId(), it.getType());
        });
        Stream.concat(group.getInputPortStatus().stream(), group.getOutputPortStatus().stream())
                .forEach(it -> {
                    components.add(it.getId());
                    note(it.getId(), "port " + it.getName() + " of the group " + group.getName(), it.getRunStatus());
                });
        for (ConnectionStatus it : group.getConnectionStatus()) {
            names.put(it.getId(), "the connection from " + it.getSourceName() + " to " + it.getDestinationName());
            // What happens after a commit is of no interest.
            String type = types.get(it.getSourceId());
            if (!"CommitOffsets".equals(type)) {
                if (!FINISHED.contains(type + " " + it.getName())) {
                    unfinished
                            .computeIfAbsent(it.getSourceId(), id -> new ArrayList<>())
                            .add(it);
                }
                outgoing.computeIfAbsent(it.getSourceId(), id -> new ArrayList<>())
                        .add(it);
                incoming.computeIfAbsent(it.getDestinationId(), id -> new ArrayList<>())
                        .add(it);
            }
        }
        group.getProcessGroupStatus().forEach(child -> components.addAll(add(child)));
        List<Port> ports = group.getInputPortStatus().stream()
                .map(port -> port(port, group.getId()))
                .toList();
        ports.stream().filter(Port::fansOut).forEach(port -> forks.put(port.id(), port));
        groups.add(new Group(group.getId(), components, ports, isAny(group.getStatelessActiveThreadCount())));
        return components;
    }

    private void note(String component, String name, RunStatus status) {
        names.put(component, name);
        if (status != RunStatus.Running) {
            stopped.add(component);
        }
    }

    /** Takes the higher count of the two sides, because a connection that was drawn again counts from 0. */
    private Port port(PortStatus port, String group) {
        List<ConnectionStatus> out = outgoing.getOrDefault(port.getId(), List.of());
        int taken = incoming.getOrDefault(port.getId(), List.of()).stream()
                .mapToInt(ConnectionStatus::getOutputCount)
                .sum();
        int counted = out.stream().mapToInt(ConnectionStatus::getInputCount).reduce(taken, Math::max);
        return new Port(
                port.getId(),
                group,
                out.size() > 1,
                port.getInputCount(),
                counted,
                !isAny(port.getActiveThreadCount()));
    }

    private static boolean isAny(@Nullable Integer threads) {
        return threads != null && threads > 0;
    }
}
