package nifi.kafka.actions.sandbox.bench;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Holds figures against their targets, as they come and once more at the end. */
final class Report {
    private final List<String> summary = new ArrayList<>();
    private String benchmark = "";

    static String number(double figure) {
        return Double.isNaN(figure) ? "-" : String.format(Locale.ROOT, figure >= 100 ? "%,.0f" : "%.2f", figure);
    }

    void begin(String name, String work) {
        benchmark = name;
        System.out.printf("%n%s: %s%n", name, work);
    }

    void atLeast(String what, Figures figures, double target) {
        judge(what, figures, "at least " + number(target), figures.median() >= target);
    }

    void atMost(String what, Figures figures, double target) {
        judge(what, figures, "at most " + number(target), figures.median() <= target);
    }

    void atMost(String what, double figure, double target) {
        atMost(what, new Figures(List.of(figure)), target);
    }

    void result(String text) {
        System.out.println("  " + text);
        summary.add("  %-19s%s".formatted(benchmark, text));
    }

    void printSummary() {
        System.out.printf("%nSummary%n");
        summary.forEach(System.out::println);
    }

    private void judge(String what, Figures figures, String target, boolean met) {
        String verdict = met ? "met" : "MISSED";
        result("%s: %s (target %s: %s)"
                .formatted(what, figures, target, Double.isNaN(figures.median()) ? "raise --scale" : verdict));
    }
}
