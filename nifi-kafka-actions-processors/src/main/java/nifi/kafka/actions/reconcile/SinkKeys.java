package nifi.kafka.actions.reconcile;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Iterator;
import java.util.Map;
import nifi.kafka.actions.api.Event;
import nifi.kafka.actions.api.SessionException;
import nifi.kafka.actions.ledger.KeySet;

/** The Kafka keys in a sink. A key that a tombstone deletes is not expected there. */
final class SinkKeys implements SinkEvidence {
    private final AuditClient client;
    private final KeySet stored = new KeySet();

    /** By partition: the offset of each key's last tombstone. Read only once a key is found absent. */
    private final Map<Integer, Map<ByteBuffer, Long>> tombstones = new HashMap<>();

    SinkKeys(AuditClient client, Iterator<String> values, boolean hex) {
        this.client = client;
        values.forEachRemaining(value -> stored.add(hex ? parseHex(value) : value.getBytes(StandardCharsets.UTF_8)));
    }

    @Override
    public Word about(PartitionSnapshot snapshot, Event event) {
        byte[] key = event.key();
        if (key == null) {
            return Word.NAMELESS;
        }
        if (stored.contains(key)) {
            return Word.KEY_STORED;
        }
        long deletedAt = tombstones
                .computeIfAbsent(
                        snapshot.partition().partition(), partition -> tombstonesFrom(snapshot, event.offset()))
                .getOrDefault(ByteBuffer.wrap(key), -1L);
        return deletedAt >= event.offset() ? Word.NONE : Word.ABSENT;
    }

    private Map<ByteBuffer, Long> tombstonesFrom(PartitionSnapshot snapshot, long offset) {
        Map<ByteBuffer, Long> found = new HashMap<>();
        client.readAll(snapshot.partition(), offset, snapshot.end(), event -> {
            byte[] key = event.key();
            if (key != null && event.value() == null && !stored.contains(key)) {
                found.put(ByteBuffer.wrap(key), event.offset());
            }
        });
        return found;
    }

    private static byte[] parseHex(String value) {
        try {
            return HexFormat.of().parseHex(value.strip());
        } catch (IllegalArgumentException notHex) {
            throw new SessionException("Sink Field holds a value that is not hexadecimal. If it holds the key as text,"
                    + " set Sink Field Content to Key.");
        }
    }
}
