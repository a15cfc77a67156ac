package nifi.kafka.actions.replay;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Where a dead letter is. The topic id tells it from a letter of a recreated topic. */
public record LetterId(String topic, String topicId, int partition, long offset) {
    private static final Pattern FORM = Pattern.compile("([^:]+):(\\d{1,9}):(\\d{1,18}):([^:]+)");

    public static Optional<LetterId> parse(String text) {
        Matcher id = FORM.matcher(text);
        return id.matches()
                ? Optional.of(new LetterId(
                        id.group(1), id.group(4), Integer.parseInt(id.group(2)), Long.parseLong(id.group(3))))
                : Optional.empty();
    }

    public String encode() {
        return this + ":" + topicId;
    }

    /** As in the attribute {@code kafka.dead.letter.id}. */
    @Override
    public String toString() {
        return topic + ":" + partition + ":" + offset;
    }
}
