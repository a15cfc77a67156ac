package nifi.kafka.actions.sandbox.chaos;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What the command line asks of a run. */
record Plan(Duration length, long seed, List<Fault> round) {
    private static final int DEFAULT_MINUTES = 5;

    /** Returns nothing if the arguments do not follow {@link #usage}. */
    static Optional<Plan> parse(String... args) {
        if (!String.join(" ", args).matches("([1-9]\\d{0,3}( -?\\d{1,18}( \\S+)?)?)?")) {
            return Optional.empty();
        }
        List<Fault> round = Fault.round();
        if (args.length > 2) {
            List<Optional<Fault>> named =
                    Stream.of(args[2].split(",", -1)).map(Fault::selectable).toList();
            if (named.contains(Optional.<Fault>empty())) {
                return Optional.empty();
            }
            round = named.stream().flatMap(Optional::stream).toList();
        }
        return Optional.of(new Plan(
                Duration.ofMinutes(args.length > 0 ? Integer.parseInt(args[0]) : DEFAULT_MINUTES),
                args.length > 1 ? Long.parseLong(args[1]) : new Random().nextInt(1_000_000),
                round));
    }

    static String usage() {
        return "Usage: ./run chaos [minutes] [seed] [fault,...], with whole numbers and at least 1 minute. The faults are "
                + Fault.selectable().map(Fault::label).collect(Collectors.joining(", "));
    }
}
