package nifi.kafka.actions.service.verify;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import nifi.kafka.actions.common.SessionException;
import nifi.kafka.actions.deadletter.DeadLetterTopics;
import nifi.kafka.actions.kafka.KafkaBrokers;
import nifi.kafka.actions.kafka.NodeTopic;
import nifi.kafka.actions.kafka.Topics;
import nifi.kafka.actions.ledger.TopicIds;
import nifi.kafka.actions.monitor.GroupStatus;
import nifi.kafka.actions.monitor.OffsetReports;
import org.apache.kafka.common.acl.AclOperation;

/** Verify's steps for topics and groups. Each returns what it found, or throws what to change. */
final class AccessChecks {
    private final KafkaBrokers brokers;
    private final Permissions permissions;
    private List<String> sources = List.of();

    AccessChecks(KafkaBrokers brokers, Set<String> caveats) {
        this.brokers = brokers;
        permissions = new Permissions(brokers, caveats);
    }

    /** The later steps are about the topics that this one settles on. */
    String findTopics(Needs.Source source) {
        switch (source.topics()) {
            case Topics.Named named -> sources = named.names().stream().sorted().toList();
            case Topics.Matching matching -> {
                sources = brokers.topicNames().stream()
                        .filter(matching::includes)
                        .sorted()
                        .toList();
                if (sources.isEmpty()) {
                    throw new SessionException("No topic that this user can see matches " + matching.pattern()
                            + ". Correct the pattern, or grant Read on the topics.");
                }
            }
        }
        String problems =
                sources.stream().flatMap(topic -> whyNotFound(topic).stream()).collect(Collectors.joining(" "));
        if (!problems.isEmpty()) {
            throw new SessionException(problems);
        }
        boolean hasNoIds =
                brokers.describe(sources).values().stream().anyMatch(topic -> TopicIds.isDerived(topic.id()));
        return "Found " + String.join(", ", sources) + "."
                + (hasNoIds
                        ? " The brokers give no topic ids, so event ids are made from the cluster's id, the topic's name and the event's timestamp."
                                + " A topic that is recreated can go unnoticed: stop ConsumeEvents before you do that, and reset the group afterwards."
                        : "");
    }

    String permissions(Needs.Source source) {
        List<String> missing = new ArrayList<>();
        for (String topic : sources) {
            if (permissions.deniesOnTopic(AclOperation.valueOf(source.toTopics().name()), topic)) {
                missing.add(name(source.toTopics()) + " on topic " + topic);
            }
        }
        if (permissions.deniesOnGroup(AclOperation.valueOf(source.toGroup().name()), source.group())) {
            missing.add(name(source.toGroup()) + " on group " + source.group());
        }
        requireNone(missing, "");
        return "This user has " + name(source.toGroup()) + " on group " + source.group() + ", and "
                + name(source.toTopics()) + " on each topic that was found.";
    }

    /** {@code runsHere} says whether this service has a member in a group on this node. */
    String findGroup(Needs.Group need, Predicate<String> runsHere) {
        GroupStatus status = OffsetReports.groupStatus(brokers, need.group(), need.topic());
        String found = status.describe(need.group(), need.topic());
        if (status == GroupStatus.KNOWN) {
            return need.use() != Needs.GroupUse.REPORT || runsHere.test(need.group())
                    ? found
                    : found + " This node cannot know its open deliveries, because no ConsumeEvents of this Kafka"
                            + " Session is in the group here.";
        }
        return switch (need.use()) {
            case REPORT -> throw new SessionException(found + " Check Consumer Group ID and Topic.");
            case RESET -> found + " A reset would give it its first offsets there. Check Consumer Group ID and Topic.";
            case FOLLOW -> found + " Unless the flow has yet to start, check Consumer Group ID and Topic.";
        };
    }

    String parking(String topic, Optional<String> source) {
        List<String> missing = new ArrayList<>();
        if (permissions.deniesOnTopic(AclOperation.WRITE, topic)) {
            missing.add("Write on topic " + topic);
        }
        if (permissions.deniesDescribingConfigs(topic)) {
            missing.add("DescribeConfigs on topic " + topic);
        }
        requireNone(missing, "");
        DeadLetterTopics topics = new DeadLetterTopics(brokers);
        if (topics.check(topic, source.orElse(""))) {
            source.flatMap(name -> topics.fewerReplicas(topic, name)).ifPresent(weakness -> {
                throw new SessionException(weakness);
            });
            topics.deletion(topic).ifPresent(permissions.caveats()::add);
            return topic + " exists, is not compacted, and may be written to.";
        }
        Optional<String> hiddenSource = source.filter(permissions::deniesDescribingConfigs);
        // If the source's settings cannot be read, the missing topic is given as its own source, so nothing is copied.
        if (permissions.deniesCreating(topic, hiddenSource.isPresent() ? topic : source.orElse(topic))) {
            missing.add("Create on topic " + topic);
        }
        hiddenSource.ifPresent(name -> missing.add("DescribeConfigs on topic " + name));
        requireNone(missing, "Topic " + topic + " does not exist. Create it, or let the first write do so. ");
        return topic + " does not exist, and the first write may create it.";
    }

    String defaultParking() {
        if (sources.isEmpty()) {
            throw new SessionException("No source topic was found.");
        }
        try {
            return sources.stream()
                    .map(topic -> parking(Topics.defaultDeadLetterTopic(topic), Optional.of(topic)))
                    .collect(Collectors.joining(" "));
        } catch (SessionException notReady) {
            throw new SessionException(
                    "This matters only if the flow has a DeadLetterEvents with no Dead Letter Topic. "
                            + notReady.getMessage(),
                    notReady);
        }
    }

    String replaying(Needs.Replaying need) {
        counting(new Needs.Counting(List.of(need.replayTopic())));
        return parking(need.replayTopic(), Optional.of(need.deadLetterTopic()));
    }

    String publishing(String topic) {
        whyNotFound(topic).ifPresent(why -> {
            throw new SessionException(why);
        });
        requireNone(
                permissions.deniesOnTopic(AclOperation.WRITE, topic) ? List.of("Write on topic " + topic) : List.of(),
                "");
        return topic + " exists, and may be written to.";
    }

    String speaking(String topic) {
        List<String> missing = new ArrayList<>();
        if (permissions.deniesOnTopic(AclOperation.READ, topic)) {
            missing.add("Read on topic " + topic);
        }
        if (permissions.deniesOnTopic(AclOperation.WRITE, topic)) {
            missing.add("Write on topic " + topic);
        }
        boolean mayBeMissing = permissions.hides(topic) || permissions.isKnownToBeMissing(topic);
        if (mayBeMissing && permissions.isRefused(() -> NodeTopic.tryCreating(brokers, topic))) {
            missing.add("Create on topic " + topic + " unless you create it");
        }
        requireNone(missing, "The flow has a load-balanced connection, so the nodes speak through a topic. ");
        return "The nodes can speak through topic " + topic + ".";
    }

    String counting(Needs.Counting counting) {
        requireNone(
                counting.deadLetterTopics().stream()
                        .filter(topic -> permissions.deniesOnTopic(AclOperation.READ, topic))
                        .map(topic -> "Read on topic " + topic)
                        .toList(),
                "");
        return counting.deadLetterTopics().stream()
                .map(topic -> topic
                        + (permissions.isKnownToBeMissing(topic)
                                ? " does not exist, so it counts as empty."
                                : " may be read."))
                .collect(Collectors.joining(" "));
    }

    private Optional<String> whyNotFound(String topic) {
        if (permissions.isKnownToBeMissing(topic)) {
            return Optional.of("Topic " + topic + " does not exist. Create it, or correct the name.");
        }
        return permissions.hides(topic)
                ? Optional.of("Kafka hides topic " + topic + " from this user. Check its name and its ACLs.")
                : Optional.empty();
    }

    private static void requireNone(List<String> missingAcls, String preface) {
        if (!missingAcls.isEmpty()) {
            throw new SessionException(preface + "Grant this user " + String.join(", and ", missingAcls) + ".");
        }
    }

    private static String name(Needs.Access access) {
        return access == Needs.Access.READ ? "Read" : "Describe";
    }
}
