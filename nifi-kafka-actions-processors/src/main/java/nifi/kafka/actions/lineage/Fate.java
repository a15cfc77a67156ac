package nifi.kafka.actions.lineage;

/** Why a delivery will not finish by its lineage. A later constant replaces an earlier one. */
public enum Fate {
    /** Nothing is wrong. */
    OPEN,
    /** A descendant ended on a path that leads to no commit, retry or dead letter. */
    WRONG_END,
    /** A descendant expired in a queue, or was offloaded from one. */
    EVICTED,
    /** A descendant was taken out of a queue, or provenance is missing. */
    LOST,
    /** A retry was requested for its events. */
    RETRIED,
    /** Its events are done by other means. */
    SETTLED,
    /** Its event is in the dead-letter topic. */
    PARKED
}
