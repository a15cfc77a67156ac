package nifi.kafka.actions.processors;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import nifi.kafka.actions.api.Subscription;
import nifi.kafka.actions.api.Topics;
import nifi.kafka.actions.processors.support.Attributes;
import nifi.kafka.actions.processors.support.BadInput;
import nifi.kafka.actions.processors.support.Inputs;
import nifi.kafka.actions.service.verify.Needs;
import nifi.kafka.actions.service.verify.Needs.Access;
import nifi.kafka.actions.service.verify.Needs.GroupUse;
import org.apache.nifi.components.ConfigVerificationResult;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.processor.ProcessContext;
import org.jspecify.annotations.Nullable;

/** Says what each processor needs of Kafka, and has the service check it. The attributes are those typed into Verify. */
final class Verifications {
    private final ProcessContext context;
    private final Map<String, String> attributes;

    Verifications(ProcessContext context, Map<String, String> attributes) {
        this.context = context;
        this.attributes = attributes;
    }

    List<ConfigVerificationResult> ofConsumeEvents() {
        return verify(() -> {
            Subscription subscription = ConsumeProperties.read(context);
            return List.of(
                    new Needs.Source(subscription.topics(), Access.READ, subscription.group(), Access.READ),
                    new Needs.DefaultParking());
        });
    }

    List<ConfigVerificationResult> ofCommitOffsets(boolean upToOffset) {
        return verify(() -> upToOffset
                ? List.of(
                        source(CommitOffsets.TOPIC, Access.READ, CommitOffsets.GROUP, Access.READ),
                        group(CommitOffsets.TOPIC, CommitOffsets.GROUP, GroupUse.FOLLOW))
                : List.of());
    }

    List<ConfigVerificationResult> ofManageOffsets(boolean resets) {
        Access access = resets ? Access.READ : Access.DESCRIBE;
        return verify(() -> List.of(
                source(ManageOffsets.TOPIC, access, ManageOffsets.GROUP, access),
                group(ManageOffsets.TOPIC, ManageOffsets.GROUP, resets ? GroupUse.RESET : GroupUse.REPORT)));
    }

    List<ConfigVerificationResult> ofDeadLetterEvents() {
        return verify(() -> {
            Optional<String> source = Optional.ofNullable(attributes.get(Attributes.TOPIC))
                    .filter(name -> !name.isBlank())
                    .map(name -> Inputs.topic(Attributes.TOPIC, name));
            String topic =
                    context.getProperty(DeadLetterEvents.DEAD_LETTER_TOPIC).isSet()
                            ? topic(DeadLetterEvents.DEAD_LETTER_TOPIC)
                            : source.map(name -> name + Topics.DEAD_LETTER_SUFFIX)
                                    .orElseThrow(() -> new BadInput("With no Dead Letter Topic, the topic follows from "
                                            + Attributes.TOPIC + ", and Verify on ConsumeEvents checks it."));
            return List.of(new Needs.Parking(topic, source));
        });
    }

    List<ConfigVerificationResult> ofReconcileEvents() {
        PropertyDescriptor parked = ReconcileEvents.DEAD_LETTER_TOPIC;
        return verify(() -> List.of(
                source(ReconcileEvents.TOPIC, Access.READ, ReconcileEvents.GROUP, Access.DESCRIBE),
                group(ReconcileEvents.TOPIC, ReconcileEvents.GROUP, GroupUse.FOLLOW),
                new Needs.Counting(
                        context.getProperty(parked).isSet()
                                ? Inputs.topics(parked.getName(), value(parked)).stream()
                                        .sorted()
                                        .toList()
                                : List.of(topic(ReconcileEvents.TOPIC) + Topics.DEAD_LETTER_SUFFIX))));
    }

    private List<ConfigVerificationResult> verify(Supplier<List<Needs>> needs) {
        try {
            return SessionProcessor.service(context).check(needs.get());
        } catch (BadInput unknown) {
            List<ConfigVerificationResult> steps =
                    new ArrayList<>(SessionProcessor.service(context).check(List.of()));
            steps.add(new ConfigVerificationResult.Builder()
                    .verificationStepName("Find the topics")
                    .outcome(ConfigVerificationResult.Outcome.SKIPPED)
                    .explanation(unknown.reason() + " To check it here, give Verify the attributes of a FlowFile.")
                    .build());
            return steps;
        }
    }

    private Needs source(PropertyDescriptor topic, Access toTopic, PropertyDescriptor group, Access toGroup) {
        return new Needs.Source(
                new Topics.Named(Set.of(topic(topic))), toTopic, Inputs.group(group.getName(), value(group)), toGroup);
    }

    private Needs group(PropertyDescriptor topic, PropertyDescriptor group, GroupUse use) {
        return new Needs.Group(Inputs.group(group.getName(), value(group)), topic(topic), use);
    }

    private String topic(PropertyDescriptor property) {
        return Inputs.topic(property.getName(), value(property));
    }

    private @Nullable String value(PropertyDescriptor property) {
        try {
            return context.getProperty(property)
                    .evaluateAttributeExpressions(attributes)
                    .getValue();
        } catch (RuntimeException failure) {
            throw new BadInput(property.getName() + " cannot be evaluated: " + failure.getMessage());
        }
    }
}
