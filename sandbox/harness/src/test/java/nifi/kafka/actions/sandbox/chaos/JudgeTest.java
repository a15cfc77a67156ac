package nifi.kafka.actions.sandbox.chaos;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

/** Events 0 and 1 are poison. Events 0, 20 and 40 have two pieces. Events 1 to 39 are the start of one partition. */
class JudgeTest {
    private static final int SENT = 41;
    private static final TopicPartition PARTITION = Events.partition(1);

    private final Judge judge = new Judge();

    @Test
    void aRunInWhichAllArrivesIsClean() {
        finishAllBut();

        assertEquals(new Judge.Verdict(SENT, 39, 2, 0, 0, List.of(), List.of(), List.of()), verdict());
        assertTrue(verdict().isClean());
        assertEquals(SENT, judge.settled());
    }

    @Test
    void anEventThatIsNeitherStoredNorParkedIsLost() {
        finishAllBut(1, 3, 5);

        assertLost(1, 3, 5);
        assertEquals(1, judge.settled());
    }

    @Test
    void anEventThatOneSinkLacksIsLostHoweverOftenTheOtherHasIt() {
        finishAllBut(3, 4);
        judge.stored(Sink.WHOLE, values(3, 3));
        judge.stored(Sink.MERGED, values(4, 4));

        assertLost(3, 4);
    }

    @Test
    void anEventThatLacksOnePieceIsLostHoweverOftenTheOtherArrives() {
        finishAllBut(20, 40);
        judge.stored(Sink.WHOLE, values(20, 40));
        judge.stored(Sink.MERGED, piece(20, 0) + piece(20, 0) + piece(40, 1));

        assertLost(20, 40);

        judge.stored(Sink.MERGED, piece(40, 0) + piece(20, 1));
        assertTrue(verdict().isClean());
    }

    @Test
    void anEventThatAMergeLeavesOutIsLost() {
        finishAllBut(3, 4, 5);
        judge.stored(Sink.WHOLE, values(3, 4, 5));
        judge.stored(Sink.MERGED, piece(5, 0) + piece(3, 0));

        assertLost(4);
    }

    @Test
    void aLetterThatHoldsOnlyAPieceParksNothing() {
        finishAllBut(0);
        judge.parked(piece(0, 0));

        assertLost(0);
    }

    @Test
    void aTornLineIsNotStoredAndSpoilsNoOther() {
        finishAllBut(2, 3, 4);
        store("{\"id\":2,\"piece\":0" + values(3) + "\n{\"id\":4");

        assertLost(2, 4);
    }

    @Test
    void aCommitBeforeTheLastSinkPieceOrLetterIsEarlyEvenIfThatArrivesLater() {
        finishAllBut(1, 3, 20, 21);
        judge.stored(Sink.WHOLE, values(3, 20));
        judge.stored(Sink.MERGED, piece(20, 0));

        assertFalse(judge.allows(Map.of(PARTITION, 20L)));
        judge.committed(Map.of(PARTITION, 20L));
        judge.parked(values(1));
        store(values(3, 20, 21));

        assertEquals(List.of(1, 3, 20), verdict().early());
        assertEquals(List.of(), verdict().lost());
        assertFalse(verdict().isClean());
    }

    @Test
    void aCommitUpToTheFirstOpenEventIsInTime() {
        finishAllBut(21);
        Map<TopicPartition, Long> offsets = Map.of(PARTITION, 20L, Events.partition(0), 1L);

        assertTrue(judge.allows(offsets));
        judge.committed(offsets);

        assertEquals(List.of(), verdict().early());
        assertEquals(21, judge.firstUncommitted());
    }

    @Test
    void storedPoisonAParkedGoodEventAndAnUnknownIdAreMisplaced() {
        finishAllBut();
        judge.stored(Sink.MERGED, piece(0, 1) + values(77));
        judge.parked(values(2));

        assertEquals(List.of(0, 2, 77), verdict().misplaced());
        assertFalse(verdict().isClean());
    }

    @Test
    void aReplayedLetterIsLostUntilEverySinkHasIt() {
        finishAllBut();
        judge.replayBegins();
        judge.replayHasChosen();
        judge.stored(Sink.WHOLE, values(0));

        assertLost(0, 1);

        judge.stored(Sink.WHOLE, values(1));
        judge.stored(Sink.MERGED, values(0, 1));
        assertEquals(new Judge.Verdict(SENT, SENT, 2, 2, 0, List.of(), List.of(), List.of()), verdict());
        assertEquals(38, judge.processedFrom(Events.BATCHED, SENT));
        assertEquals(1, judge.parkedFrom(Events.BATCHED, SENT));
    }

    @Test
    void aLetterThatIsParkedWhileAReplayChoosesIsReplayedWhollyOrNotAtAll() {
        judge.replayBegins();
        finishAllBut();
        judge.replayHasChosen();
        assertTrue(verdict().isClean());

        judge.stored(Sink.WHOLE, values(1));

        assertLost(1);
    }

    @Test
    void aReplayDoesNotExcusePoisonThatIsParkedAfterIt() {
        judge.replayBegins();
        judge.replayHasChosen();
        finishAllBut();
        store(values(1));

        assertEquals(List.of(1), verdict().misplaced());
    }

    @Test
    void aRepeatCountsOnceWhateverNumberOfSinksAndPiecesItReaches() {
        finishAllBut();

        store(values(20));
        assertEquals(1, judge.duplicates());

        judge.stored(Sink.MERGED, piece(20, 1));
        judge.parked(values(0));
        assertEquals(3, judge.duplicates());
    }

    @Test
    void theTimeToRecoverIsTheLongestWaitOfAnEventSentMeanwhile() {
        Timeline timeline = new Timeline();
        int[] settled = {0, 10, 10, 10, 20, 50, 60};
        for (int second = 0; second < settled.length; second++) {
            timeline.add(Duration.ofSeconds(second), 10 * second, settled[second]);
        }

        assertEquals(Duration.ofSeconds(2), timeline.longestWait(Duration.ZERO, Duration.ofSeconds(6)));
        assertEquals(Duration.ofSeconds(1), timeline.longestWait(Duration.ofSeconds(4), Duration.ofSeconds(6)));
    }

    private void finishAllBut(Integer... leftOut) {
        IntStream.range(0, SENT).filter(id -> !List.of(leftOut).contains(id)).forEach(id -> {
            if (Events.isPoison(id)) {
                judge.parked(values(id));
            } else {
                store(values(id));
            }
        });
    }

    private void store(String text) {
        for (Sink sink : Sink.values()) {
            judge.stored(sink, text);
        }
    }

    private void assertLost(Integer... ids) {
        assertEquals(List.of(ids), verdict().lost());
        assertFalse(verdict().isClean());
    }

    private Judge.Verdict verdict() {
        return judge.verdict(SENT);
    }

    private static String piece(int id, int index) {
        return new Events.Piece(id, index).text();
    }

    private static String values(int... ids) {
        return String.join("\n", IntStream.of(ids).mapToObj(Events::value).toList());
    }
}
