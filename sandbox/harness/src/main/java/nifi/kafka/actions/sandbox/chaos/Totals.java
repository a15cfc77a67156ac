package nifi.kafka.actions.sandbox.chaos;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;

/** Adds up runs. Its file has a line for each: the seed, and then figures as {@code name=number}. */
record Totals(Path file) {
    /** Events count once, and what became of them counts for both groups together. */
    void add(long seed, boolean passed, List<Fault> faults, Collection<Judge.Verdict> verdicts) throws IOException {
        Map<String, Long> figures = new LinkedHashMap<>();
        figures.put("runs", 1L);
        figures.put("failed", passed ? 0L : 1L);
        figures.put("faults", (long) faults.size());
        figures.put(
                "events", verdicts.stream().mapToLong(Judge.Verdict::sent).max().orElse(0));
        figures.put("lost", sum(verdicts, verdict -> verdict.lost().size()));
        figures.put("early", sum(verdicts, verdict -> verdict.early().size()));
        figures.put("misplaced", sum(verdicts, verdict -> verdict.misplaced().size()));
        figures.put("duplicates", sum(verdicts, Judge.Verdict::duplicates));
        for (Fault fault : Fault.values()) {
            figures.put(fault.label(), faults.stream().filter(fault::equals).count());
        }
        Files.writeString(
                file, seed + " " + format(figures) + "\n", StandardOpenOption.CREATE, StandardOpenOption.APPEND);
    }

    /** Returns the sums over all lines, in the form of a line without its seed. */
    String sums() throws IOException {
        Map<String, Long> sums = new LinkedHashMap<>();
        for (String line : Files.readAllLines(file)) {
            for (String word : List.of(line.split(" "))) {
                int sign = word.indexOf('=');
                if (sign > 0) {
                    sums.merge(word.substring(0, sign), Long.parseLong(word.substring(sign + 1)), Long::sum);
                }
            }
        }
        return format(sums);
    }

    private static long sum(Collection<Judge.Verdict> verdicts, ToLongFunction<Judge.Verdict> figure) {
        return verdicts.stream().mapToLong(figure).sum();
    }

    private static String format(Map<String, Long> figures) {
        return figures.entrySet().stream()
                .map(figure -> figure.getKey() + "=" + figure.getValue())
                .collect(Collectors.joining(" "));
    }
}
