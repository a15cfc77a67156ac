package nifi.kafka.actions.sandbox.chaos;

import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;

/** The events of a run. Their ids count from 0, and an id decides everything else. */
final class Events {
    /** Read many events to a FlowFile. */
    static final String BATCHED = "batched";

    /** Read one event to a FlowFile. */
    static final String SINGLE = "single";

    static final List<String> TOPICS = List.of(BATCHED, SINGLE);
    static final int PARTITIONS = 4;
    static final String POISON = "poison";

    /** Stands between the pieces of an event. The flow splits there. */
    static final String SEPARATOR = "|";

    static final int MAX_PIECES = 2;

    private static final int SINGLE_EVERY = 40;

    // Both braces must be there, so the start of a line that a killed node left unfinished never reads as a piece.
    private static final Pattern WHOLE =
            Pattern.compile("\\{\"id\":(\\d+),\"piece\":(\\d)(?:,\"" + POISON + "\":true)?}");

    /** A part of an event that can be lost by itself. The index counts from 0. */
    record Piece(int id, int index) {
        String text() {
            return "{\"id\":" + id + ",\"piece\":" + index + (isPoison(id) ? ",\"" + POISON + "\":true}" : "}");
        }
    }

    private Events() {}

    static String topic(int id) {
        return id % SINGLE_EVERY == 0 ? SINGLE : BATCHED;
    }

    static TopicPartition partition(int id) {
        return new TopicPartition(topic(id), id / SINGLE_EVERY % PARTITIONS);
    }

    static List<TopicPartition> partitions() {
        return TOPICS.stream()
                .flatMap(topic -> IntStream.range(0, PARTITIONS).mapToObj(number -> new TopicPartition(topic, number)))
                .toList();
    }

    /** The periods are odd multiples of {@link #SINGLE_EVERY}, so that every partition gets its share. */
    static boolean isPoison(int id) {
        return id % 8_040 == 0 || id % 20_040 == 1;
    }

    /** Every single event has several pieces. So have as many batched ones, and a batch is split in the middle of those. */
    static List<Piece> pieces(int id) {
        return IntStream.range(0, id % (SINGLE_EVERY / 2) == 0 ? MAX_PIECES : 1)
                .mapToObj(index -> new Piece(id, index))
                .toList();
    }

    static String value(int id) {
        return pieces(id).stream().map(Piece::text).collect(Collectors.joining(SEPARATOR));
    }

    /** Returns the whole pieces in a text. */
    static Stream<Piece> piecesIn(String text) {
        return WHOLE.matcher(text)
                .results()
                .map(piece -> new Piece(Integer.parseInt(piece.group(1)), Integer.parseInt(piece.group(2))));
    }
}
