package nifi.kafka.actions.member;

import java.util.ArrayList;
import java.util.List;
import nifi.kafka.actions.api.Subscription;
import nifi.kafka.actions.partition.Delivery;
import nifi.kafka.actions.partition.DeliveryAttempt;
import nifi.kafka.actions.partition.Limits;
import nifi.kafka.actions.partition.OwnedPartition;

/** Packs deliveries into batches for the processor. */
final class Dispatcher {
    /** Full batches are packed ahead, so that the processor does not wait for the loop. */
    private static final int PACKED_AHEAD = 2;

    private final Subscription subscription;

    private final Outbox outbox;
    /** Where the next search for events begins, so that every partition gets its turn. */
    private int turn;

    Dispatcher(Subscription subscription, Outbox outbox) {
        this.subscription = subscription;

        this.outbox = outbox;
    }

    static boolean hasRedeliveries(List<OwnedPartition> partitions) {
        return partitions.stream().anyMatch(partition -> partition.nextRedelivery() != null);
    }

    /** Packs what is wanted now. A part-filled batch or a redelivery goes only to a processor that is waiting. */
    void fill(List<OwnedPartition> partitions) {
        while (outbox.isAwaited() || outbox.size() < PACKED_AHEAD) {
            boolean awaited = outbox.isAwaited();
            Packing packing = new Packing();
            if (!hasRedeliveries(partitions)) {
                packNew(partitions, packing, awaited);
            } else if (awaited) {
                partitions.forEach(partition -> packRedeliveries(partition, packing));
            }
            if (packing.attempts.isEmpty()) {
                return;
            }
            outbox.put(packing.attempts);
        }
    }

    private static void packRedeliveries(OwnedPartition partition, Packing packing) {
        for (Delivery next = partition.nextRedelivery();
                next != null && !packing.isFull() && (packing.attempts.isEmpty() || next.count <= packing.eventsLeft);
                next = partition.nextRedelivery()) {
            packing.add(partition, next);
        }
    }

    private void packNew(List<OwnedPartition> partitions, Packing packing, boolean awaited) {
        long freeSlots = subscription.maxInFlight();
        long keptBytes = 0;
        long available = 0;
        for (OwnedPartition partition : partitions) {
            freeSlots -= partition.deliveries.size();
            keptBytes += partition.deliveries.keptBytes();
            available += partition.hasNewEvents() ? partition.backlog.size() : 0;
        }
        boolean full = available >= subscription.maxEvents()
                && (subscription.batched() || freeSlots >= subscription.maxEvents());
        if (!(awaited || full) || keptBytes >= Limits.KEPT_BYTES) {
            return;
        }
        long share = Limits.backlogShare(partitions.size());
        for (int tried = 0; tried < partitions.size() && packing.hasRoom(freeSlots); tried++) {
            turn = (turn + 1) % partitions.size();
            OwnedPartition partition = partitions.get(turn);
            boolean more = partition.hasNewEvents();
            while (more && packing.hasRoom(freeSlots)) {
                Delivery delivery = partition.cut(packing.eventsLeft, packing.bytesLeft, share);
                if (delivery != null && delivery.isSent()) {
                    freeSlots--;
                } else if (delivery != null) {
                    packing.add(partition, delivery);
                }
                more = delivery != null && subscription.ordering() != Subscription.Ordering.PARTITION;
            }
        }
    }

    /** A batch while it is being filled. */
    private final class Packing {
        final List<DeliveryAttempt> attempts = new ArrayList<>();
        int eventsLeft = subscription.maxEvents();
        long bytesLeft = Limits.BATCH_BYTES;

        boolean isFull() {
            return eventsLeft <= 0 || bytesLeft <= 0;
        }

        boolean hasRoom(long freeSlots) {
            return attempts.size() < freeSlots && !isFull();
        }

        void add(OwnedPartition partition, Delivery delivery) {
            attempts.add(new DeliveryAttempt(partition, delivery));
            eventsLeft -= delivery.count;
            bytesLeft -= delivery.bytes();
        }
    }
}
