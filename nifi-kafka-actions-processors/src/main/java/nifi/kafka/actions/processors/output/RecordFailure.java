package nifi.kafka.actions.processors.output;

import java.io.InterruptedIOException;
import java.lang.ref.Reference;
import java.net.SocketException;
import java.net.UnknownHostException;
import java.net.http.HttpTimeoutException;
import java.nio.channels.UnresolvedAddressException;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeoutException;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.net.ssl.SSLException;
import org.apache.nifi.processor.exception.ProcessException;

/** What a Record Reader or Writer threw. The cause may quote a payload, so messages use {@link #kind} alone. */
final class RecordFailure extends Exception {
    private static final int MAX_CAUSES = 12;

    /** These come from the network or the installation, whatever the event holds. */
    private static final List<Class<? extends Throwable>> OUTAGES = List.of(
            SocketException.class,
            InterruptedIOException.class,
            InterruptedException.class,
            UnknownHostException.class,
            UnresolvedAddressException.class,
            HttpTimeoutException.class,
            TimeoutException.class,
            SSLException.class,
            LinkageError.class);

    /** NiFi's framework has this class, and extensions cannot link to it. */
    private static final String SERVICE_DISABLED = "ControllerServiceDisabledException";

    private RecordFailure(Throwable thrown) {
        super(null, thrown, false, false);
    }

    /** Catches errors too: a few bytes can ask a parser for gigabytes, or nest deeper than the stack. */
    static <T> T catching(Callable<T> work) throws RecordFailure {
        try {
            return work.call();
        } catch (Throwable thrown) {
            throw new RecordFailure(thrown);
        }
    }

    /** Names the failure and its causes, without their messages. */
    String kind() {
        return causes().map(cause -> cause.getClass().getSimpleName()).collect(Collectors.joining(", "));
    }

    /** Throws if the failure says nothing about the event. As a parse failure, an outage would park every event. */
    void requireNoOutage(String component, String topic) {
        if (causes().anyMatch(RecordFailure::isOutage)) {
            throw new ProcessException("The " + component + " cannot reach a service that it needs, such as its schema"
                    + " registry (" + kind() + "). The events of topic " + topic + " stay open and come again.");
        }
        if (causes().anyMatch(OutOfMemoryError.class::isInstance)) {
            requireFreeHeap();
        }
    }

    /** Throws if something other than the event has filled the heap. The fence keeps the compiler from dropping it. */
    @SuppressWarnings("ReachabilityFenceUsage")
    private static void requireFreeHeap() {
        Reference.reachabilityFence(new byte[(int) Math.min(Runtime.getRuntime().maxMemory() / 16, 64 << 20)]);
    }

    private static boolean isOutage(Throwable cause) {
        return OUTAGES.stream().anyMatch(type -> type.isInstance(cause))
                || cause.getClass().getSimpleName().equals(SERVICE_DISABLED);
    }

    private Stream<Throwable> causes() {
        return Stream.iterate(getCause(), Objects::nonNull, Throwable::getCause).limit(MAX_CAUSES);
    }
}
