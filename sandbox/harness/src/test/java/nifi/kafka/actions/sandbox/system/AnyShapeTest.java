package nifi.kafka.actions.sandbox.system;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import nifi.kafka.actions.sandbox.flow.Flow;
import nifi.kafka.actions.sandbox.flow.Service;
import nifi.kafka.actions.sandbox.rest.LiveGroup;
import nifi.kafka.actions.sandbox.rest.LiveProcessor;
import nifi.kafka.actions.sandbox.rest.LiveQueue;
import nifi.kafka.actions.sandbox.sink.LocalDatabase;
import nifi.kafka.actions.sandbox.sink.SinkFile;
import org.junit.jupiter.api.Test;

/**
 * One piece of one event is held in each of the {@link Shapes}, and then meets each fate in turn. Starting the flows is
 * slow, so they go through all of it together. A round is three events, of which the second has the held piece.
 */
class AnyShapeTest extends RecipeTest {
    private static final int ROUND = 3;
    private static final Pattern RECORD_ID = Pattern.compile("<[\\w -]+ \\d+[a-d]>");

    private SinkFile sink;
    private List<Shapes.Shape> shapes = List.of();
    private LiveGroup live;
    private LiveProcessor gate;
    private LiveProcessor fate;
    private LiveQueue held;
    private int first = -ROUND;

    @Test
    void thePositionWaitsForAHeldPieceThatIsThenReleasedRetriedParkedOrLostInACrash() {
        try (LocalDatabase database = new LocalDatabase()) {
            start(database);

            holdAPiece();
            gate.start();
            awaitEnd();
            assertEquals(sorted(recordIds(offset -> true)), sorted(stored()));

            holdAPiece();
            retryTheHeldPieces();
            List<String> beforeParking = stored();

            holdAPiece();
            parkTheHeldPieces();
            int parked = first + 1;

            holdAPiece();
            crash();

            List<String> lost = new ArrayList<>(recordIds(offset -> offset != parked));
            lost.removeAll(stored());
            assertEquals(List.of(), lost);
            assertEquals(
                    sorted(beforeParking),
                    sorted(stored().stream().filter(beforeParking::contains).toList()),
                    "What was committed does not come again");
            assertEquals(0, live.queued());
        }
    }

    private void start(LocalDatabase database) {
        web.answer(post -> post.body().contains("HELD") ? WebService.UNAVAILABLE : WebService.OK);
        sink = sinkFile();
        Flow flow = new Flow("Shapes");
        // The short timeout only spares the test a wait for its partitions after the crash.
        Service session = session(flow).set("session.timeout.ms", "6000").set("heartbeat.interval.ms", "2000");
        Shapes wiring = new Shapes(flow, session, probe, sink);
        wiring.addClonesAndSplits();
        wiring.addMerges();
        wiring.addRequests(web.url());
        wiring.addDatabases(database, scratch.resolve("archive"));
        shapes = wiring.all();
        live = upload(flow).start();
        gate = live.processor("Gate");
        fate = live.processor("Fate");
        held = live.queueInto("Gate");
    }

    private void holdAPiece() {
        gate.stop();
        first += ROUND;
        for (Shapes.Shape shape : shapes) {
            probe.produce(shape.topic(), values(ROUND, index -> shape.event(first + index, index == 1)));
        }
        assertThePositionsWait();
    }

    /** Waits until the held pieces are all that is left in the flow. */
    private void assertThePositionsWait() {
        held.awaitSize(shapes.size());
        await().during(Duration.ofMillis(500)).until(live::queued, queued -> queued == shapes.size());
        await().untilAsserted(() -> shapes.forEach(shape -> {
            long position = position(shape);
            assertTrue(
                    position == first + 1 || (position == first && shape.mixesEvents()),
                    shape.name() + " is at " + position + ", and the held event is " + (first + 1));
        }));
    }

    private void retryTheHeldPieces() {
        fate.stop();
        gate.start();
        held.awaitSize(0);
        gate.stop();
        setFate("retry");
        assertThePositionsWait();
        setFate("release");
        gate.start();
        awaitEnd();
    }

    private void parkTheHeldPieces() {
        setFate("park");
        gate.start();
        awaitEnd();
        for (Shapes.Shape shape : shapes) {
            assertEquals(List.of(shape.event(first + 1, true)), probe.readValues(shape.topic() + "-dlt"));
        }
        setFate("release");
    }

    private void crash() {
        nifi.awaitSaved(live);
        nifi.kill();
        nifi.deleteRepositories();
        nifi.start();
        assertThePositionsWait();
        gate.start();
        awaitEnd();
    }

    private void setFate(String chosen) {
        fate.stop();
        for (String route : List.of("retry", "park")) {
            fate.set(Map.of(route, route.equals(chosen) ? "${fileSize:notNull()}" : "${fileSize:isNull()}"));
        }
        fate.start();
    }

    private void awaitEnd() {
        await().untilAsserted(
                        () -> shapes.forEach(shape -> assertEquals(first + ROUND, position(shape), shape.name())));
        await().until(live::queued, queued -> queued == 0);
    }

    private long position(Shapes.Shape shape) {
        return probe.committedOffset(shape.topic(), shape.topic(), 0);
    }

    /** The records that belong in the sink, of the events so far that are chosen by their offset. */
    private List<String> recordIds(Predicate<Integer> chosen) {
        return shapes.stream()
                .flatMap(shape -> IntStream.range(0, first + ROUND)
                        .boxed()
                        .filter(chosen)
                        .flatMap(offset -> shape.stored().chars().mapToObj(letter -> shape.recordId(offset, letter))))
                .toList();
    }

    private List<String> stored() {
        return RECORD_ID
                .matcher(String.join("\n", sink.lines()))
                .results()
                .map(MatchResult::group)
                .toList();
    }
}
