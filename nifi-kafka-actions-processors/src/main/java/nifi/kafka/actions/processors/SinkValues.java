package nifi.kafka.actions.processors;

import java.io.IOException;
import java.util.Iterator;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.function.BooleanSupplier;
import nifi.kafka.actions.processors.support.BadInput;
import org.apache.nifi.serialization.MalformedRecordException;
import org.apache.nifi.serialization.RecordReader;
import org.apache.nifi.serialization.record.Record;
import org.jspecify.annotations.Nullable;

/** The values of one field in a sink's records, read as they are asked for. Records with none are passed over. */
final class SinkValues implements Iterator<String> {
    private final RecordReader reader;
    private final String field;
    private final BooleanSupplier keepGoing;

    private long records;
    private boolean anyValue;
    private @Nullable String next;

    SinkValues(RecordReader reader, String field, BooleanSupplier keepGoing) {
        this.reader = reader;
        this.field = field;
        this.keepGoing = keepGoing;
    }

    /** Says what went wrong without the reader's own words, which may quote a record. */
    static BadInput unreadable(long records, Throwable failure) {
        return new BadInput("The Record Reader failed after " + records + " records of the sink, with "
                + failure.getClass().getSimpleName() + ". Check that it matches the FlowFile's format.");
    }

    @Override
    public boolean hasNext() {
        while (next == null) {
            if (!keepGoing.getAsBoolean()) {
                throw new CancellationException();
            }
            Record record = read();
            if (record == null) {
                if (records > 0 && !anyValue) {
                    throw new BadInput("None of the " + records + " records has a value in Sink Field '" + field
                            + "'. Name the field that holds the event id or the key.");
                }
                return false;
            }
            records++;
            next = valueOf(record);
        }
        anyValue = true;
        return true;
    }

    @Override
    public String next() {
        if (!hasNext()) {
            throw new NoSuchElementException();
        }
        String value = Objects.requireNonNull(next);
        next = null;
        return value;
    }

    private @Nullable Record read() {
        try {
            return reader.nextRecord();
        } catch (IOException
                | MalformedRecordException
                | RuntimeException
                | OutOfMemoryError
                | StackOverflowError failure) {
            throw unreadable(records, failure);
        }
    }

    /** Databases change the letter case of column names. */
    private @Nullable String valueOf(Record record) {
        if (record.getSchema().getField(field).isPresent()) {
            return record.getAsString(field);
        }
        return record.getSchema().getFieldNames().stream()
                .filter(field::equalsIgnoreCase)
                .findFirst()
                .map(record::getAsString)
                .orElse(null);
    }
}
