package nifi.kafka.actions.sandbox.chaos;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class PlanTest {
    @Test
    void namedFaultsTakeThePlaceOfTheRound() {
        assertEquals(Optional.of(new Plan(Duration.ofMinutes(3), 7, Fault.round())), Plan.parse("3", "7"));
        assertEquals(
                Optional.of(new Plan(Duration.ofMinutes(3), 7, List.of(Fault.NETWORK_CUT, Fault.NODE_FROZEN))),
                Plan.parse("3", "7", "network-cut,node-frozen"));
    }

    @Test
    void noTimeAnUnknownFaultAndOneThatIsOnlyAPartOfAnotherAreRefused() {
        assertEquals(Optional.empty(), Plan.parse("0"));
        assertEquals(Optional.empty(), Plan.parse("3", "7", "network-cut,flood"));
        assertEquals(Optional.empty(), Plan.parse("3", "7", "broker-killed"));
    }
}
