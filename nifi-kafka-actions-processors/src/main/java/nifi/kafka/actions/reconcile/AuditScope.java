package nifi.kafka.actions.reconcile;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import nifi.kafka.actions.api.Event;
import nifi.kafka.actions.deadletter.Period;
import nifi.kafka.actions.kafka.Brokers;
import nifi.kafka.actions.kafka.Topic;
import nifi.kafka.actions.ledger.Range;
import org.apache.kafka.common.TopicPartition;

/**
 * The events of one partition that a run speaks of.
 *
 * @param from the offset below which no event lies in the period; 0 if retention may have taken some that do
 */
record AuditScope(Period period, long from) {
    static List<AuditScope> of(Brokers brokers, Topic topic, List<PartitionSnapshot> snapshots, Period period) {
        Optional<Map<TopicPartition, Long>> firsts =
                period.from().map(time -> brokers.firstAt(topic.partitions(), time));
        return snapshots.stream()
                .map(snapshot -> {
                    long first = firsts.map(it -> it.getOrDefault(snapshot.partition(), snapshot.end()))
                            .orElse(0L);
                    return new AuditScope(period, first > snapshot.earliest() ? first : 0);
                })
                .toList();
    }

    boolean includes(Event event) {
        return period.contains(event.timestamp());
    }

    /** For offsets whose events have left the log, and so have no time. */
    boolean mayInclude(Range range) {
        return range.next() > from;
    }
}
