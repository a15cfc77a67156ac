package nifi.kafka.actions.sandbox.chaos;

import java.util.Locale;
import java.util.Map;

/** Kafka's group protocols. A run has one consumer group for each, and both groups read every event. */
enum Protocol {
    CLASSIC,
    CONSUMER;

    /** Short, so that a dead member is noticed in seconds. */
    static final String SESSION_TIMEOUT_MILLIS = "5000";

    static final String HEARTBEAT_MILLIS = "500";

    /** The protocol's name, which is also that of its consumer group and of its process group. */
    String group() {
        return name().toLowerCase(Locale.ROOT);
    }

    Protocol other() {
        return this == CLASSIC ? CONSUMER : CLASSIC;
    }

    /** Under the consumer protocol the timeouts are the broker's settings. */
    Map<String, String> clientSettings() {
        return switch (this) {
            case CLASSIC ->
                Map.of("session.timeout.ms", SESSION_TIMEOUT_MILLIS, "heartbeat.interval.ms", HEARTBEAT_MILLIS);
            case CONSUMER -> Map.of("group.protocol", "consumer");
        };
    }
}
