package nifi.kafka.actions.sandbox.chaos;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;

/** Every choice that the seed decides. */
final class Dice {
    private final Random random;

    Dice(long seed) {
        random = new Random(seed);
    }

    <T> T pick(List<T> choices) {
        return choices.get(below(choices.size()));
    }

    int below(int limit) {
        return random.nextInt(limit);
    }

    <T> List<T> shuffled(List<T> items) {
        List<T> shuffled = new ArrayList<>(items);
        Collections.shuffle(shuffled, random);
        return shuffled;
    }

    void pause(int leastMillis, int mostMillis) {
        try {
            Thread.sleep(random.nextInt(leastMillis, mostMillis));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(e);
        }
    }
}
