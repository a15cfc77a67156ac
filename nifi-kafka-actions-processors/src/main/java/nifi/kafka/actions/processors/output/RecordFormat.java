package nifi.kafka.actions.processors.output;

import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import nifi.kafka.actions.api.DeliveryPayload;
import nifi.kafka.actions.api.Event;
import nifi.kafka.actions.processors.support.Attributes;
import nifi.kafka.actions.processors.support.BadInput;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.processor.ProcessSession;
import org.apache.nifi.processor.exception.ProcessException;
import org.apache.nifi.serialization.SimpleRecordSchema;
import org.apache.nifi.serialization.record.MapRecord;
import org.apache.nifi.serialization.record.Record;
import org.apache.nifi.serialization.record.RecordField;
import org.apache.nifi.serialization.record.RecordFieldType;
import org.apache.nifi.serialization.record.RecordSchema;
import org.jspecify.annotations.Nullable;

/**
 * Streams events through a Record Writer. A FlowFile ends before an event that fails, is empty or has another schema.
 * An event that fails travels alone as a parse failure. A failure that is no event's fault is thrown.
 */
final class RecordFormat implements Format {
    /** Turns an event into records. */
    interface Source {
        /** At least one record, or {@link BadInput}. */
        Records read(DeliveryPayload payload, Event event);
    }

    record Records(RecordSchema schema, List<Record> records) {}

    private static final RecordSchema PLAIN =
            new SimpleRecordSchema(List.of(new RecordField("plain", RecordFieldType.STRING.getDataType())));

    private final Source source;
    private final RecordOutput output;
    private final boolean needsValue;
    private final Set<String> writtenTopics = ConcurrentHashMap.newKeySet();

    /** With {@code needsValue}, tombstones and empty values have no record, and travel alone. */
    RecordFormat(Source source, RecordOutput output, boolean needsValue) {
        this.source = source;
        this.output = output;
        this.needsValue = needsValue;
    }

    @Override
    public Written write(ProcessSession session, DeliveryPayload payload, List<Event> events) {
        Event first = events.getFirst();
        if (needsValue && Format.isEmpty(first)) {
            return Format.alone(session, first, Map.of(Attributes.RECORD_COUNT, "0"));
        }
        try {
            return stream(session, payload, events);
        } catch (BadInput bad) {
            return Format.alone(session, first, Map.of(Attributes.PARSE_ERROR, bad.reason()));
        }
    }

    private Written stream(ProcessSession session, DeliveryPayload payload, List<Event> events) {
        String topic = payload.source().topic();
        Records first = source.read(payload, events.getFirst());
        Batch batch = new Batch(payload, events, first);
        FlowFile flowFile = session.create();
        try {
            Map<String, String> attributes = output.write(topic, first.schema(), batch, () -> session.write(flowFile));
            attributes.put(Attributes.RECORD_COUNT, Integer.toString(batch.records));
            writtenTopics.add(topic);
            return new Written(flowFile, batch.taken, batch.records, attributes);
        } catch (RecordFailure failure) {
            // The writer may have left half a record behind, so fewer events are written afresh.
            session.remove(flowFile);
            failure.requireNoOutage("Record Writer", topic);
            if (batch.taken <= 1) {
                throw blame(payload, first, failure);
            }
            // A failure after the last record could be any event's, and halving finds it.
            return stream(session, payload, events.subList(0, batch.ended ? batch.taken / 2 : batch.taken - 1));
        }
    }

    /** Returns {@link BadInput} if the event fails by itself, and the writer can write something else. */
    private RuntimeException blame(DeliveryPayload payload, Records event, RecordFailure failure) {
        String topic = payload.source().topic();
        String stayOpen = "). The events of topic " + topic + " stay open and come again.";
        if (output.tryOut(topic, event).isEmpty()) {
            return new ProcessException("A FlowFile's content cannot be written (" + failure.kind() + stayOpen
                    + " If this lasts, check NiFi's content repository.");
        }
        Optional<RecordFailure> onPlainRecord =
                output.tryOut(topic, new Records(PLAIN, List.of(new MapRecord(PLAIN, Map.of("plain", "1")))));
        if (onPlainRecord.isEmpty() || writesOthers(payload, event)) {
            return new BadInput("The Record Writer cannot write the event with its schema (" + failure.kind() + ").");
        }
        // This cause may be logged, because the plain record holds no payload.
        return new ProcessException(
                "The Record Writer can write neither these events nor a plain record (" + failure.kind() + stayOpen
                        + " Check its schema, its registry and its Schema Write Strategy.",
                onPlainRecord.get().getCause());
    }

    /** For a writer whose own schema refuses the plain record. One event alone is no evidence against that schema. */
    private boolean writesOthers(DeliveryPayload payload, Records event) {
        String topic = payload.source().topic();
        boolean schemaIsTrusted =
                writtenTopics.contains(topic) || payload.events().size() == 1;
        return (schemaIsTrusted
                        && output.tryOut(topic, new Records(event.schema(), List.of()))
                                .isEmpty())
                || payload.events().stream()
                        .map(other -> readIfPossible(payload, other))
                        .anyMatch(other ->
                                other != null && output.tryOut(topic, other).isEmpty());
    }

    /** An event that gives no records here is read again when it is the first, and its failure is handled then. */
    private @Nullable Records readIfPossible(DeliveryPayload payload, Event event) {
        try {
            return needsValue && Format.isEmpty(event) ? null : source.read(payload, event);
        } catch (BadInput | ProcessException unreadable) {
            return null;
        }
    }

    /** The records of the events that belong in one FlowFile. Each event is read when the writer asks for it. */
    private final class Batch implements Iterator<List<Record>> {
        private final DeliveryPayload payload;
        private final List<Event> events;
        private final RecordSchema schema;
        private @Nullable Records next;
        private int taken;
        private int records;
        private boolean ended;

        Batch(DeliveryPayload payload, List<Event> events, Records first) {
            this.payload = payload;
            this.events = events;
            schema = first.schema();
            next = first;
        }

        @Override
        public boolean hasNext() {
            if (next == null && taken < events.size()) {
                Records following = readIfPossible(payload, events.get(taken));
                next = following != null && hasSameSchema(following) ? following : null;
            }
            ended = next == null;
            return !ended;
        }

        @Override
        public List<Record> next() {
            List<Record> ofEvent = Objects.requireNonNull(next).records();
            next = null;
            taken++;
            records += ofEvent.size();
            return ofEvent;
        }

        private boolean hasSameSchema(Records other) {
            try {
                return other.schema().equals(schema);
            } catch (StackOverflowError tooDeep) {
                return false;
            }
        }
    }
}
