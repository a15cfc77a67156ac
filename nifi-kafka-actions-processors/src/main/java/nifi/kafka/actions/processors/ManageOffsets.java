package nifi.kafka.actions.processors;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import nifi.kafka.actions.common.Attributes;
import nifi.kafka.actions.common.Inputs;
import nifi.kafka.actions.common.SessionException;
import nifi.kafka.actions.consumer.PartitionStatus;
import nifi.kafka.actions.consumer.ResetTarget;
import nifi.kafka.actions.kafka.GroupPartition;
import nifi.kafka.actions.kafka.Topics;
import nifi.kafka.actions.monitor.GroupStatus;
import nifi.kafka.actions.processors.support.Choice;
import org.apache.nifi.annotation.behavior.InputRequirement;
import org.apache.nifi.annotation.behavior.Stateful;
import org.apache.nifi.annotation.behavior.TriggerSerially;
import org.apache.nifi.annotation.behavior.WritesAttribute;
import org.apache.nifi.annotation.behavior.WritesAttributes;
import org.apache.nifi.annotation.configuration.DefaultSchedule;
import org.apache.nifi.annotation.documentation.CapabilityDescription;
import org.apache.nifi.annotation.documentation.SeeAlso;
import org.apache.nifi.annotation.documentation.Tags;
import org.apache.nifi.annotation.documentation.UseCase;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.ValidationContext;
import org.apache.nifi.components.ValidationResult;
import org.apache.nifi.components.state.Scope;
import org.apache.nifi.context.PropertyContext;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.processor.ProcessContext;
import org.apache.nifi.processor.ProcessSession;
import org.apache.nifi.processor.Relationship;

/** An operator's view of a group's offsets, and the means to move them. */
@Tags({"kafka", "offset", "lag", "reset", "rewind", "seek", "consumer group"})
@CapabilityDescription(
        "Reads a consumer group's position, lag and open deliveries as JSON, resets its position, or parks a stuck event. It"
                + " runs on each incoming FlowFile or, with no incoming connection, on its schedule. Without a connection, a reset happens only once.")
@InputRequirement(InputRequirement.Requirement.INPUT_ALLOWED)
@DefaultSchedule(period = "1 min")
@TriggerSerially
@Stateful(
        scopes = Scope.CLUSTER,
        description = "A fingerprint of the last reset that was made with no incoming connection. Clear the state to"
                + " make the same reset again.")
@SeeAlso({ConsumeEvents.class, CommitOffsets.class})
@WritesAttributes({
    @WritesAttribute(attribute = OffsetReport.LAG, description = "With Read: the sum over the partitions."),
    @WritesAttribute(
            attribute = OffsetReport.REMOVED,
            description = "With Read: the offsets from the position on that left the log before they were done."),
    @WritesAttribute(
            attribute = OffsetReport.GROUP_STATUS,
            description = "What Kafka knew of the group before the run: known, new to topic, or unknown."),
    @WritesAttribute(
            attribute = ResetGuard.ATTRIBUTE_PREFIX + "*",
            description = "With Reset: keeps this FlowFile from making the same reset here again."),
    @WritesAttribute(attribute = Attributes.DEAD_LETTER_ID, description = "With Park: where the dead letter is."),
    @WritesAttribute(
            attribute = "filename, mime.type",
            description = "The report replaces the content. Its name has its kind, the group, the topic and the time."),
    @WritesAttribute(attribute = Attributes.ERROR, description = "On failure: the reason.")
})
@UseCase(
        description = "Alert on consumer lag",
        keywords = {"lag", "monitor", "alert"},
        inputRequirement = InputRequirement.Requirement.INPUT_FORBIDDEN,
        configuration = "Leave Action at Read, and route on the attribute kafka.lag.")
@UseCase(
        description = "Process everything again from a point in time",
        keywords = {"rewind", "reprocess"},
        inputRequirement = InputRequirement.Requirement.INPUT_FORBIDDEN,
        configuration = "Set Action to Reset and Reset To to Timestamp, give the Timestamp, and choose Run Once.")
public class ManageOffsets extends SessionProcessor {
    enum Action implements Choice {
        @Shown(as = "Read", means = "Reports position, end, lag and open deliveries for each partition.")
        READ,
        @Shown(
                as = "Reset",
                means =
                        "Moves the position: for each incoming FlowFile or, with no incoming connection, once. FlowFiles from before then commit nothing. All active members must belong to this Kafka Session on this node.")
        RESET,
        @Shown(
                as = "Park",
                means =
                        "Sends the open event at Partition and Offset to the dead-letter topic, and marks it as done. ConsumeEvents must be running.")
        PARK
    }

    private enum Target implements Choice {
        @Shown(as = "Earliest", means = "The oldest event that Kafka still has.")
        EARLIEST,
        @Shown(as = "Latest", means = "The end of the log. Unfinished events are skipped.")
        LATEST,
        @Shown(as = "Offset", means = "A given offset.")
        OFFSET,
        @Shown(as = "Timestamp", means = "The first event at or after a given time, else the end of the log.")
        TIMESTAMP
    }

    static final PropertyDescriptor GROUP = perFlowFile("Consumer Group ID", Inputs::group)
            .description("The consumer group.")
            .required(true)
            .build();
    static final PropertyDescriptor TOPIC = perFlowFile("Topic", Inputs::topic)
            .description("One topic of that group.")
            .required(true)
            .build();
    static final PropertyDescriptor PARTITION = perFlowFile("Partition", Inputs::partition)
            .description("One partition. If unset, all of them. Park needs it.")
            .build();
    static final PropertyDescriptor ACTION =
            Choice.property("Action", Action.class, "What to do.").build();

    static final PropertyDescriptor RESET_TO = Choice.property("Reset To", Target.class, "Where the group goes on.")
            .dependsOn(ACTION, Action.RESET)
            .build();

    static final PropertyDescriptor OFFSET = perFlowFile("Offset", Inputs::offset)
            .description(
                    "With Reset To Offset: the next offset to read, which must lie within the log of every partition that is reset. With Park: the event's offset.")
            .dependsOn(ACTION, Action.RESET, Action.PARK)
            .build();

    static final PropertyDescriptor TIMESTAMP = perFlowFile("Timestamp", Inputs::timestamp)
            .description("A time with a zone, such as 2026-03-01T08:00:00Z, or epoch milliseconds.")
            .required(true)
            .dependsOn(RESET_TO, Target.TIMESTAMP)
            .build();

    static final PropertyDescriptor REASON = perFlowFile("Reason", Inputs::note)
            .description("Why the event is parked. It goes into the dead letter.")
            .required(true)
            .dependsOn(ACTION, Action.PARK)
            .build();
    static final PropertyDescriptor DEAD_LETTER_TOPIC = perFlowFile("Dead Letter Topic", Inputs::topic)
            .description("Where to park. If unset, Topic with -dlt added.")
            .dependsOn(ACTION, Action.PARK)
            .build();

    static final Relationship SUCCESS = relationship("success", "The report, as JSON.");
    static final Relationship FAILURE =
            relationship("failure", "Nothing was read, reset or parked; kafka.error says why.");

    private static final Pattern CALLS_NOW = Pattern.compile("\\bnow\\s*\\(");

    private record Subject(String group, String topic, OptionalInt partition) {}

    public ManageOffsets() {
        super(
                Verifications::ofManageOffsets,
                List.of(
                        KAFKA_SESSION,
                        GROUP,
                        TOPIC,
                        PARTITION,
                        ACTION,
                        RESET_TO,
                        OFFSET,
                        TIMESTAMP,
                        REASON,
                        DEAD_LETTER_TOPIC),
                SUCCESS,
                FAILURE);
    }

    @Override
    protected Collection<ValidationResult> customValidate(ValidationContext context) {
        boolean parks = action(context) == Action.PARK;
        boolean needsOffset = parks
                || (action(context) == Action.RESET && Choice.read(context, RESET_TO, Target.class) == Target.OFFSET);
        return Stream.of(PARTITION, OFFSET)
                .filter(property -> property.equals(OFFSET) ? needsOffset : parks)
                .map(property -> Inputs.validate(
                        property.getName(),
                        () -> Inputs.required(
                                property.getName(),
                                context.getProperty(property).getValue())))
                .toList();
    }

    @Override
    void run(ProcessContext context, ProcessSession session) {
        runFor(context, session, FAILURE, flowFile -> {
            String group = input(context, GROUP, flowFile, Inputs::group);
            String topic = input(context, TOPIC, flowFile, Inputs::topic);
            // An expression that comes out empty must not widen a reset to all partitions.
            OptionalInt partition = context.getProperty(PARTITION).isSet()
                    ? OptionalInt.of(input(context, PARTITION, flowFile, Inputs::partition))
                    : OptionalInt.empty();
            Subject subject = new Subject(group, topic, partition);
            session.transfer(
                    switch (action(context)) {
                        case READ -> read(context, subject).writeTo(session, flowFile);
                        case RESET -> reset(context, session, flowFile, subject);
                        case PARK -> park(context, flowFile, subject).writeTo(session, flowFile);
                    },
                    SUCCESS);
        });
    }

    static Action action(PropertyContext context) {
        return Choice.read(context, ACTION, Action.class);
    }

    private OffsetReport park(ProcessContext context, FlowFile flowFile, Subject subject) {
        var partitionId = new GroupPartition(
                subject.group(), subject.topic(), subject.partition().orElseThrow());
        long offset = input(context, OFFSET, flowFile, Inputs::offset);
        String topic = inputIfSet(context, DEAD_LETTER_TOPIC, flowFile, Inputs::topic)
                .orElse(Topics.defaultDeadLetterTopic(subject.topic()));
        String letter = kafka(context)
                .parkByHand(partitionId, offset, topic, input(context, REASON, flowFile, Inputs::note), this::isWanted)
                .id();
        OffsetReport report = new OffsetReport(subject.group(), subject.topic(), GroupStatus.KNOWN);
        report.addParked(partitionId.partition(), offset, letter);
        return report;
    }

    private OffsetReport read(ProcessContext context, Subject subject) {
        List<PartitionStatus> statuses =
                kafka(context).reports().read(subject.group(), subject.topic(), subject.partition());
        OffsetReport report = report(subject, groupStatus(context, subject), "Its lag is the whole log.");
        report.addStatuses(statuses);
        return report;
    }

    private FlowFile reset(ProcessContext context, ProcessSession session, FlowFile flowFile, Subject subject) {
        ResetTarget target = target(context, flowFile);
        ResetGuard guard = new ResetGuard(getIdentifier(), configuration(context, subject, target));
        guard.refuseIfMadeBy(flowFile);
        Supplier<OffsetReport> move = () -> move(context, subject, target);
        OffsetReport report;
        if (context.hasNonLoopConnection()) {
            report = move.get();
        } else {
            report = guard.once(context.getStateManager(), move);
            getLogger()
                    .warn(
                            "Group {} was reset in topic {}. With no incoming connection this happens once, and further"
                                    + " runs go to failure. Stop this processor.",
                            subject.group(),
                            subject.topic());
        }
        return guard.mark(session, report.writeTo(session, flowFile));
    }

    private OffsetReport move(ProcessContext context, Subject subject, ResetTarget target) {
        GroupStatus status = groupStatus(context, subject);
        Map<Integer, Long> positions =
                kafka(context).resetOffsets(subject.group(), subject.topic(), subject.partition(), target);
        getLogger().info("Reset group {} in topic {}: {}", subject.group(), subject.topic(), positions);
        OffsetReport report =
                report(subject, status, "The reset gave it its first offsets there, and moved no other group.");
        report.addPositions(positions);
        if (target instanceof ResetTarget.Timestamp at && areAtTheEnd(context, subject, positions)) {
            report.addNote(
                    "No event has the time " + at.time() + " or a later one, so the position is the end of the log.");
        }
        return report;
    }

    /** Never fails: the reset is made, and would be made again if it were reported as failed. */
    private static boolean areAtTheEnd(ProcessContext context, Subject subject, Map<Integer, Long> positions) {
        try {
            return kafka(context).reports().read(subject.group(), subject.topic(), subject.partition()).stream()
                    .allMatch(it -> positions.getOrDefault(it.partition(), -1L) == it.end());
        } catch (SessionException unknown) {
            return false;
        }
    }

    private static GroupStatus groupStatus(ProcessContext context, Subject subject) {
        return kafka(context).reports().groupStatus(subject.group(), subject.topic());
    }

    /** Warns of a group that does not know the topic, with the consequence. */
    private OffsetReport report(Subject subject, GroupStatus status, String consequence) {
        OffsetReport report = new OffsetReport(subject.group(), subject.topic(), status);
        if (status != GroupStatus.KNOWN) {
            String note = status.describe(subject.group(), subject.topic()) + " " + consequence
                    + " Check Consumer Group ID and Topic.";
            report.addNote(note);
            getLogger().warn("{}", note);
        }
        return report;
    }

    /** The evaluated values, as text that stays the same across releases because its fingerprint is stored. */
    private static String configuration(ProcessContext context, Subject subject, ResetTarget target) {
        String where = switch (target) {
            case ResetTarget.Earliest ignored -> "earliest";
            case ResetTarget.Latest ignored -> "latest";
            case ResetTarget.Offset at -> "offset " + at.offset();
            case ResetTarget.Timestamp at -> {
                // A time such as "an hour ago" is another on every run, so it counts as it was typed.
                String typed = Objects.toString(context.getProperties().get(TIMESTAMP));
                yield CALLS_NOW.matcher(typed).find() ? typed : at.time().toString();
            }
        };
        return String.join(
                "\n",
                context.getProperty(KAFKA_SESSION).getValue(),
                subject.group(),
                subject.topic(),
                Integer.toString(subject.partition().orElse(-1)),
                where);
    }

    private static ResetTarget target(ProcessContext context, FlowFile flowFile) {
        return switch (Choice.read(context, RESET_TO, Target.class)) {
            case EARLIEST -> new ResetTarget.Earliest();
            case LATEST -> new ResetTarget.Latest();
            case OFFSET -> new ResetTarget.Offset(input(context, OFFSET, flowFile, Inputs::offset));
            case TIMESTAMP -> new ResetTarget.Timestamp(input(context, TIMESTAMP, flowFile, Inputs::timestamp));
        };
    }
}
