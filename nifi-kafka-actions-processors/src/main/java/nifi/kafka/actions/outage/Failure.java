package nifi.kafka.actions.outage;

/**
 * The last failure of a delivery.
 *
 * @param serial counts the member's failures. It stays the same while the same events fail again
 * @param flowFile tells apart the FlowFiles, or runs, that failed
 * @param shared whether other events failed with these, so that the fault may be theirs
 */
public record Failure(long serial, long flowFile, boolean shared) {
    /** For a part of the events that failed. */
    public Failure asShared() {
        return new Failure(serial, flowFile, true);
    }
}
