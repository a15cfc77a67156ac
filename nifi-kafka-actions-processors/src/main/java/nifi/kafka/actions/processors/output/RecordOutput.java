package nifi.kafka.actions.processors.output;

import java.io.OutputStream;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import nifi.kafka.actions.processors.support.Attributes;
import org.apache.nifi.flowfile.attributes.CoreAttributes;
import org.apache.nifi.logging.ComponentLog;
import org.apache.nifi.serialization.RecordSetWriter;
import org.apache.nifi.serialization.RecordSetWriterFactory;
import org.apache.nifi.serialization.record.Record;
import org.apache.nifi.serialization.record.RecordSchema;

/** Takes a Record Writer through one record set, from finding its schema to closing. */
final class RecordOutput {
    private final RecordSetWriterFactory writers;
    private final ComponentLog log;

    RecordOutput(RecordSetWriterFactory writers, ComponentLog log) {
        this.writers = writers;
        this.log = QuietLog.of(log);
    }

    /** Writes the records of some events, closes the stream, and returns the attributes that describe the content. */
    Map<String, String> write(
            String topic, RecordSchema schema, Iterator<List<Record>> events, Supplier<OutputStream> content)
            throws RecordFailure {
        Map<String, String> variables = Map.of(Attributes.TOPIC, topic);
        return RecordFailure.catching(() -> {
            try (OutputStream out = content.get();
                    RecordSetWriter writer =
                            writers.createWriter(log, writers.getSchema(variables, schema), out, variables)) {
                writer.beginRecordSet();
                while (events.hasNext()) {
                    for (Record record : events.next()) {
                        writer.write(record);
                    }
                }
                Map<String, String> attributes =
                        new HashMap<>(writer.finishRecordSet().getAttributes());
                attributes.put(CoreAttributes.MIME_TYPE.key(), writer.getMimeType());
                return attributes;
            }
        });
    }

    /** Writes the records to nowhere, and returns the failure if there is one. */
    Optional<RecordFailure> tryOut(String topic, RecordFormat.Records records) {
        try {
            write(topic, records.schema(), List.of(records.records()).iterator(), OutputStream::nullOutputStream);
            return Optional.empty();
        } catch (RecordFailure failure) {
            failure.requireNoOutage("Record Writer", topic);
            return Optional.of(failure);
        }
    }
}
