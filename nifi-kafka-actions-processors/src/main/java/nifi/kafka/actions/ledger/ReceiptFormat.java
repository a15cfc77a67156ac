package nifi.kafka.actions.ledger;

import java.nio.charset.StandardCharsets;
import java.util.Optional;
import java.util.zip.CRC32;

/**
 * A receipt as an attribute value: {@code <checksum>;1;<fields>}. The checksum keeps an edited offset from committing
 * other events. The group comes last because it may hold any character.
 */
final class ReceiptFormat {
    private static final String VERSION = "1";
    private static final char SEPARATOR = ';';
    private static final int FIELDS = 17;
    private static final int RADIX = Character.MAX_RADIX;

    private ReceiptFormat() {}

    static String encode(Receipt receipt) {
        Receipt.Source source = receipt.source();
        Receipt.Attempt attempt = receipt.attempt();
        String body = VERSION
                + SEPARATOR
                + source.topic()
                + SEPARATOR
                + source.partition()
                + SEPARATOR
                + receipt.range().first()
                + SEPARATOR
                + receipt.range().last()
                + SEPARATOR
                + receipt.leaderEpoch()
                + SEPARATOR
                + receipt.events()
                + SEPARATOR
                + receipt.records()
                + SEPARATOR
                + attempt.number()
                + SEPARATOR
                + attempt.failures()
                + SEPARATOR
                + (attempt.isolated() ? "i" : "")
                + (source.doneOnRead() ? "r" : "")
                + letter(receipt.state())
                + SEPARATOR
                + Long.toString(receipt.serial(), RADIX)
                + SEPARATOR
                + source.topicId()
                + SEPARATOR
                + Long.toString(source.epoch(), RADIX)
                + SEPARATOR
                + Integer.toString(source.node(), RADIX)
                + SEPARATOR
                + source.group();
        return checksum(body) + SEPARATOR + body;
    }

    static Optional<Receipt> decode(String text) {
        String[] field = text.split(";", FIELDS);
        if (field.length != FIELDS
                || !VERSION.equals(field[1])
                || !field[0].equals(checksum(text.substring(field[0].length() + 1)))) {
            return Optional.empty();
        }
        try {
            return Optional.of(new Receipt(
                    Long.parseLong(field[12], RADIX),
                    new Receipt.Source(
                            field[16],
                            field[2],
                            Integer.parseInt(field[3]),
                            field[13],
                            Long.parseLong(field[14], RADIX),
                            Integer.parseInt(field[15], RADIX),
                            field[11].contains("r")),
                    Range.through(Long.parseLong(field[4]), Long.parseLong(field[5])),
                    Integer.parseInt(field[6]),
                    Integer.parseInt(field[7]),
                    Integer.parseInt(field[8]),
                    new Receipt.Attempt(
                            Integer.parseInt(field[9]), Integer.parseInt(field[10]), field[11].contains("i")),
                    state(field[11])));
        } catch (IllegalArgumentException damaged) {
            return Optional.empty();
        }
    }

    private static String letter(Receipt.State state) {
        return switch (state) {
            case FRESH -> "";
            case SPENT -> "s";
            case PARKED -> "p";
        };
    }

    private static Receipt.State state(String flags) {
        if (flags.contains("s")) {
            return Receipt.State.SPENT;
        }
        return flags.contains("p") ? Receipt.State.PARKED : Receipt.State.FRESH;
    }

    private static String checksum(String body) {
        CRC32 crc = new CRC32();
        crc.update(body.getBytes(StandardCharsets.UTF_8));
        return Long.toString(crc.getValue(), RADIX);
    }
}
