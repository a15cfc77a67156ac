package nifi.kafka.actions.service.settings;

import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.Optional;

/** Finds the client setting that an unknown name was probably meant to be. */
final class Misspellings {
    private static final int LETTERS_PER_SLIP = 7;
    private static final int MAX_SLIPS = 2;

    private Misspellings() {}

    /** Nothing for a name that is far from all known ones, as a plug-in's is. */
    static Optional<String> nearest(String typed, Collection<String> known) {
        // Other tools put these words before Kafka's names.
        String letters = letters(typed).replaceFirst("^(spring)?(kafka)?(consumer|producer|admin)?(properties)?", "");
        int slips = Math.clamp(letters.length() / LETTERS_PER_SLIP, 1, MAX_SLIPS);
        return known.stream()
                .filter(name -> isWithin(slips, letters, letters(name)))
                .min(Comparator.comparing((String name) -> !letters.equals(letters(name)))
                        .thenComparing(name -> !isWithin(1, letters, letters(name)))
                        .thenComparing(Comparator.naturalOrder()));
    }

    /** The same for session.timeout.ms, SESSION_TIMEOUT_MS and sessionTimeoutMs. */
    private static String letters(String name) {
        return name.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]", "");
    }

    /** A slip is a letter that is added, left out, wrong, or swapped with the next. */
    private static boolean isWithin(int slips, String one, String other) {
        int same = 0;
        while (same < one.length() && same < other.length() && one.charAt(same) == other.charAt(same)) {
            same++;
        }
        String a = one.substring(same);
        String b = other.substring(same);
        if (a.isEmpty() || b.isEmpty() || slips == 0) {
            return Math.max(a.length(), b.length()) <= slips;
        }
        boolean swapped = a.length() > 1 && b.length() > 1 && a.charAt(0) == b.charAt(1) && a.charAt(1) == b.charAt(0);
        return isWithin(slips - 1, a.substring(1), b)
                || isWithin(slips - 1, a, b.substring(1))
                || isWithin(slips - 1, a.substring(1), b.substring(1))
                || (swapped && isWithin(slips - 1, a.substring(2), b.substring(2)));
    }
}
