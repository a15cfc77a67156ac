package nifi.kafka.actions.member;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import nifi.kafka.actions.api.Subscription;
import nifi.kafka.actions.outage.RetryPolicy;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Events that the sink refuses, on a simulated clock and default settings. */
class PoisonTest {
    private final RetryingFlow flow = new RetryingFlow();

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void oneOrTwoOnAnIdleTopicAreParkedAfterMaxAttempts(int count) {
        flow.isPoison = event -> true;
        flow.start(1).produce(count);
        flow.drain(Duration.ofSeconds(25));

        assertEquals(count, flow.parked.size());
        assertEquals(5 * count, flow.calls.size());
        assertEquals(List.of(), flow.node.bulletins);
    }

    @ParameterizedTest(name = "batched {0}, {1} partitions, {2} in flight, {3} good ones, after {4} sec")
    @CsvSource({
        "false, 1, 20000, 10, 0",
        "false, 4, 20000, 10, 0",
        "false, 4, 20000, 10, 60",
        "false, 1, 20000, 500, 60",
        "false, 2, 100, 500, 0",
        "true, 1, 20000, 10, 0",
        "true, 3, 20000, 10, 60",
        "true, 1, 20000, 500, 60",
        "true, 2, 100, 500, 0"
    })
    void aThousandInARowAreAllParkedAndTheGoodOnesAfterThemGetThrough(
            boolean batched, int partitions, int maxInFlight, int good, int pause) {
        flow.settings.batched = batched;
        flow.settings.maxInFlight = maxInFlight;
        flow.isPoison = event -> event < 1_000;
        flow.start(partitions).produce(1_000);
        flow.run(pause);
        flow.produce(good);
        flow.drain(Duration.ofMinutes(15));

        assertEquals(1_000, flow.parked.size());
        assertEquals(good, flow.stored.size());
    }

    @Test
    void aRunThatBlocksSomeKeysIsParkedOnceTheOthersGetThrough() {
        flow.settings.ordering = Subscription.Ordering.KEY;
        flow.isPoison = event -> event < 15;
        flow.start(1).produce(15);
        flow.run(30);
        flow.produce(1_000);
        flow.drain(Duration.ofMinutes(15));

        assertEquals(IntStream.range(0, 15).boxed().toList(), List.copyOf(flow.parked));
    }

    @ParameterizedTest
    @CsvSource({
        "false, NONE, 1, 3",
        "false, NONE, 4, 21",
        "false, KEY, 1, 7",
        "false, PARTITION, 3, 100",
        "true, NONE, 1, 20",
        "true, NONE, 1, 700",
        "true, PARTITION, 3, 100"
    })
    void scatteredOnesAreParkedAndNoOthers(boolean batched, Subscription.Ordering ordering, int partitions, int every) {
        flow.settings.batched = batched;
        flow.settings.ordering = ordering;
        flow.isPoison = event -> event % every == every - 1;
        flow.start(partitions).produce(3_000);
        flow.drain(Duration.ofMinutes(15));

        assertEquals(IntStream.range(0, 3_000).filter(flow.isPoison).boxed().toList(), List.copyOf(flow.parked));
        assertTrue(batched || flow.node.bulletins.isEmpty(), flow.node.bulletins::toString);
    }

    @ParameterizedTest
    @CsvSource({"1000, 0, 30", "1000, 617, 30", "10000, 0, 40", "10000, 9999, 40"})
    void oneInABatchIsFoundByHalving(int events, int bad, int mostCalls) {
        flow.settings.batched = true;
        flow.settings.maxEvents = events;
        flow.isPoison = event -> event == bad;
        flow.start(1).produce(events);
        flow.drain(Duration.ofMinutes(1));

        assertEquals(Set.of(bad), flow.parked);
        assertEquals(events - 1, flow.stored.size());
        assertTrue(flow.calls.size() <= mostCalls, flow.calls.size() + " calls");
        assertEquals(List.of(), flow.node.bulletins);
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 6, 10, 14})
    void twoOnOrderedPartitionsAreNoOutageThoughOneBeginsABatch(int secondsApart) {
        flow.settings.ordering = Subscription.Ordering.PARTITION;
        flow.settings.batched = true;
        flow.isPoison = event -> event < 2;
        flow.start(2).produce(1);
        flow.run(secondsApart);
        flow.produceInto(1, 1_000);
        flow.drain(Duration.ofMinutes(2));

        assertEquals(Set.of(0, 1), flow.parked);
    }

    @Test
    void underAfterLoopSeveralInARowAreParkedToo() {
        flow.settings.strategy = Subscription.CommitStrategy.AFTER_LOOP;
        flow.isPoison = event -> event >= 10 && event < 15;
        flow.start(1).produce(50);
        flow.drain(Duration.ofMinutes(5));

        assertEquals(Set.of(10, 11, 12, 13, 14), flow.parked);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void oneThatRollsEveryRunBackDoesNotHoldItsNeighbours(boolean batched) {
        flow.settings.strategy = Subscription.CommitStrategy.AFTER_EACH_READ;
        flow.settings.batched = batched;
        flow.stateless = true;
        flow.isPoison = event -> event == 0;
        flow.start(1).produce(1_000);
        flow.run(20);
        assertEquals(999, flow.stored.size());

        flow.stored.clear();
        flow.isPoison = event -> false;
        flow.crash();
        flow.drain(Duration.ofMinutes(1));
        assertEquals(Set.of(0), flow.stored, "The neighbours were committed");
        assertEquals(List.of(), flow.node.bulletins);
    }

    @Test
    void oneIsParkedThoughNiFiIsKilledAfterEachAttempt() {
        flow.isPoison = event -> event == 1;
        flow.start(1).produce(3);
        for (int crashes = 0; crashes < 10 && flow.parked.isEmpty(); crashes++) {
            for (int before = flow.calls.size(); flow.calls.size() == before; ) {
                flow.run(Duration.ofMillis(100), Duration.ofMillis(100), () -> {});
            }
            flow.run(Duration.ofMillis(500), Duration.ofMillis(100), () -> {});
            flow.crash();
        }

        assertEquals(Set.of(1), flow.parked);
        assertEquals(2 + 5, flow.calls.size());
    }

    @Test
    void thoseThatNoNewerEventCanTellFromAnOutageAreParkedOnceThePauseIsTurnedOff() {
        flow.isPoison = event -> true;
        flow.start(1).produce(10);
        flow.run(300);
        assertEquals(Set.of(), flow.parked);

        flow.policy = new RetryPolicy(5, Duration.ofSeconds(1), Duration.ofMinutes(1), false);
        flow.drain(Duration.ofSeconds(30));
        assertEquals(10, flow.parked.size());
    }

    @Test
    void burstsThatEachLookLikeAnOutageAreParkedWhileTheyGoOn() {
        flow.isPoison = event -> event % 15 < 5;
        flow.start(1);
        for (int burst = 0; burst < 30; burst++) {
            flow.produce(5);
            flow.run(5);
            flow.produce(10);
            flow.run(5);
        }

        assertTrue(flow.bulletins("is paused for an outage") > 0);
        assertTrue(
                flow.parked.size() >= 100 && flow.parked.stream().allMatch(flow.isPoison::test), flow.parked::toString);
    }

    @Test
    void theOutageThatTheyCauseEndsOnceTheyAreParkedByHand() {
        flow.isPoison = event -> true;
        flow.start(1).produce(3);
        flow.run(120);
        assertEquals(0, flow.bulletins("is over after"));

        flow.parkByHand();
        flow.run(65);
        assertEquals(0, flow.lag());
        assertEquals(1, flow.bulletins("is over after"));
    }
}
