package nifi.kafka.actions.deadletter;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import nifi.kafka.actions.kafka.Commit;
import nifi.kafka.actions.kafka.Topic;
import nifi.kafka.actions.ledger.Checkpoint;
import nifi.kafka.actions.ledger.Range;
import nifi.kafka.actions.ledger.Ranges;
import org.jspecify.annotations.Nullable;

/** How far a group has come in one partition of its replay topic. A replay that a reset has passed is not finished. */
final class ReplayProgress {
    private final long position;
    private final Ranges marks;
    private final Ranges finished = new Ranges();

    ReplayProgress(Topic topic, @Nullable Commit commit, List<Checkpoint> stretches) {
        Optional<Checkpoint> current = Commit.checkpointOf(commit);
        boolean isOfThisTopic = current.map(it -> topic.hasId(it.topicId())).orElse(true);
        position = commit != null && isOfThisTopic ? commit.offset() : 0;
        marks = Ranges.of(
                current.filter(it -> isOfThisTopic).map(Checkpoint::marks).orElse(List.of()));
        marks.stream().forEach(finished::add);
        Stream.concat(stretches.stream(), current.stream())
                .filter(it -> topic.hasId(it.topicId()))
                .forEach(checkpoint -> {
                    Range skipped = checkpoint.tally().skipped().latest();
                    long from = Math.max(checkpoint.tally().start(), skipped == null ? 0 : skipped.next());
                    if (from < checkpoint.position()) {
                        finished.add(new Range(from, checkpoint.position()));
                    }
                });
    }

    /** Whether the group has yet to finish the record. */
    boolean isAhead(long offset) {
        return offset >= position && !marks.contains(offset);
    }

    boolean hasFinished(long offset) {
        return finished.contains(offset);
    }
}
