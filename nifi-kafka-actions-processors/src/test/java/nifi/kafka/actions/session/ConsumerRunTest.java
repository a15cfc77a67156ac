package nifi.kafka.actions.session;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Phaser;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

/** The runs of a whole NiFi share one limit, so no other test may run beside this. */
@Isolated
class ConsumerRunTest {
    private static final int RUNS = 12;

    @Test
    void runsThatStartTogetherLeaveMostOfNiFisThreadsToOthers() {
        Phaser allAsked = new Phaser(RUNS);
        List<Future<Integer>> tries;
        try (ExecutorService threads = Executors.newCachedThreadPool()) {
            tries = IntStream.range(0, RUNS)
                    .mapToObj(run -> threads.submit(() -> triesInFirstTrigger(allAsked)))
                    .toList();
        }

        assertEquals(4, tries.stream().filter(count -> count.resultNow() > 1).count());
    }

    private static int triesInFirstTrigger(Phaser allAsked) {
        AtomicInteger tries = new AtomicInteger();
        BooleanSupplier never = () -> {
            if (tries.incrementAndGet() == 1) {
                allAsked.arriveAndAwaitAdvance();
            }
            return false;
        };
        new ConsumerRun(null, null, never, null, null).take(Duration.ofMillis(100));
        return tries.get();
    }
}
