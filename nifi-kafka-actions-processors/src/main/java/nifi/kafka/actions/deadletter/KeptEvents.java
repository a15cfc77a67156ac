package nifi.kafka.actions.deadletter;

import java.util.List;
import java.util.concurrent.Future;
import nifi.kafka.actions.api.Event;
import nifi.kafka.actions.api.GroupPartition;
import nifi.kafka.actions.ledger.Range;

/** The originals that are kept in memory for DLQ tracking. */
public interface KeptEvents {
    Future<List<Event>> at(GroupPartition place, String topicId, List<Range> offsets);
}
