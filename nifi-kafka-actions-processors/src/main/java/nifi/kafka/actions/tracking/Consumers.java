package nifi.kafka.actions.tracking;

import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import nifi.kafka.actions.ledger.Receipt;

/** The partitions from which each ConsumeEvents has delivered. */
final class Consumers {
    private final Map<String, Map<Receipt.Source, Receipt.Source>> sources = new HashMap<>();

    /** Returns an equal receipt. Those of one partition share their source, which is most of their memory. */
    Receipt add(String component, Receipt receipt) {
        return receipt.from(sources.computeIfAbsent(component, id -> new HashMap<>())
                .computeIfAbsent(receipt.source(), source -> source));
    }

    Set<Receipt.Source> sourcesOf(String component) {
        return sources.getOrDefault(component, Map.of()).keySet();
    }

    void clear() {
        sources.clear();
    }
}
