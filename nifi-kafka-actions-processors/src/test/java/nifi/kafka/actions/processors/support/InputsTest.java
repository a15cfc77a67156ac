package nifi.kafka.actions.processors.support;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.time.Instant;
import java.util.Set;
import nifi.kafka.actions.processors.BrokerTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class InputsTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "2024-03-01T08:00:00Z",
                " 2024-03-01t08:00:00.000z ",
                "2024-03-01 08:00Z",
                "2024-03-01 08:00:00 UTC",
                "2024-03-01T10:00:00+02:00",
                "2024-03-01 10:00:00 +0200",
                "2024-03-01T03:00:00-05",
                "2024/03/01 08:00 GMT",
                "2024.3.1 8:00 utc",
                "1 March 2024 09:00 Europe/Berlin",
                "01 mar 2024 08:00Z",
                "1709280000000"
            })
    void everySpellingOfATimeMeansTheSame(String typed) {
        assertEquals(Instant.parse("2024-03-01T08:00:00Z"), Inputs.timestamp("Timestamp", typed));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "2024-03-01",
                "2024-03-01T08:00:00",
                "01/03/2024 08:00Z",
                "1709280000",
                "20240301",
                "2024-02-30T08:00:00Z",
                "-1",
                "yesterday"
            })
    void anAmbiguousOrImpossibleTimeIsRefusedWithTheFormToUse(String typed) {
        BrokerTest.assertContains(
                "2026-03-01T08:00:00Z",
                assertThrows(BadInput.class, () -> Inputs.timestamp("Timestamp", typed))
                        .reason());
    }

    @Test
    void aDayWithAZoneMeansItsStart() {
        assertEquals(Instant.parse("2024-02-29T23:00:00Z"), Inputs.timestamp("From", "2024-03-01 Europe/Berlin"));
    }

    @Test
    void topicListsTakeSpacesLinesRepeatsAndATrailingComma() {
        assertEquals(Set.of("a", "B.c"), Inputs.topics("Topics", " a ,\r\nB.c,,a, "));
        assertThrows(BadInput.class, () -> Inputs.topics("Topics", " , "));
        assertThrows(BadInput.class, () -> Inputs.topics("Topics", "orders.*"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"a;b", "a b", "a; b;", "a\tb", "a,\u00a0b"})
    void topicListsTakeEverySeparator(String typed) {
        assertEquals(Set.of("a", "b"), Inputs.topics("Topics", typed));
    }

    @Test
    void aMessageQuotesOnlyOneShortLineOfWhatItRefuses() {
        String reason = assertThrows(BadInput.class, () -> Inputs.offset("Offset", "a\nb".repeat(100_000)))
                .reason();

        assertTrue(reason.length() < 200 && !reason.contains("\n"), reason);
    }
}
