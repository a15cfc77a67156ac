package nifi.kafka.actions.session;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Set;
import nifi.kafka.actions.ledger.Checkpoint;
import nifi.kafka.actions.ledger.CheckpointFormat;
import nifi.kafka.actions.ledger.Range;
import nifi.kafka.actions.ledger.Receipt;
import nifi.kafka.actions.ledger.Tally;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/** Knows what the flows have really finished, and checks the safety rules against that, each by its name. */
final class Referee {
    private final FakeKafka kafka;
    private final Subscription subscription;

    /** Whether logs get truncated or recreated, so that a commit may speak of events that are no more. */
    private final boolean logsChange;

    /** Events by their timestamp, which is unique. */
    private final Set<Long> finished = new HashSet<>();

    private final Set<Long> parked = new HashSet<>();
    private final List<Receipt> reportedAsRecorded = new ArrayList<>();
    private final Set<Long> committedEpochs = new HashSet<>();
    private final List<String> broken = new ArrayList<>();

    Referee(FakeKafka kafka, Subscription subscription, boolean logsChange) {
        this.kafka = kafka;
        this.subscription = subscription;
        this.logsChange = logsChange;
        kafka.onCommit = this::checkCommit;
    }

    void finished(SimulatedNode.Sent sent) {
        sent.events().forEach(event -> finished.add(event.timestamp()));
    }

    void parked(SimulatedNode.Sent sent) {
        parked.add(sent.events().getFirst().timestamp());
    }

    void reportedAsRecorded(Receipt receipt) {
        reportedAsRecorded.add(receipt);
        TopicPartition partition = Place.of(receipt).topicPartition();
        rule(
                "success only after the broker has confirmed it",
                logsChange || covers(checkpoint(kafka.commits.get(partition)), receipt.range()));
    }

    void delivered(SimulatedNode.Sent sent) {
        rule(
                "the epoch is committed before the first delivery",
                committedEpochs.contains(sent.receipt().source().epoch()));
        if (subscription.ordering() != Subscription.Ordering.NONE && !logsChange) {
            Event first = sent.events().getFirst();
            for (Event earlier : kafka.log(Place.of(sent.receipt()).topicPartition())
                    .events
                    .headMap(first.offset())
                    .values()) {
                boolean related = subscription.ordering() == Subscription.Ordering.PARTITION
                        || Arrays.equals(earlier.key(), first.key());
                rule(
                        "ordering holds an event back until the one before it is done",
                        !related || finished.contains(earlier.timestamp()));
            }
        }
    }

    /** Throws if any rule has been broken so far. */
    void check(List<SimulatedNode> nodes) {
        for (SimulatedNode node : nodes) {
            if (node.isUp()) {
                rule("only the owner commits", !node.client.committedForOthers);
                int open = node.loop.partitions().stream()
                        .mapToInt(partition -> partition.deliveries.size())
                        .sum();
                rule("the in-flight limit holds", subscription.batched() || open <= subscription.maxInFlight());
            }
        }
        assertEquals(List.of(), broken.stream().distinct().toList(), "Broken rules");
    }

    /** Describes the partitions that have lag, or hold an event that is not finished. */
    List<String> leftToDo() {
        List<String> left = new ArrayList<>();
        for (TopicPartition partition : kafka.topic().partitions()) {
            FakeKafka.Log log = kafka.log(partition);
            long position = kafka.commits.containsKey(partition)
                    ? kafka.commits.get(partition).offset()
                    : -1;
            List<Long> unfinished = log.events.values().stream()
                    .filter(event -> !finished.contains(event.timestamp()))
                    .map(Event::offset)
                    .limit(10)
                    .toList();
            if (position != log.end || !unfinished.isEmpty()) {
                left.add(partition + " at " + position + " of " + log.end + ", unfinished " + unfinished + ", leaders "
                        + log.epochEnds);
            }
        }
        return left;
    }

    private void checkCommit(TopicPartition partition, OffsetAndMetadata commit) {
        Checkpoint checkpoint = checkpoint(commit);
        committedEpochs.add(checkpoint.epoch());
        if (logsChange) {
            return;
        }
        NavigableMap<Long, Event> events = kafka.log(partition).events;
        for (Event event : events.values()) {
            if (!finished.contains(event.timestamp())) {
                rule("the position never passes an open event", event.offset() >= checkpoint.position());
                rule("a mark covers only what is done", !covers(checkpoint, Range.of(event.offset())));
            }
        }
        for (Receipt receipt : reportedAsRecorded) {
            rule(
                    "a confirmed mark is never dropped",
                    receipt.source().partition() != partition.partition() || covers(checkpoint, receipt.range()));
        }
        Tally tally = checkpoint.tally();
        rule(
                "the tally is exact",
                tally.start() == 0
                        && tally.events()
                                == events.headMap(checkpoint.position()).size()
                        && tally.removed().count() + tally.skipped().count() == 0);
        rule(
                "no more events are counted as parked than have a letter",
                tally.parked()
                        <= events.values().stream()
                                .filter(event -> parked.contains(event.timestamp()))
                                .count());
    }

    private static Checkpoint checkpoint(OffsetAndMetadata commit) {
        return CheckpointFormat.decode(commit.offset(), commit.metadata()).orElseThrow();
    }

    private static boolean covers(Checkpoint checkpoint, Range range) {
        long from = Math.max(range.first(), checkpoint.position());
        return from >= range.next()
                || checkpoint.marks().stream().anyMatch(mark -> mark.first() <= from && mark.next() >= range.next());
    }

    private void rule(String name, boolean holds) {
        if (!holds) {
            broken.add(name);
        }
    }
}
