package nifi.kafka.actions.sandbox.chaos;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Prints the tables at the end of a run. */
final class Report {
    private static final int MAX_NAMED = 20;

    private Report() {}

    static void faults(Watch watch) {
        List<Watch.Strike> strikes = watch.strikes();
        System.out.printf(
                "%n%-22s %6s %15s %20s %9s %23s%n",
                "Fault", "Count", "During another", "Duplicates: classic", "consumer", "Recovery: median, most");
        for (Fault fault : Fault.values()) {
            row(watch, fault.label(), strikes.stream().filter(strike -> strike.fault() == fault));
        }
        row(watch, "all", strikes.stream());
    }

    static void verdicts(Map<Protocol, Judge.Verdict> verdicts) {
        System.out.printf(
                "%n%-10s %10s %10s %7s %9s %11s %6s %6s %10s%n",
                "Protocol", "Sent", "Stored", "Parked", "Replayed", "Duplicates", "Lost", "Early", "Misplaced");
        verdicts.forEach((protocol, verdict) -> {
            System.out.printf(
                    "%-10s %,10d %,10d %,7d %,9d %,11d %,6d %,6d %,10d%n",
                    protocol.group(),
                    verdict.sent(),
                    verdict.stored(),
                    verdict.parked(),
                    verdict.replayed(),
                    verdict.duplicates(),
                    verdict.lost().size(),
                    verdict.early().size(),
                    verdict.misplaced().size());
            name("lost", verdict.lost());
            name("committed early", verdict.early());
            name("misplaced", verdict.misplaced());
        });
    }

    private static void row(Watch watch, String label, Stream<Watch.Strike> ofKind) {
        List<Watch.Strike> strikes = ofKind.toList();
        List<Duration> times = strikes.stream()
                .filter(strike -> !strike.inner())
                .map(watch::timeToRecover)
                .sorted()
                .toList();
        System.out.printf("%-22s %6d %15d", label, strikes.size(), strikes.size() - times.size());
        if (!times.isEmpty()) {
            System.out.printf(
                    " %,20d %,9d %13.1f s %5.1f s",
                    duplicates(strikes, Protocol.CLASSIC),
                    duplicates(strikes, Protocol.CONSUMER),
                    times.get(times.size() / 2).toMillis() / 1000.0,
                    times.getLast().toMillis() / 1000.0);
        }
        System.out.println();
    }

    private static long duplicates(List<Watch.Strike> strikes, Protocol protocol) {
        return strikes.stream()
                .mapToLong(strike -> strike.duplicates().getOrDefault(protocol, 0L))
                .sum();
    }

    private static void name(String what, List<Integer> ids) {
        if (!ids.isEmpty()) {
            System.out.println(
                    "  The first ids that were " + what + ": " + ids.subList(0, Math.min(ids.size(), MAX_NAMED)));
        }
    }
}
