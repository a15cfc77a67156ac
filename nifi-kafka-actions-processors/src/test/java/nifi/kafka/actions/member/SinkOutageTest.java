package nifi.kafka.actions.member;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import nifi.kafka.actions.api.Subscription;
import nifi.kafka.actions.outage.RetryPolicy;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A sink that is down, on a simulated clock and default settings. */
class SinkOutageTest {
    private static final String BEGUN = "is paused for an outage";
    private static final String OVER = "is over after";
    private static final Duration TICK = Duration.ofMillis(200);

    private final RetryingFlow flow = new RetryingFlow();

    @ParameterizedTest(name = "batched {0}, ordering {1}, {2} partitions, {3} events wait, {4}% go around")
    @CsvSource({
        "false, NONE, 1, 0, 0",
        "false, NONE, 1, 0, 30",
        "false, NONE, 8, 0, 30",
        "false, NONE, 3, 40000, 0",
        "false, NONE, 3, 40000, 30",
        "true, NONE, 1, 0, 0",
        "true, NONE, 3, 0, 30",
        "true, NONE, 1, 300, 30",
        "true, NONE, 3, 40000, 30",
        "false, KEY, 1, 0, 30",
        "false, KEY, 2, 5000, 30",
        "false, PARTITION, 3, 0, 0",
        "false, PARTITION, 5, 500, 30",
        "true, PARTITION, 3, 40000, 0"
    })
    void nothingIsParkedInAWeekendsOutageAndTheFlowThenDrains(
            boolean batched, Subscription.Ordering ordering, int partitions, int waiting, int percentAround) {
        flow.settings.batched = batched;
        flow.settings.ordering = ordering;
        flow.goesAround = event -> new SplittableRandom(event).nextInt(100) < percentAround;
        flow.start(partitions).produce(100);
        flow.drain(Duration.ofMinutes(1));

        flow.sinkIsDown = true;
        flow.produce(waiting);
        flow.run(Duration.ofSeconds(10), TICK, () -> flow.produce(1));
        assertEquals(1, flow.bulletins(BEGUN));
        flow.calls.clear();
        flow.run(Duration.ofMinutes(2), TICK, () -> flow.produce(1));
        assertTrue(flow.calls.size() > 100 && flow.calls.size() < 4 * 120, flow.calls.size() + " calls");
        flow.run(Duration.ofHours(64), Duration.ofMinutes(10), () -> flow.produce(1));
        assertEquals(0, flow.bulletins(OVER));

        flow.sinkIsDown = false;
        flow.drain(Duration.ofMinutes(10));
        assertEquals(Set.of(), flow.parked);
        assertEquals(1, flow.bulletins(OVER));
        assertTrue(IntStream.range(0, flow.produced)
                .allMatch(event -> flow.stored.contains(event) || flow.goesAround.test(event)));
    }

    @Test
    void eventsThatOvertakeASinkWhichTimesOutDoNotHideTheOutage() {
        flow.goesAround = event -> event % 100 >= 70;
        flow.timeoutMillis = 5_000;
        flow.sinkIsDown = true;
        flow.start(1).run(Duration.ofSeconds(25), TICK, () -> flow.produce(1));
        assertEquals(1, flow.bulletins(BEGUN));

        flow.run(Duration.ofMinutes(20), TICK, () -> flow.produce(1));
        assertEquals(0, flow.bulletins(OVER));
        assertEquals(Set.of(), flow.parked);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 5})
    void wholeKeysThatGoAroundTheSinkDoNotEndTheOutage(int partitions) {
        flow.settings.ordering = Subscription.Ordering.KEY;
        flow.goesAround = event -> event % 50 * 37 % 50 < 15;
        flow.sinkIsDown = true;
        flow.start(partitions).run(Duration.ofMinutes(20), TICK, () -> flow.produce(1));
        assertTrue(flow.bulletins(BEGUN) > 0);
        assertEquals(0, flow.bulletins(OVER));

        flow.sinkIsDown = false;
        flow.drain(Duration.ofMinutes(10));
        assertEquals(Set.of(), flow.parked);
    }

    @Test
    void aSinkThatComesAndGoesHasNothingParked() {
        flow.settings.maxInFlight = 200;
        flow.start(2).produce(100_000);
        for (int round = 0; round < 10; round++) {
            flow.sinkIsDown = true;
            flow.run(30);
            flow.sinkIsDown = false;
            while (flow.bulletins(OVER) == round && flow.time.now < 600_000) {
                flow.run(Duration.ofMillis(100), Duration.ofMillis(100), () -> {});
            }
        }

        assertEquals(10, flow.bulletins(OVER));
        assertEquals(Set.of(), flow.parked);
    }

    @Test
    void restartsInAnOutageDoNotUseUpTheAttempts() {
        flow.sinkIsDown = true;
        flow.start(1).produce(20);
        for (int restart = 0; restart < 6; restart++) {
            flow.run(20);
            flow.crash();
        }
        flow.sinkIsDown = false;
        flow.drain(Duration.ofMinutes(1));

        assertEquals(Set.of(), flow.parked);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void withOneOrderedPartitionTheThirdFailingEventShowsTheOutage(boolean batched) {
        flow.settings.batched = batched;
        flow.settings.ordering = Subscription.Ordering.PARTITION;
        flow.sinkIsDown = true;
        flow.start(1).produce(100);
        flow.run(600);

        assertEquals(Set.of(0, 1), flow.parked);
        assertTrue(flow.bulletins(BEGUN) > 0);
    }

    @Test
    void orderedBatchesThatFailQuicklyShowTheOutageToo() {
        flow.settings.ordering = Subscription.Ordering.PARTITION;
        flow.settings.batched = true;
        flow.sinkIsDown = true;
        flow.start(3).produce(9_000);
        flow.run(Duration.ofSeconds(90), Duration.ofMillis(10), () -> {});

        assertEquals(1, flow.bulletins(BEGUN));
        assertEquals(Set.of(), flow.parked);
    }

    @Test
    void aLongRunThatGoesAroundTheSinkOnlyInterruptsThePauseOfAFullFlow() {
        flow.settings.maxInFlight = 50;
        flow.goesAround = event -> event >= 100 && event < 220;
        flow.sinkIsDown = true;
        flow.start(1).produce(1_000);
        flow.run(240);

        assertEquals(List.of(2L, 1L), List.of(flow.bulletins(BEGUN), flow.bulletins(OVER)));
        assertEquals(Set.of(), flow.parked);
    }

    @Test
    void runsThatAreAllRolledBackPauseToo() {
        flow.settings.strategy = Subscription.CommitStrategy.AFTER_EACH_READ;
        flow.stateless = true;
        flow.sinkIsDown = true;
        flow.start(2).produce(5_000);
        flow.run(10);
        assertEquals(1, flow.bulletins(BEGUN));
        flow.calls.clear();
        flow.run(120);
        assertTrue(flow.calls.size() < 4 * 120, flow.calls.size() + " calls");

        flow.sinkIsDown = false;
        flow.drain(Duration.ofMinutes(2));
    }

    @Test
    void withoutThePauseEventsAreParkedAndTheirFlowFilesStayWithinTheLimit() {
        flow.policy = new RetryPolicy(2, Duration.ofSeconds(1), Duration.ofMinutes(1), false);
        flow.settings.batched = true;
        flow.settings.maxInFlight = 100;
        flow.sinkIsDown = true;
        flow.start(1).produce(2_000);
        flow.drain(Duration.ofMinutes(5));

        assertEquals(2_000, flow.parked.size());
        assertEquals(100, flow.mostInFlow);
        assertEquals(0, flow.bulletins(BEGUN));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void eventsThatComeOpenAmongDoneOnesAreNotParkedIfTheSinkIsDownThen(boolean byCrash) {
        flow.isPoison = event -> event % 10 == 0;
        flow.start(1).produce(200);
        flow.run(1);
        flow.isPoison = event -> false;
        flow.sinkIsDown = true;
        if (byCrash) {
            flow.crash();
        } else {
            flow.losePartitions();
        }
        flow.run(120);
        flow.sinkIsDown = false;
        flow.drain(Duration.ofMinutes(1));

        assertEquals(Set.of(), flow.parked);
    }

    @Test
    void anEventOfASlowTopicThatFailedBeforeTheOutageWasSeenIsForgivenToo() {
        flow.sinkIsDown = true;
        flow.start(1);
        for (int event = 0; event < 4; event++) {
            flow.produce(1);
            flow.run(10);
        }
        assertEquals(1, flow.bulletins(BEGUN));
        assertEquals(Set.of(0), flow.parked);

        flow.crash();
        flow.run(120);
        flow.sinkIsDown = false;
        flow.drain(Duration.ofMinutes(1));
        assertEquals(Set.of(0), flow.parked);
    }
}
