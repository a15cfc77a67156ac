package nifi.kafka.actions.ledger;

import java.util.List;

/** The offsets from {@code first} up to, and not including, {@code next}. Never empty. */
public record Range(long first, long next) {
    public Range {
        if (first < 0 || next <= first) {
            throw new IllegalArgumentException("No offsets lie from " + first + " up to " + next);
        }
    }

    public static Range of(long offset) {
        return new Range(offset, offset + 1);
    }

    public static Range through(long first, long last) {
        return new Range(first, last + 1);
    }

    /** How many offsets the ranges hold together. They must not overlap. */
    public static long total(List<Range> ranges) {
        return ranges.stream().mapToLong(Range::size).sum();
    }

    public long last() {
        return next - 1;
    }

    public long size() {
        return next - first;
    }

    public boolean contains(long offset) {
        return first <= offset && offset < next;
    }

    @Override
    public String toString() {
        return size() == 1 ? Long.toString(first) : first + " to " + last();
    }
}
