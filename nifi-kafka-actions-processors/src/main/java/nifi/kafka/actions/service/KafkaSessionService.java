package nifi.kafka.actions.service;

import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.function.BooleanSupplier;
import nifi.kafka.actions.session.GroupStatus;
import nifi.kafka.actions.session.Letter;
import nifi.kafka.actions.session.Outcome;
import nifi.kafka.actions.session.Parking;
import nifi.kafka.actions.session.PartitionStatus;
import nifi.kafka.actions.session.Request;
import nifi.kafka.actions.session.ResetTarget;
import nifi.kafka.actions.session.SessionException;
import nifi.kafka.actions.session.Subscription;
import org.apache.nifi.annotation.documentation.CapabilityDescription;
import org.apache.nifi.annotation.documentation.Tags;
import org.apache.nifi.components.ConfigVerificationResult;
import org.apache.nifi.controller.ControllerService;
import org.apache.nifi.logging.ComponentLog;

/** Owns the Kafka clients and ledgers that a flow's processors share. Failures are {@link SessionException}s. */
@Tags({"kafka", "consume", "commit", "offset"})
@CapabilityDescription("Owns the Kafka consumers, and knows which of their events are done.")
public interface KafkaSessionService extends ControllerService {
    /** Starts a run of a consuming processor, whose log gets the bulletins. It joins only while {@code mayJoin} holds. */
    EventSource open(String processorId, Subscription subscription, ComponentLog log, BooleanSupplier mayJoin);

    /** Answers the requests in their order, and waits for the commits that they need while {@code keepWaiting} holds. */
    List<Outcome> submit(List<Request> requests, BooleanSupplier keepWaiting);

    /** Writes dead letters, and says what became of each. The events stay open until a {@link Request.Parked}. */
    List<Parking> park(List<Letter> letters);

    GroupStatus groupStatus(String group, String topic);

    List<PartitionStatus> readOffsets(String group, String topic, OptionalInt partition);

    /** Returns the new positions by partition. */
    Map<Integer, Long> resetOffsets(String group, String topic, OptionalInt partition, ResetTarget target);

    /** For reconciling a group's work with its source. */
    Auditor auditor();

    /** The steps of Verify: the connection, then each need. It joins no group and changes nothing. */
    List<ConfigVerificationResult> check(List<Needs> needs);

    /** Names a topic in provenance events. */
    String transitUri(String topic);
}
