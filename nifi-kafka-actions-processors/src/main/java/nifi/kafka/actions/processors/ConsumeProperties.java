package nifi.kafka.actions.processors;

import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import nifi.kafka.actions.session.Subscription;
import nifi.kafka.actions.session.Topics;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.ValidationResult;
import org.apache.nifi.context.PropertyContext;
import org.apache.nifi.expression.ExpressionLanguageScope;
import org.apache.nifi.processor.util.StandardValidators;
import org.jspecify.annotations.Nullable;

/** The properties of {@link ConsumeEvents} that say what is read and when it is done. */
final class ConsumeProperties {
    private enum TopicFormat {
        NAMES,
        PATTERN
    }

    private static final Choice<TopicFormat> TOPIC_FORMATS = new Choice<TopicFormat>()
            .offer(TopicFormat.NAMES, "Names", "Topic names, separated by commas, semicolons or spaces.")
            .offer(
                    TopicFormat.PATTERN,
                    "Pattern",
                    "A regular expression for whole names. The -dlt topics of its matches are left out.");

    private static final Choice<Subscription.StartingPosition> STARTS = new Choice<Subscription.StartingPosition>()
            .offer(Subscription.StartingPosition.EARLIEST, "Earliest", "The oldest event that Kafka still has.")
            .offer(
                    Subscription.StartingPosition.LATEST,
                    "Latest",
                    "Only events from now on. Partitions and topics that appear later are read from their start.");

    private static final Choice<Subscription.CommitStrategy> STRATEGIES = new Choice<Subscription.CommitStrategy>()
            .offer(
                    Subscription.CommitStrategy.MANUAL,
                    "Manual",
                    "When its FlowFile reaches CommitOffsets or is parked by DeadLetterEvents.")
            .offer(
                    Subscription.CommitStrategy.AFTER_LOOP,
                    "After Loop",
                    "When its whole batch has reached CommitOffsets. One batch at a time for each partition; one retry or timeout reads the batch again.")
            .offer(
                    Subscription.CommitStrategy.AFTER_EACH_READ,
                    "After Each Read",
                    "When NiFi has committed the session that created it, with no CommitOffsets. In a Stateless group that is the end of the flow; elsewhere the event is only as safe as NiFi's disk.");

    private static final Choice<Subscription.Ordering> ORDERINGS = new Choice<Subscription.Ordering>()
            .offer(Subscription.Ordering.NONE, "None", "Events may overtake each other in the flow.")
            .offer(Subscription.Ordering.PARTITION, "Partition", "At most one open FlowFile for each partition.")
            .offer(
                    Subscription.Ordering.KEY,
                    "Key",
                    "At most one open FlowFile for each key of a partition. Needs FlowFile per Event.");

    static final PropertyDescriptor TOPICS = new PropertyDescriptor.Builder()
            .name("Topics")
            .description(
                    "The topics to read, as Topic Format says. A topic that does not exist yet is read when it appears.")
            .required(true)
            .expressionLanguageSupported(ExpressionLanguageScope.ENVIRONMENT)
            .addValidator(StandardValidators.NON_BLANK_VALIDATOR)
            .build();

    static final PropertyDescriptor TOPIC_FORMAT = TOPIC_FORMATS
            .property("Topic Format")
            .description("How to understand Topics.")
            .build();

    static final PropertyDescriptor GROUP = new PropertyDescriptor.Builder()
            .name("Consumer Group ID")
            .description("Processors with one ID share the events between them. Each different ID sees all events.")
            .required(true)
            .expressionLanguageSupported(ExpressionLanguageScope.ENVIRONMENT)
            .addValidator(StandardValidators.NON_BLANK_VALIDATOR)
            .build();

    static final PropertyDescriptor STARTING_POSITION = STARTS.property("Starting Position")
            .description(
                    "Where the group starts when it first meets a topic. It has no effect once the group has an offset.")
            .build();

    static final PropertyDescriptor COMMIT_STRATEGY = STRATEGIES
            .property("Commit Strategy")
            .description("When an event counts as done.")
            .build();

    static final PropertyDescriptor MAX_EVENTS = new PropertyDescriptor.Builder()
            .name("Max Events")
            .description("The most events that one run emits. A run also ends at 16 MB.")
            .required(true)
            .defaultValue("1000")
            .addValidator(Inputs.validator(Inputs::positive))
            .build();

    static final PropertyDescriptor MAX_IN_FLIGHT = new PropertyDescriptor.Builder()
            .name("Max In-Flight FlowFiles")
            .description(
                    "No new events are emitted while this many FlowFiles are unfinished. Keep it above what your merges hold in their bins.")
            .required(true)
            .defaultValue("20000")
            .addValidator(Inputs.validator(Inputs::positive))
            .build();

    static final PropertyDescriptor REDELIVERY_TIMEOUT = new PropertyDescriptor.Builder()
            .name("Redelivery Timeout")
            .description(
                    "When the oldest FlowFiles have not finished for this long, they are taken as lost and their events"
                            + " come again. A long queue that keeps moving is left alone. Keep it above your longest single step, such as a merge's bin age.")
            .required(true)
            .defaultValue("5 min")
            .addValidator(StandardValidators.createTimePeriodValidator(100, TimeUnit.MILLISECONDS, 365, TimeUnit.DAYS))
            .build();

    static final PropertyDescriptor ORDERING = ORDERINGS
            .property("Ordering")
            .description(
                    "Holds an event back until the one before it is done, through retries too. Needs the Manual strategy.")
            .build();

    static final PropertyDescriptor DLQ_TRACKING = new PropertyDescriptor.Builder()
            .name("Enable DLQ Tracking")
            .description(
                    "Keeps the originals of open events in memory, so that they can be retried or parked even after"
                            + " compaction or retention has removed them from Kafka. New events wait while 64 MB are kept.")
            .required(true)
            .allowableValues("false", "true")
            .defaultValue("false")
            .build();

    /** A star after a name, as in orders* or orders-*, in a pattern with nothing else of a regular expression. */
    private static final Pattern SHELL_WILDCARD = Pattern.compile("[\\w.-]*[\\w-]\\*[\\w.*-]*");

    private ConsumeProperties() {}

    /** What no single property's validator can see, each on the property to change. */
    static List<ValidationResult> validate(PropertyContext context) {
        return List.of(
                Inputs.validate(TOPICS.getName(), () -> topics(context)),
                Inputs.validate(GROUP.getName(), () -> group(context)),
                Inputs.validate(ORDERING.getName(), () -> ordering(context)));
    }

    /** A warning about a pattern that is valid, and probably does not mean what it was meant to. */
    static Optional<String> doubt(PropertyContext context) {
        return topics(context) instanceof Topics.Matching matching
                        && SHELL_WILDCARD.matcher(matching.pattern().pattern()).matches()
                ? Optional.of(
                        "Topics '" + matching.pattern() + "' is a regular expression, in which * only repeats the"
                                + " character before it. Topics that do not match are not read. For any text, write .* instead.")
                : Optional.empty();
    }

    /** Throws {@link BadInput} for values that cannot be used, or not together. */
    static Subscription read(PropertyContext context) {
        return new Subscription(
                group(context),
                topics(context),
                STARTS.read(context, STARTING_POSITION),
                STRATEGIES.read(context, COMMIT_STRATEGY),
                ordering(context),
                OutputProperties.isBatched(context),
                Inputs.positive(
                        MAX_EVENTS.getName(), context.getProperty(MAX_EVENTS).getValue()),
                Inputs.positive(
                        MAX_IN_FLIGHT.getName(),
                        context.getProperty(MAX_IN_FLIGHT).getValue()),
                context.getProperty(REDELIVERY_TIMEOUT).asDuration(),
                context.getProperty(DLQ_TRACKING).asBoolean());
    }

    private static String group(PropertyContext context) {
        return Inputs.group(GROUP.getName(), evaluate(context, GROUP));
    }

    private static Topics topics(PropertyContext context) {
        String typed = evaluate(context, TOPICS);
        return TOPIC_FORMATS.read(context, TOPIC_FORMAT) == TopicFormat.NAMES
                ? new Topics.Named(Inputs.topics(TOPICS.getName(), typed))
                : new Topics.Matching(Inputs.topicPattern(TOPICS.getName(), typed));
    }

    private static Subscription.Ordering ordering(PropertyContext context) {
        Subscription.Ordering ordering = ORDERINGS.read(context, ORDERING);
        if (ordering != Subscription.Ordering.NONE
                && STRATEGIES.read(context, COMMIT_STRATEGY) != Subscription.CommitStrategy.MANUAL) {
            throw new BadInput("Ordering needs Commit Strategy Manual: only then is it known when each event is done.");
        }
        if (ordering == Subscription.Ordering.KEY && OutputProperties.isBatched(context)) {
            throw new BadInput("Ordering by Key needs Output Format FlowFile per Event: a batch holds many keys.");
        }
        return ordering;
    }

    private static @Nullable String evaluate(PropertyContext context, PropertyDescriptor property) {
        try {
            return context.getProperty(property).evaluateAttributeExpressions().getValue();
        } catch (RuntimeException failure) {
            throw new BadInput(property.getName() + " cannot be evaluated: " + failure.getMessage());
        }
    }
}
