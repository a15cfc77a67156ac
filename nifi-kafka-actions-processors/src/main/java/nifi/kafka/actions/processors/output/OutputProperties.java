package nifi.kafka.actions.processors.output;

import java.util.Map;
import nifi.kafka.actions.processors.ConsumeEvents;
import nifi.kafka.actions.processors.support.Choice;
import nifi.kafka.actions.processors.support.Inputs;
import nifi.kafka.actions.service.settings.Descriptors;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.context.PropertyContext;
import org.apache.nifi.logging.ComponentLog;
import org.apache.nifi.processor.util.StandardValidators;
import org.apache.nifi.serialization.RecordReaderFactory;
import org.apache.nifi.serialization.RecordSetWriterFactory;
import org.jspecify.annotations.Nullable;

/** The properties of {@link ConsumeEvents} that say what its FlowFiles look like. */
public final class OutputProperties {

    private enum Layout implements Choice {
        @Shown(as = "FlowFile per Event", means = "Each event's value is one FlowFile.")
        PER_EVENT,
        @Shown(
                as = "Demarcated",
                means =
                        "Consecutive values of a partition share a FlowFile, with a demarcator between them. The fastest.")
        DEMARCATED,
        @Shown(
                as = "Records",
                means = "Consecutive events of a partition share a FlowFile, written by a Record Writer.")
        RECORDS
    }

    private enum Content implements Choice {
        @Shown(as = "Value", means = "The records that the Record Reader finds in each event's value.")
        VALUE,
        @Shown(
                as = "Envelope",
                means =
                        "One record for each event: id, topic, partition, offset, key, payload, timestamp and headers. Needs no reader.")
        ENVELOPE
    }

    public static final PropertyDescriptor OUTPUT_FORMAT = Choice.property(
                    "Output Format", Layout.class, "How events become FlowFiles.")
            .build();

    public static final PropertyDescriptor DEMARCATOR = Descriptors.required(
                    "Demarcator",
                    "The text between two values; \\n, \\r and \\t stand for newline, return and tab. An event that is empty or contains it gets a FlowFile to itself.")
            .defaultValue("\\n")
            .addValidator(StandardValidators.NON_EMPTY_VALIDATOR)
            .dependsOn(OUTPUT_FORMAT, Layout.DEMARCATED)
            .build();

    public static final PropertyDescriptor RECORD_CONTENT = Choice.property(
                    "Record Content", Content.class, "What the records hold.")
            .dependsOn(OUTPUT_FORMAT, Layout.RECORDS)
            .build();

    public static final PropertyDescriptor RECORD_READER = Descriptors.required(
                    "Record Reader",
                    "Parses each event's value. An event that it cannot parse goes to parse failure, alone.")
            .identifiesControllerService(RecordReaderFactory.class)
            .dependsOn(OUTPUT_FORMAT, Layout.RECORDS)
            .dependsOn(RECORD_CONTENT, Content.VALUE)
            .build();

    public static final PropertyDescriptor RECORD_WRITER = Descriptors.required(
                    "Record Writer",
                    "Writes the records. A new FlowFile begins where their schema changes. An event that it cannot write goes to parse failure, alone.")
            .identifiesControllerService(RecordSetWriterFactory.class)
            .dependsOn(OUTPUT_FORMAT, Layout.RECORDS)
            .build();

    public static final PropertyDescriptor HEADER_NAME_PATTERN = Descriptors.optional(
                    "Header Name Pattern",
                    "Headers whose whole name matches this regular expression become kafka.header.<name> attributes of a FlowFile that holds one event. If unset, none do.")
            .addValidator(Inputs.validator(Inputs::pattern))
            .build();

    public static final PropertyDescriptor KEY_ENCODING = Choice.property(
                    "Key Encoding", EventText.KeyEncoding.class, "How an event's key is written into kafka.key.")
            .build();

    private OutputProperties() {}

    public static boolean isBatched(PropertyContext context) {
        return Choice.read(context, OUTPUT_FORMAT, Layout.class) != Layout.PER_EVENT;
    }

    public static boolean isRecords(@Nullable String outputFormat) {
        return Layout.RECORDS.getValue().equals(outputFormat);
    }

    public static boolean isEnvelope(@Nullable String recordContent) {
        return Content.ENVELOPE.getValue().equals(recordContent);
    }

    public static boolean writesEnvelopes(PropertyContext context) {
        return isRecords(context.getProperty(OUTPUT_FORMAT).getValue())
                && isEnvelope(context.getProperty(RECORD_CONTENT).getValue());
    }

    public static EventAttributes attributes(PropertyContext context) {
        String headers = context.getProperty(HEADER_NAME_PATTERN).getValue();
        return new EventAttributes(
                Choice.read(context, KEY_ENCODING, EventText.KeyEncoding.class),
                headers == null ? null : Inputs.pattern(HEADER_NAME_PATTERN.getName(), headers));
    }

    public static Format format(PropertyContext context, ComponentLog log) {
        return switch (Choice.read(context, OUTPUT_FORMAT, Layout.class)) {
            case PER_EVENT -> (session, payload, events) -> Format.alone(session, events.getFirst(), Map.of());
            case DEMARCATED ->
                new DemarcatedFormat(context.getProperty(DEMARCATOR)
                        .getValue()
                        .replace("\\n", "\n")
                        .replace("\\r", "\r")
                        .replace("\\t", "\t"));
            case RECORDS -> {
                RecordOutput output = new RecordOutput(
                        context.getProperty(RECORD_WRITER).asControllerService(RecordSetWriterFactory.class), log);
                if (writesEnvelopes(context)) {
                    var keyEncoding = Choice.read(context, KEY_ENCODING, EventText.KeyEncoding.class);
                    yield new RecordFormat(new Envelopes(keyEncoding), output, false);
                }
                var readers = context.getProperty(RECORD_READER).asControllerService(RecordReaderFactory.class);
                yield new RecordFormat(new ParsedValues(readers, log), output, true);
            }
        };
    }
}
