package nifi.kafka.actions.kafka;

import java.util.function.Supplier;

/** Kafka loads classes by name through the thread's context class loader, which on NiFi's threads may not be ours. */
public final class NarClassLoader {
    private NarClassLoader() {}

    /** Does the work with the NAR's class loader as the context class loader. */
    public static <T> T call(Supplier<T> work) {
        Thread thread = Thread.currentThread();
        ClassLoader before = thread.getContextClassLoader();
        thread.setContextClassLoader(NarClassLoader.class.getClassLoader());
        try {
            return work.get();
        } finally {
            thread.setContextClassLoader(before);
        }
    }
}
