package nifi.kafka.actions.ledger;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A set of offsets, held as ranges that neither touch nor overlap. */
public final class Ranges {
    private final NavigableMap<Long, Range> byFirst = new TreeMap<>();

    public static Ranges of(Collection<Range> ranges) {
        Ranges set = new Ranges();
        ranges.forEach(set::add);
        return set;
    }

    public void add(Range range) {
        long first = range.first();
        long next = range.next();
        for (Range touching = floor(next); touching != null && touching.next() >= first; touching = floor(next)) {
            byFirst.remove(touching.first());
            first = Math.min(first, touching.first());
            next = Math.max(next, touching.next());
        }
        byFirst.put(first, new Range(first, next));
    }

    public void removeBelow(long offset) {
        Range straddling = floor(offset);
        byFirst.headMap(offset).clear();
        if (straddling != null && straddling.contains(offset)) {
            byFirst.put(offset, new Range(offset, straddling.next()));
        }
    }

    /** Removes one of the ranges that {@link #stream} gives. */
    void removeWhole(Range range) {
        byFirst.remove(range.first(), range);
    }

    public boolean contains(long offset) {
        Range below = floor(offset);
        return below != null && below.contains(offset);
    }

    public boolean covers(Range range) {
        Range below = floor(range.first());
        return below != null && below.next() >= range.next();
    }

    public boolean overlaps(Range range) {
        Range below = floor(range.last());
        return below != null && below.next() > range.first();
    }

    /** The stretches of the range that are not in this set. */
    public List<Range> missingFrom(Range range) {
        List<Range> missing = new ArrayList<>();
        Range below = floor(range.first());
        long from = below == null ? range.first() : Math.max(range.first(), below.next());
        for (Range inside :
                byFirst.subMap(range.first(), false, range.next(), false).values()) {
            missing.add(new Range(from, inside.first()));
            from = inside.next();
        }
        if (from < range.next()) {
            missing.add(new Range(from, range.next()));
        }
        return missing;
    }

    /** The ranges in ascending order. */
    public Stream<Range> stream() {
        return byFirst.values().stream();
    }

    public int rangeCount() {
        return byFirst.size();
    }

    private @Nullable Range floor(long offset) {
        Map.Entry<Long, Range> entry = byFirst.floorEntry(offset);
        return entry == null ? null : entry.getValue();
    }
}
