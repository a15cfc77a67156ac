package nifi.kafka.actions.ledger;

import java.nio.CharBuffer;

/**
 * Numbers as short text: five bits to a character, lowest first. A character from the upper half of the alphabet says
 * that more follow. No number is negative.
 */
final class Digits {
    static final char ZERO = 'A';

    private static final String ALPHABET = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
    private static final int BITS = 5;
    private static final int MORE = 1 << BITS;
    private static final int MAX_SHIFT = 60;

    private Digits() {}

    static void append(StringBuilder text, long number) {
        long rest = number;
        for (; rest >= MORE; rest >>>= BITS) {
            text.append(ALPHABET.charAt(MORE + (int) (rest % MORE)));
        }
        text.append(ALPHABET.charAt((int) rest));
    }

    /** Takes the next number off the text, and throws {@link IllegalArgumentException} if there is none. */
    static long read(CharBuffer text) {
        long number = 0;
        for (int shift = 0; shift <= MAX_SHIFT && text.hasRemaining(); shift += BITS) {
            int digit = ALPHABET.indexOf(text.get());
            number |= (long) (digit % MORE) << shift;
            if (digit < 0 || number < 0) {
                break;
            }
            if (digit < MORE) {
                return number;
            }
        }
        throw new IllegalArgumentException("The number is damaged");
    }
}
