package nifi.kafka.actions.ledger;

import java.nio.CharBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * The text form of marks, and the choice of those that fit.
 *
 * <p>Each mark is two numbers: its distance from the end of the one before (or from the position), and its size.
 */
final class Marks {
    private static final int SHORTEST_MARK = 2;

    /** Marks to send, and whether they are all that is done. */
    record Choice(List<Range> marks, boolean complete) {}

    private Marks() {}

    /** Keeps every promised mark, and adds as many of the lowest done ranges as there is room for. */
    static Choice choose(long position, List<Range> promised, Ranges done, int room) {
        List<Range> lowest = done.stream().limit(room / SHORTEST_MARK).toList();
        if (lowest.size() == done.rangeCount() && length(position, lowest) <= room) {
            return new Choice(lowest, true);
        }
        List<Range> best = promised;
        int fits = 0;
        int tooMany = lowest.size() + 1;
        while (tooMany - fits > 1) {
            int count = (fits + tooMany) / 2;
            List<Range> candidate = new ArrayList<>(lowest.subList(0, count));
            candidate.addAll(from(candidate.getLast().next(), promised));
            if (length(position, candidate) <= room) {
                best = candidate;
                fits = count;
            } else {
                tooMany = count;
            }
        }
        return new Choice(best, false);
    }

    /** The part of the marks that lies at the offset or above. */
    static List<Range> from(long offset, List<Range> marks) {
        return marks.stream()
                .filter(mark -> mark.next() > offset)
                .map(mark -> mark.first() >= offset ? mark : new Range(offset, mark.next()))
                .toList();
    }

    /** The characters that the marks take in a commit. */
    static int length(long position, List<Range> marks) {
        return encode(position, marks).length();
    }

    static String encode(long position, List<Range> marks) {
        StringBuilder text = new StringBuilder();
        long previous = position;
        for (Range mark : marks) {
            Digits.append(text, mark.first() - previous);
            Digits.append(text, mark.size());
            previous = mark.next();
        }
        return text.toString();
    }

    /** Reads what {@link #encode} wrote, and throws {@link IllegalArgumentException} for anything else. */
    static List<Range> decode(long position, String text) {
        List<Range> marks = new ArrayList<>();
        CharBuffer rest = CharBuffer.wrap(text);
        long previous = position;
        while (rest.hasRemaining()) {
            // A sum that overflows is negative, which Range refuses.
            long first = previous + Digits.read(rest);
            previous = first + Digits.read(rest);
            marks.add(new Range(first, previous));
        }
        return marks;
    }
}
