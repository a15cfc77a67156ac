package nifi.kafka.actions.sandbox.bench;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import nifi.kafka.actions.sandbox.broker.KafkaProbe;
import org.jspecify.annotations.Nullable;

/** Lets contenders take turns, so that a change in the machine's load falls on all of them. */
final class Rounds {
    /** As a number of warm-up rounds: until, twice in a row, no contender has beaten its best. */
    static final int UNTIL_STEADY = -1;

    private static final double STEADY_GAIN = 1.03;
    private static final int MAX_WARM_UPS = 12;

    private Rounds() {}

    /** Prints every figure, and returns the measured ones in the contenders' order. The first contender is the one profiled. */
    static Figures[] alternate(Rig rig, int warmUps, String unit, Contender... contenders) {
        for (Contender contender : contenders) {
            System.out.printf("  %s: %s%n", contender.name(), contender.settings());
        }
        printRow(unit, Arrays.stream(contenders).map(Contender::name));
        warmUp(warmUps, contenders);

        int rounds = rig.options().rounds();
        List<List<Double>> rows = new ArrayList<>();
        for (int number = 1; number <= rounds; number++) {
            rows.add(turn(contenders, false, number == rounds, rig.profile()));
            printRow("round " + number, rows.getLast().stream().map(Report::number));
        }
        Figures[] figures = IntStream.range(0, contenders.length)
                .mapToObj(i -> new Figures(rows.stream().map(row -> row.get(i)).toList()))
                .toArray(Figures[]::new);
        printRow("median", Arrays.stream(figures).map(it -> Report.number(it.median())));
        return figures;
    }

    private static void warmUp(int warmUps, Contender[] contenders) {
        double[] best = new double[contenders.length];
        int steady = 0;
        for (int done = 0; warmUps == UNTIL_STEADY ? steady < 2 && done < MAX_WARM_UPS : done < warmUps; done++) {
            List<Double> row = turn(contenders, true, false, null);
            printRow("warm-up", row.stream().map(figure -> "(" + Report.number(figure) + ")"));
            boolean isRising = IntStream.range(0, best.length).anyMatch(i -> row.get(i) > best[i] * STEADY_GAIN);
            steady = isRising ? 0 : steady + 1;
            Arrays.setAll(best, i -> Math.max(best[i], row.get(i)));
        }
    }

    private static List<Double> turn(
            Contender[] contenders, boolean isWarmUp, boolean isLast, @Nullable Profile profile) {
        return IntStream.range(0, contenders.length)
                .mapToObj(i -> contenders[i]
                        .trial()
                        .applyAsDouble(
                                new Round(KafkaProbe.uniqueName("bench"), isWarmUp, isLast, i == 0 ? profile : null)))
                .toList();
    }

    private static void printRow(String title, Stream<String> cells) {
        System.out.printf("  %-12s%s%n", title, cells.map("%22s"::formatted).collect(Collectors.joining()));
    }
}
