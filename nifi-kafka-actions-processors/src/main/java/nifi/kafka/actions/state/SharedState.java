package nifi.kafka.actions.state;

import java.util.Map;
import java.util.function.Consumer;

/** A small map that all nodes share and that outlives restarts. Both calls may block, and throw when they fail. */
public interface SharedState {
    Map<String, String> read();

    /** Changes the map atomically and returns the result. The change may be run more than once. */
    Map<String, String> update(Consumer<Map<String, String>> change);
}
