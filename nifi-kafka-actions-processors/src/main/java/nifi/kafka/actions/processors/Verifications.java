package nifi.kafka.actions.processors;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import nifi.kafka.actions.common.Attributes;
import nifi.kafka.actions.common.BadInput;
import nifi.kafka.actions.common.Inputs;
import nifi.kafka.actions.consumer.Subscription;
import nifi.kafka.actions.flow.FlowWatch;
import nifi.kafka.actions.flow.Verdict;
import nifi.kafka.actions.kafka.Topics;
import nifi.kafka.actions.lineage.provenance.LineageTracker;
import nifi.kafka.actions.service.verify.Needs;
import nifi.kafka.actions.service.verify.Needs.Access;
import nifi.kafka.actions.service.verify.Needs.GroupUse;
import nifi.kafka.actions.service.verify.Verification;
import org.apache.nifi.components.ConfigVerificationResult;
import org.apache.nifi.components.ConfigVerificationResult.Outcome;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.processor.ProcessContext;
import org.jspecify.annotations.Nullable;

/** Says what each processor needs of Kafka, and has the service check it. The attributes are those typed into Verify. */
record Verifications(String processorId, ProcessContext context, Map<String, String> attributes) {
    private static final String CHECK_THE_FLOW = "Check the flow";
    private static final int MAX_FINDINGS = 20;

    List<ConfigVerificationResult> ofConnection() {
        return verify(List::of);
    }

    List<ConfigVerificationResult> ofConsumeEvents() {
        List<ConfigVerificationResult> ofKafka = verify(() -> {
            Subscription subscription = ConsumeProperties.read(context);
            return List.of(
                    new Needs.Source(subscription.topics(), Access.READ, subscription.group(), Access.READ),
                    new Needs.DefaultParking());
        });
        return Stream.concat(ofKafka.stream(), ofFlow()).toList();
    }

    List<ConfigVerificationResult> ofCommitOffsets() {
        if (CommitOffsets.isUpTo(context)) {
            return verify(() -> List.of(
                    source(CommitOffsets.TOPIC, Access.READ, CommitOffsets.GROUP, Access.READ),
                    group(CommitOffsets.TOPIC, CommitOffsets.GROUP, GroupUse.FOLLOW)));
        }
        if (!CommitOffsets.followsLineage(context)) {
            return ofConnection();
        }
        return LineageTracker.SHARED.isAttached()
                ? ofConnectionAnd("Find the lineage task", Outcome.SUCCESSFUL, "KafkaLineageReportingTask is running.")
                : ofConnectionAnd("Find the lineage task", Outcome.FAILED, CommitOffsets.NEEDS_TASK);
    }

    List<ConfigVerificationResult> ofManageOffsets() {
        ManageOffsets.Action action = ManageOffsets.action(context);
        Access access = action == ManageOffsets.Action.READ ? Access.DESCRIBE : Access.READ;
        return verify(() -> {
            List<Needs> needs = new ArrayList<>(List.of(
                    source(ManageOffsets.TOPIC, access, ManageOffsets.GROUP, access),
                    group(
                            ManageOffsets.TOPIC,
                            ManageOffsets.GROUP,
                            action == ManageOffsets.Action.RESET ? GroupUse.RESET : GroupUse.REPORT)));
            if (action == ManageOffsets.Action.PARK) {
                needs.add(new Needs.Parking(
                        deadLetterTopics(ManageOffsets.DEAD_LETTER_TOPIC, ManageOffsets.TOPIC)
                                .getFirst(),
                        Optional.of(topic(ManageOffsets.TOPIC))));
            }
            return needs;
        });
    }

    List<ConfigVerificationResult> ofManageDeadLetters() {
        return verify(() -> {
            List<String> parkedIn = deadLetterTopics(SessionProcessor.DEAD_LETTER_TOPICS, ManageDeadLetters.TOPIC);
            String replayTopic = Topics.replayTopic(
                    Inputs.group(ManageDeadLetters.GROUP.getName(), value(ManageDeadLetters.GROUP)),
                    topic(ManageDeadLetters.TOPIC));
            List<Needs> needs = new ArrayList<>(List.of(
                    source(ManageDeadLetters.TOPIC, Access.DESCRIBE, ManageDeadLetters.GROUP, Access.DESCRIBE),
                    group(ManageDeadLetters.TOPIC, ManageDeadLetters.GROUP, GroupUse.FOLLOW),
                    new Needs.Counting(parkedIn)));
            if (ManageDeadLetters.decides(context)) {
                needs.add(new Needs.Replaying(replayTopic, parkedIn.getFirst()));
            }
            return needs;
        });
    }

    List<ConfigVerificationResult> ofDeadLetterEvents() {
        return verify(() -> {
            Optional<String> source = Optional.ofNullable(attributes.get(Attributes.TOPIC))
                    .filter(name -> !name.isBlank())
                    .map(name -> Inputs.topic(Attributes.TOPIC, name));
            String topic =
                    context.getProperty(DeadLetterEvents.DEAD_LETTER_TOPIC).isSet()
                            ? topic(DeadLetterEvents.DEAD_LETTER_TOPIC)
                            : source.map(Topics::defaultDeadLetterTopic)
                                    .orElseThrow(() -> new BadInput("With no Dead Letter Topic, the topic follows from "
                                            + Attributes.TOPIC + ", and Verify on ConsumeEvents checks it."));
            return List.of(new Needs.Parking(topic, source));
        });
    }

    List<ConfigVerificationResult> ofPublishEvents() {
        return verify(() -> List.of(new Needs.Publishing(topic(PublishEvents.TOPIC))));
    }

    List<ConfigVerificationResult> ofReconcileEvents() {
        return verify(() -> List.of(
                source(ReconcileEvents.TOPIC, Access.READ, ReconcileEvents.GROUP, Access.DESCRIBE),
                group(ReconcileEvents.TOPIC, ReconcileEvents.GROUP, GroupUse.FOLLOW),
                new Needs.Counting(deadLetterTopics(SessionProcessor.DEAD_LETTER_TOPICS, ReconcileEvents.TOPIC))));
    }

    /** A step that is skipped shows as a warning. */
    private Stream<ConfigVerificationResult> ofFlow() {
        if (!FlowWatch.SHARED.isActive() || ConsumeProperties.commitsOnRead(context)) {
            return Stream.empty();
        }
        Verdict verdict = FlowWatch.SHARED.freshVerdict(processorId);
        if (verdict.findings().isEmpty()) {
            return Stream.of(
                    verdict.state() == Verdict.State.SAFE
                            ? Verification.result(
                                    CHECK_THE_FLOW,
                                    Outcome.SUCCESSFUL,
                                    "No step after this one is known to lose or hold events.")
                            : Verification.result(
                                    CHECK_THE_FLOW,
                                    Outcome.SKIPPED,
                                    "NiFi has not saved the latest change yet. Verify again."));
        }
        return verdict.findings().stream().limit(MAX_FINDINGS).map(finding -> switch (finding.kind()) {
            case UNSAFE -> Verification.result(CHECK_THE_FLOW, Outcome.FAILED, "Unsafe: " + finding.message());
            case DEAD_END -> Verification.result(CHECK_THE_FLOW, Outcome.SKIPPED, "Dead end: " + finding.message());
            case ADVICE -> Verification.result(CHECK_THE_FLOW, Outcome.SKIPPED, "Advice: " + finding.message());
        });
    }

    private List<ConfigVerificationResult> verify(Supplier<List<Needs>> needs) {
        try {
            return SessionProcessor.service(context).check(needs.get());
        } catch (BadInput unknown) {
            return ofConnectionAnd(
                    "Find the topics",
                    Outcome.SKIPPED,
                    unknown.reason() + " To check it here, give Verify the attributes of a FlowFile.");
        }
    }

    private List<ConfigVerificationResult> ofConnectionAnd(String step, Outcome outcome, String explanation) {
        return Stream.concat(ofConnection().stream(), Stream.of(Verification.result(step, outcome, explanation)))
                .toList();
    }

    private Needs source(PropertyDescriptor topic, Access toTopic, PropertyDescriptor group, Access toGroup) {
        return new Needs.Source(
                new Topics.Named(Set.of(topic(topic))), toTopic, Inputs.group(group.getName(), value(group)), toGroup);
    }

    private Needs group(PropertyDescriptor topic, PropertyDescriptor group, GroupUse use) {
        return new Needs.Group(Inputs.group(group.getName(), value(group)), topic(topic), use);
    }

    private List<String> deadLetterTopics(PropertyDescriptor property, PropertyDescriptor source) {
        return context.getProperty(property).isSet()
                ? SessionProcessor.apartFrom(topic(source), Inputs.topics(property.getName(), value(property))).stream()
                        .sorted()
                        .toList()
                : List.of(Topics.defaultDeadLetterTopic(topic(source)));
    }

    private String topic(PropertyDescriptor property) {
        return Inputs.topic(property.getName(), value(property));
    }

    private @Nullable String value(PropertyDescriptor property) {
        return Inputs.evaluate(property, () -> context.getProperty(property).evaluateAttributeExpressions(attributes));
    }
}
