package nifi.kafka.actions.processors.output;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import nifi.kafka.actions.api.DeliveryPayload;
import nifi.kafka.actions.api.Event;
import nifi.kafka.actions.processors.support.Attributes;
import nifi.kafka.actions.processors.support.BadInput;
import org.apache.nifi.logging.ComponentLog;
import org.apache.nifi.processor.exception.ProcessException;
import org.apache.nifi.schema.access.SchemaNotFoundException;
import org.apache.nifi.serialization.MalformedRecordException;
import org.apache.nifi.serialization.RecordReader;
import org.apache.nifi.serialization.RecordReaderFactory;
import org.apache.nifi.serialization.record.Record;

/** The records that a Record Reader finds in an event's value. An event is parsed whole before any of it is written. */
final class ParsedValues implements RecordFormat.Source {
    private final RecordReaderFactory readers;
    private final ComponentLog log;

    ParsedValues(RecordReaderFactory readers, ComponentLog log) {
        this.readers = readers;
        this.log = QuietLog.of(log);
    }

    @Override
    public RecordFormat.Records read(DeliveryPayload payload, Event event) {
        String topic = payload.source().topic();
        Value value = new Value(Objects.requireNonNull(event.value()));
        RecordFormat.Records parsed;
        try {
            parsed = RecordFailure.catching(() -> parse(topic, value));
        } catch (RecordFailure failure) {
            failure.requireNoOutage("Record Reader", topic);
            if (value.isUnread()) {
                throw new ProcessException(
                        "The Record Reader fails before it looks at an event (" + failure.kind() + "). The events of"
                                + " topic " + topic + " stay open and come again. Check its schema and its registry.",
                        failure.getCause());
            }
            throw new BadInput("The Record Reader cannot parse the event (" + failure.kind() + ").");
        }
        if (parsed.records().isEmpty()) {
            // As when a CSV reader takes an event's only line for the header. Committing it would lose the line.
            throw new BadInput("The Record Reader finds no record in the event.");
        }
        return parsed;
    }

    private RecordFormat.Records parse(String topic, InputStream value)
            throws IOException, MalformedRecordException, SchemaNotFoundException {
        try (RecordReader reader =
                readers.createRecordReader(Map.of(Attributes.TOPIC, topic), value, value.available(), log)) {
            List<Record> records = new ArrayList<>(1);
            for (Record record = reader.nextRecord(); record != null; record = reader.nextRecord()) {
                records.add(record);
            }
            return new RecordFormat.Records(reader.getSchema(), records);
        }
    }

    /** An event's bytes, which know whether any of them was read. */
    private static final class Value extends ByteArrayInputStream {
        private boolean rewound;

        Value(byte[] bytes) {
            super(bytes);
        }

        @Override
        public synchronized void reset() {
            rewound |= pos > 0;
            super.reset();
        }

        boolean isUnread() {
            return pos == 0 && !rewound;
        }
    }
}
