package nifi.kafka.actions.member;

import java.time.Duration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import nifi.kafka.actions.api.DeliveryBatch;
import org.jspecify.annotations.Nullable;

/** Batches on their way from the loop to a processor's threads. */
final class Outbox {
    private record Packed(DeliveryBatch batch, Runnable unpack) {}

    private final BlockingQueue<Packed> batches = new LinkedBlockingQueue<>();
    private final AtomicInteger takers = new AtomicInteger();
    private final Mailbox mailbox;

    Outbox(Mailbox mailbox) {
        this.mailbox = mailbox;
    }

    /** From any thread. */
    @Nullable
    DeliveryBatch take(Duration wait) throws InterruptedException {
        Packed packed = batches.poll();
        if (packed != null) {
            mailbox.wake();
            return packed.batch();
        }
        takerCame();
        try {
            packed = batches.poll(wait.toNanos(), TimeUnit.NANOSECONDS);
            return packed == null ? null : packed.batch();
        } finally {
            takerLeft();
        }
    }

    void takerCame() {
        takers.incrementAndGet();
        mailbox.wake();
    }

    void takerLeft() {
        takers.decrementAndGet();
    }

    boolean isAwaited() {
        return takers.get() > batches.size();
    }

    int size() {
        return batches.size();
    }

    void put(DeliveryBatch batch, Runnable unpack) {
        batches.add(new Packed(batch, unpack));
    }

    /** Unpacks what nobody has taken yet. */
    void recall() {
        for (Packed packed = batches.poll(); packed != null; packed = batches.poll()) {
            packed.unpack().run();
        }
    }
}
