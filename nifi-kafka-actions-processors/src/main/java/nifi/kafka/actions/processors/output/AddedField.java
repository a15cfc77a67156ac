package nifi.kafka.actions.processors.output;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import nifi.kafka.actions.processors.output.RecordFormat.Records;
import nifi.kafka.actions.processors.support.BadInput;
import org.apache.nifi.serialization.SimpleRecordSchema;
import org.apache.nifi.serialization.record.MapRecord;
import org.apache.nifi.serialization.record.Record;
import org.apache.nifi.serialization.record.RecordField;
import org.apache.nifi.serialization.record.RecordFieldType;
import org.apache.nifi.serialization.record.RecordSchema;

/** Adds a top-level field to an event's records, and never overwrites one. */
final class AddedField {
    private AddedField() {}

    /** The source's records, each with its id in a field of that name. */
    static RecordFormat.Source eventId(String name, RecordFormat.Source source) {
        RecordField field = new RecordField(name, RecordFieldType.STRING.getDataType());
        return (payload, event) -> {
            Records read = source.read(payload, event);
            return add(
                    read,
                    field,
                    index -> payload.recordId(event, index, read.records().size()));
        };
    }

    /** Throws {@link BadInput} if a record has a value there. The function is given each record's index. */
    static Records add(Records event, RecordField field, IntFunction<Object> value) {
        RecordSchema schema = extend(event.schema(), field);
        List<Record> records = new ArrayList<>(event.records().size());
        for (Record record : event.records()) {
            Map<String, Object> values = new LinkedHashMap<>(record.toMap());
            if (values.put(field.getFieldName(), value.apply(records.size())) != null) {
                throw taken(field.getFieldName());
            }
            records.add(new MapRecord(schema, values));
        }
        return new Records(schema, records);
    }

    static BadInput taken(String name) {
        return new BadInput("The value already has the field '" + name + "', which ConsumeEvents is set to add.");
    }

    /** A schema that declares the field is kept, and so are its text and its id in a registry. */
    private static RecordSchema extend(RecordSchema schema, RecordField field) {
        RecordField declared = schema.getField(field.getFieldName()).orElse(null);
        if (declared != null && !declared.getFieldName().equals(field.getFieldName())) {
            // The name is an alias of another field.
            throw taken(field.getFieldName());
        }
        if (declared != null && declared.getDataType().equals(field.getDataType())) {
            return schema;
        }
        List<RecordField> fields = new ArrayList<>(schema.getFields());
        fields.remove(declared);
        fields.add(field);
        SimpleRecordSchema extended = new SimpleRecordSchema(fields);
        schema.getSchemaName().ifPresent(extended::setSchemaName);
        return extended;
    }
}
