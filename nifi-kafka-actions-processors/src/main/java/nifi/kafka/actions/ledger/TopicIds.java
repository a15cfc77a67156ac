package nifi.kafka.actions.ledger;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.UUID;

/** Stand-ins for the topic id, where the brokers give none. */
public final class TopicIds {
    /** What Kafka's client reports for every topic of such brokers. Format version 1 stored it as it was. */
    public static final String NONE = "AAAAAAAAAAAAAAAAAAAAAA";

    private static final String PREFIX = "n";

    private TopicIds() {}

    /** An id that differs by cluster and name. It is one character longer than Kafka's, and so never equals one. */
    public static String derive(String clusterId, String topic) {
        UUID digest = UUID.nameUUIDFromBytes((clusterId + "/" + topic).getBytes(StandardCharsets.UTF_8));
        ByteBuffer bytes = ByteBuffer.allocate(2 * Long.BYTES)
                .putLong(digest.getMostSignificantBits())
                .putLong(digest.getLeastSignificantBits());
        return PREFIX + Base64.getUrlEncoder().withoutPadding().encodeToString(bytes.array());
    }

    /** A derived id stays the same when its topic is recreated. */
    public static boolean isDerived(String id) {
        return id.length() == NONE.length() + 1 && id.startsWith(PREFIX);
    }
}
