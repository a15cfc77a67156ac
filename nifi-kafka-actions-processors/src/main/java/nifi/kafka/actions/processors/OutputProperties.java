package nifi.kafka.actions.processors;

import java.util.Map;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.context.PropertyContext;
import org.apache.nifi.logging.ComponentLog;
import org.apache.nifi.processor.util.StandardValidators;
import org.apache.nifi.serialization.RecordReaderFactory;
import org.apache.nifi.serialization.RecordSetWriterFactory;
import org.jspecify.annotations.Nullable;

/** The properties of {@link ConsumeEvents} that say what its FlowFiles look like. */
final class OutputProperties {
    private enum Layout {
        PER_EVENT,
        DEMARCATED,
        RECORDS
    }

    private enum Content {
        VALUE,
        ENVELOPE
    }

    private static final Choice<Layout> LAYOUTS = new Choice<Layout>()
            .offer(Layout.PER_EVENT, "FlowFile per Event", "Each event's value is one FlowFile.")
            .offer(
                    Layout.DEMARCATED,
                    "Demarcated",
                    "Consecutive values of a partition share a FlowFile, with a demarcator between them. The fastest.")
            .offer(
                    Layout.RECORDS,
                    "Records",
                    "Consecutive events of a partition share a FlowFile, written by a Record Writer.");

    private static final Choice<Content> CONTENTS = new Choice<Content>()
            .offer(Content.VALUE, "Value", "The records that the Record Reader finds in each event's value.")
            .offer(
                    Content.ENVELOPE,
                    "Envelope",
                    "One record for each event: id, topic, partition, offset, key, payload, timestamp and headers. Needs no reader.");

    private static final Choice<EventText.KeyEncoding> KEY_ENCODINGS = new Choice<EventText.KeyEncoding>()
            .offer(
                    EventText.KeyEncoding.UTF_8,
                    "UTF-8 Encoded",
                    "As text. A key that is not UTF-8 goes into kafka.key.hex instead.")
            .offer(EventText.KeyEncoding.HEX, "Hex Encoded", "As hexadecimal digits in upper case.")
            .offer(EventText.KeyEncoding.NONE, "Do Not Add Key As Attribute", "The key stays out of the attributes.");

    static final PropertyDescriptor OUTPUT_FORMAT = LAYOUTS.property("Output Format")
            .description("How events become FlowFiles.")
            .build();

    static final PropertyDescriptor DEMARCATOR = new PropertyDescriptor.Builder()
            .name("Demarcator")
            .description(
                    "The text between two values; \\n, \\r and \\t stand for newline, return and tab. An event that is empty or contains it gets a FlowFile to itself.")
            .required(true)
            .defaultValue("\\n")
            .addValidator(StandardValidators.NON_EMPTY_VALIDATOR)
            .dependsOn(OUTPUT_FORMAT, LAYOUTS.value(Layout.DEMARCATED))
            .build();

    static final PropertyDescriptor RECORD_CONTENT = CONTENTS.property("Record Content")
            .description("What the records hold.")
            .dependsOn(OUTPUT_FORMAT, LAYOUTS.value(Layout.RECORDS))
            .build();

    static final PropertyDescriptor RECORD_READER = new PropertyDescriptor.Builder()
            .name("Record Reader")
            .description("Parses each event's value. An event that it cannot parse goes to parse failure, alone.")
            .identifiesControllerService(RecordReaderFactory.class)
            .required(true)
            .dependsOn(OUTPUT_FORMAT, LAYOUTS.value(Layout.RECORDS))
            .dependsOn(RECORD_CONTENT, CONTENTS.value(Content.VALUE))
            .build();

    static final PropertyDescriptor RECORD_WRITER = new PropertyDescriptor.Builder()
            .name("Record Writer")
            .description(
                    "Writes the records. A new FlowFile begins where their schema changes. An event that it cannot write goes to parse failure, alone.")
            .identifiesControllerService(RecordSetWriterFactory.class)
            .required(true)
            .dependsOn(OUTPUT_FORMAT, LAYOUTS.value(Layout.RECORDS))
            .build();

    static final PropertyDescriptor HEADER_NAME_PATTERN = new PropertyDescriptor.Builder()
            .name("Header Name Pattern")
            .description(
                    "Headers whose whole name matches this regular expression become kafka.header.<name> attributes of a FlowFile that holds one event. If unset, none do.")
            .addValidator(Inputs.validator(Inputs::pattern))
            .build();

    static final PropertyDescriptor KEY_ENCODING = KEY_ENCODINGS
            .property("Key Encoding")
            .description("How an event's key is written into kafka.key.")
            .build();

    private OutputProperties() {}

    static boolean isBatched(PropertyContext context) {
        return LAYOUTS.read(context, OUTPUT_FORMAT) != Layout.PER_EVENT;
    }

    static boolean isRecords(@Nullable String outputFormat) {
        return LAYOUTS.value(Layout.RECORDS).getValue().equals(outputFormat);
    }

    static boolean isEnvelope(@Nullable String recordContent) {
        return CONTENTS.value(Content.ENVELOPE).getValue().equals(recordContent);
    }

    static boolean writesEnvelopes(PropertyContext context) {
        return isRecords(context.getProperty(OUTPUT_FORMAT).getValue())
                && isEnvelope(context.getProperty(RECORD_CONTENT).getValue());
    }

    static EventAttributes attributes(PropertyContext context) {
        String headers = context.getProperty(HEADER_NAME_PATTERN).getValue();
        return new EventAttributes(
                KEY_ENCODINGS.read(context, KEY_ENCODING),
                headers == null ? null : Inputs.pattern(HEADER_NAME_PATTERN.getName(), headers));
    }

    static Format format(PropertyContext context, ComponentLog log) {
        return switch (LAYOUTS.read(context, OUTPUT_FORMAT)) {
            case PER_EVENT -> (session, parcel, events) -> Format.alone(session, events.getFirst(), Map.of());
            case DEMARCATED ->
                new DemarcatedFormat(context.getProperty(DEMARCATOR)
                        .getValue()
                        .replace("\\n", "\n")
                        .replace("\\r", "\r")
                        .replace("\\t", "\t"));
            case RECORDS -> {
                RecordOutput output = new RecordOutput(
                        context.getProperty(RECORD_WRITER).asControllerService(RecordSetWriterFactory.class), log);
                yield writesEnvelopes(context)
                        ? new RecordFormat(new Envelopes(KEY_ENCODINGS.read(context, KEY_ENCODING)), output, false)
                        : new RecordFormat(
                                new ParsedValues(
                                        context.getProperty(RECORD_READER)
                                                .asControllerService(RecordReaderFactory.class),
                                        log),
                                output,
                                true);
            }
        };
    }
}
