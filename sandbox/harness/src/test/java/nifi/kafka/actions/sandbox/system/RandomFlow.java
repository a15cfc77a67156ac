package nifi.kafka.actions.sandbox.system;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import nifi.kafka.actions.sandbox.flow.Flow;
import nifi.kafka.actions.sandbox.flow.Processor;
import nifi.kafka.actions.sandbox.flow.Types;

/**
 * A flow of clones, splits, filters, routes and merges that a seed decides, and the lines that its sink must get. Every
 * step treats a line the same whichever FlowFile holds it, so the result does not depend on how merges fill their bins.
 * One connection leads through a processor whose name starts with "Gate".
 */
final class RandomFlow {
    /** A line on its way, and whether it has to pass the gate. */
    private record Line(String text, boolean gated) {}

    /** A relationship that is not connected yet, and all that will leave by it. */
    private record Branch(Processor source, String relationship, List<Line> lines) {
        Branch from(Processor next, String nextRelationship, Predicate<String> passes) {
            return new Branch(
                    next,
                    nextRelationship,
                    lines.stream().filter(line -> passes.test(line.text())).toList());
        }

        Branch from(Processor next, String nextRelationship) {
            return from(next, nextRelationship, text -> true);
        }
    }

    private static final String TAGS = "uvwxyz";

    private final long seed;
    private final Random random;
    private final Flow flow;
    private final Processor commit;
    private final List<Branch> open = new ArrayList<>();
    private final List<Line> stored = new ArrayList<>();
    private final List<String> steps = new ArrayList<>();

    RandomFlow(long seed, Flow flow, Processor commit) {
        this.seed = seed;
        // Random's first numbers hardly differ for seeds that are close.
        this.random = new Random(new Random(seed).nextLong());
        this.flow = flow;
        this.commit = commit;
    }

    /** Returns an event of one to four lines. Each has the event's number, its own number and a tag. */
    static String event(int number) {
        return IntStream.rangeClosed(0, number % 4)
                .mapToObj(line ->
                        "%d %d %c\n".formatted(number, line, TAGS.charAt((number + line * 5) % TAGS.length())))
                .collect(Collectors.joining());
    }

    static int eventOf(String line) {
        return Integer.parseInt(line.substring(0, line.indexOf(' ')));
    }

    void wire(Processor consume, List<String> events, Processor sink) {
        open.add(new Branch(
                consume,
                "success",
                events.stream()
                        .flatMap(String::lines)
                        .map(text -> new Line(text, false))
                        .toList()));
        int count = random.nextInt(5, 11);
        int gateAfter = random.nextInt(2, count);
        for (int step = 0; step < count; step++) {
            switch (random.nextInt(7)) {
                case 0 -> connectTwice(take());
                case 1 -> duplicate(take());
                case 2, 3 -> split(take());
                case 4 -> filter(take());
                case 5 -> route(take());
                default -> merge(take());
            }
            if (random.nextInt(4) == 0) {
                merge(take());
            }
            if (step == gateAfter) {
                gate(take());
            }
        }
        for (Branch branch : open) {
            branch.source().to(sink, branch.relationship());
            stored.addAll(branch.lines());
        }
        sink.to(commit, "success");
    }

    /** Returns the lines that the sink gets in the end, or those that it gets while the gate is stopped. */
    List<String> expected(boolean gateRuns) {
        return stored.stream()
                .filter(line -> gateRuns || !line.gated())
                .map(Line::text)
                .sorted()
                .toList();
    }

    @Override
    public String toString() {
        return "Seed " + seed + " " + steps;
    }

    private void connectTwice(Branch branch) {
        steps.add("clone");
        open.addAll(List.of(branch, branch));
    }

    private void duplicate(Branch branch) {
        Processor duplicate = step("DuplicateFlowFile", branch).set("Number of Copies", "1");
        open.add(new Branch(duplicate, "success", both(branch, branch)));
    }

    private void split(Branch branch) {
        Processor split = step("SplitText", branch)
                .set("Line Split Count", Integer.toString(random.nextInt(1, 3)))
                .set("Remove Trailing Newlines", "false")
                .hold("failure");
        open.add(branch.from(split, "splits"));
        endOriginal(split, branch);
    }

    private void filter(Branch branch) {
        String tag = Character.toString(TAGS.charAt(random.nextInt(TAGS.length())));
        Processor filter = step("ReplaceText", branch)
                .set("Evaluation Mode", "Entire text")
                .set("Regular Expression", ".*" + tag + "\\n")
                .set("Replacement Value", "")
                .hold("failure");
        Branch kept = branch.from(filter, "success", text -> !text.endsWith(tag));
        Processor route = step("RouteOnAttribute", kept).set("empty", "${fileSize:equals(0)}");
        route.to(commit, "empty");
        open.add(kept.from(route, "unmatched"));
    }

    private void route(Branch branch) {
        String tags = TAGS.substring(random.nextInt(1, TAGS.length()));
        Predicate<String> matches = Pattern.compile("[" + tags + "]").asPredicate();
        Processor route = step("RouteText", branch)
                .set("Matching Strategy", "Contains Regular Expression")
                .set("some", "[" + tags + "]");
        open.add(branch.from(route, "some", matches));
        open.add(branch.from(route, "unmatched", matches.negate()));
        endOriginal(route, branch);
    }

    private void merge(Branch branch) {
        Processor merge = step("MergeContent", branch).hold("failure");
        if (random.nextBoolean()) {
            merge.set("Minimum Number of Entries", Integer.toString(random.nextInt(2, 6)))
                    .set("Maximum Number of Entries", "6")
                    .set("Max Bin Age", "1 sec");
        }
        List<Line> lines = branch.lines();
        if (!open.isEmpty() && random.nextBoolean()) {
            Branch second = take();
            second.source().to(merge, second.relationship());
            lines = both(branch, second);
        }
        Branch merged = new Branch(merge, "merged", lines);
        open.add(merged);
        endOriginal(merge, merged);
    }

    private void gate(Branch branch) {
        steps.add("gate");
        Processor gate = flow.processor("Gate " + seed, Types.UPDATE_ATTRIBUTE);
        branch.source().to(gate, branch.relationship());
        open.add(new Branch(
                gate,
                "success",
                branch.lines().stream().map(line -> new Line(line.text(), true)).toList()));
    }

    private void endOriginal(Processor processor, Branch input) {
        switch (random.nextInt(4)) {
            case 0 -> processor.to(commit, "original");
            case 1 -> open.add(input.from(processor, "original"));
            default -> processor.terminate("original");
        }
    }

    private Processor step(String type, Branch input) {
        steps.add(type);
        Processor step = flow.processor("%s %d.%d".formatted(type, seed, steps.size()), Types.standard(type));
        input.source().to(step, input.relationship());
        return step;
    }

    private Branch take() {
        return open.remove(random.nextInt(open.size()));
    }

    private static List<Line> both(Branch one, Branch other) {
        return Stream.concat(one.lines().stream(), other.lines().stream()).toList();
    }
}
