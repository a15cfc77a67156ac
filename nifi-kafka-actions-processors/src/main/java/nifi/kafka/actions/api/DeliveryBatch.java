package nifi.kafka.actions.api;

import java.util.List;
import java.util.function.Consumer;
import nifi.kafka.actions.ledger.Receipt;

/**
 * The events for one run of a processor, which reports on them in this order: {@link #emitted} before it commits its
 * session, then {@link #committed} or {@link #rolledBack}.
 */
public record DeliveryBatch(List<DeliveryPayload> payloads, Consumer<Report> reports) {
    /** What became of a batch. */
    public sealed interface Report {}

    public record Emitted(List<Receipt> receipts) implements Report {}

    public record Committed() implements Report {}

    public record RolledBack() implements Report {}

    /** Names the FlowFiles that were made, in the order of the payloads and their events. */
    public void emitted(List<Receipt> receipts) {
        reports.accept(new Emitted(receipts));
    }

    public void committed() {
        reports.accept(new Committed());
    }

    public void rolledBack() {
        reports.accept(new RolledBack());
    }
}
