package nifi.kafka.actions.kafka;

import java.nio.charset.StandardCharsets;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.zip.CRC32;

/** The topics of a subscription. */
public sealed interface Topics {
    /** Added to a topic's name to give its default dead-letter topic. */
    String DEAD_LETTER_SUFFIX = "-dlt";

    /** Begins the name of each topic that holds a group's decisions on its dead letters. */
    String REPLAY_PREFIX = "kafka-actions-replay.";

    /** Begins the name of the topic through which the nodes of one service speak. The service's id follows. */
    String NODES_PREFIX = "kafka-actions-nodes.";

    boolean includes(String topic);

    /** The checksum keeps names apart that are cut short, or differ only in characters that Kafka refuses. */
    static String replayTopic(String group, String topic) {
        CRC32 checksum = new CRC32();
        checksum.update((topic + " " + group).getBytes(StandardCharsets.UTF_8));
        String readable = (group + "." + topic).replaceAll("[^a-zA-Z0-9._-]", "-");
        return REPLAY_PREFIX + readable.substring(0, Math.min(readable.length(), 200)) + "."
                + Long.toHexString(checksum.getValue());
    }

    static String defaultDeadLetterTopic(String topic) {
        return topic + DEAD_LETTER_SUFFIX;
    }

    /** The topic whose default dead-letter topic has that name. */
    static Optional<String> sourceOf(String topic) {
        return topic.endsWith(DEAD_LETTER_SUFFIX)
                ? Optional.of(topic.substring(0, topic.length() - DEAD_LETTER_SUFFIX.length()))
                : Optional.empty();
    }

    static boolean isReplay(String topic) {
        return topic.startsWith(REPLAY_PREFIX);
    }

    /** Exactly these topics. */
    record Named(Set<String> names) implements Topics {
        @Override
        public boolean includes(String topic) {
            return names.contains(topic);
        }
    }

    /** The topics whose whole name matches, less our replay and nodes' topics and the dead-letter topics of matches, which would feed on themselves. */
    record Matching(Pattern pattern) implements Topics {
        @Override
        public boolean includes(String topic) {
            return matches(topic)
                    && !isReplay(topic)
                    && !topic.startsWith(NODES_PREFIX)
                    && sourceOf(topic).filter(this::matches).isEmpty();
        }

        private boolean matches(String topic) {
            return pattern.matcher(topic).matches();
        }
    }
}
