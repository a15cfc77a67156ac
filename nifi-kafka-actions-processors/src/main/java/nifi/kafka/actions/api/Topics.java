package nifi.kafka.actions.api;

import java.util.Set;
import java.util.regex.Pattern;

/** The topics of a subscription. */
public sealed interface Topics {
    /** Added to a topic's name to give its default dead-letter topic. */
    String DEAD_LETTER_SUFFIX = "-dlt";

    boolean includes(String topic);

    /** Exactly these topics. */
    record Named(Set<String> names) implements Topics {
        @Override
        public boolean includes(String topic) {
            return names.contains(topic);
        }
    }

    /** The topics whose whole name matches, less the dead-letter topics of matches, which would feed on themselves. */
    record Matching(Pattern pattern) implements Topics {
        @Override
        public boolean includes(String topic) {
            return matches(topic)
                    && !(topic.endsWith(DEAD_LETTER_SUFFIX)
                            && matches(topic.substring(0, topic.length() - DEAD_LETTER_SUFFIX.length())));
        }

        private boolean matches(String topic) {
            return pattern.matcher(topic).matches();
        }
    }
}
