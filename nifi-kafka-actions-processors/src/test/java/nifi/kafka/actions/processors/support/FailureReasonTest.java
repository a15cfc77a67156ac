package nifi.kafka.actions.processors.support;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FailureReasonTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "putdatabaserecord.error",
                "executesql.error.message",
                "error.message",
                "s3.errorCode",
                "s3.exception",
                "fetch.failure.reason",
                "json.validation.errors",
                "invokehttp.java.exception.class"
            })
    void anErrorOfAStockProcessorIsGivenWithItsName(String name) {
        assertEquals(name + ": it broke", FailureReason.of(Map.of(name, "it broke\n", "filename", "error")));
    }

    @Test
    void aRefusalOverHttpIsGivenWithoutItsBody() {
        assertEquals(
                "HTTP status 400 Bad Request",
                FailureReason.of(Map.of(
                        "invokehttp.status.code",
                        "400",
                        "invokehttp.status.message",
                        "Bad Request",
                        "invokehttp.response.body",
                        "secret")));
    }

    @Test
    void anEarlierSuccessAHeaderAndACountAreNoReason() {
        assertEquals(
                "The flow could not process this event",
                FailureReason.of(Map.of(
                        "invokehttp.status.code",
                        "200",
                        "kafka.header.error",
                        "theirs",
                        "kafka.error",
                        "ours",
                        "elasticsearch.put.error.count",
                        "0")));
    }
}
