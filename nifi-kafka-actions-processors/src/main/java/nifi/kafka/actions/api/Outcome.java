package nifi.kafka.actions.api;

import java.util.OptionalLong;

/**
 * The answer to a {@link Request}.
 *
 * @param reason empty if done
 * @param position the committed offset, if a commit is what was done
 * @param passed how many other open deliveries the request closed
 */
public record Outcome(Status status, String reason, OptionalLong position, int passed) {
    /** From best to worst: a FlowFile with many requests takes the worst answer. */
    public enum Status {
        DONE,
        /** Not recorded, and nothing is left for the caller to do. */
        PENDING,
        /** The group is being joined or left. Ask again soon. */
        UNDECIDED,
        FAILED
    }

    public static final Outcome ACCEPTED = new Outcome(Status.DONE, "", OptionalLong.empty(), 0);
    public static final Outcome UNDECIDED =
            new Outcome(Status.UNDECIDED, "The group is being joined or left.", OptionalLong.empty(), 0);

    public static final Outcome EXHAUSTED = failed("The last attempt has failed.");

    public static Outcome recorded(long position, int passed) {
        return new Outcome(Status.DONE, "", OptionalLong.of(position), passed);
    }

    public static Outcome pending(String reason) {
        return new Outcome(Status.PENDING, reason, OptionalLong.empty(), 0);
    }

    public static Outcome failed(String reason) {
        return new Outcome(Status.FAILED, reason, OptionalLong.empty(), 0);
    }

    public static Outcome moved(GroupPartition place) {
        return pending("This node does not own " + place
                + " now: the partition has moved, or ConsumeEvents is stopped. Whatever is not done will come again.");
    }

    public static Outcome foreign(GroupPartition place) {
        return failed(
                "The FlowFile was consumed on another node, or through another Kafka Session, and only the owner of "
                        + place
                        + " can finish it. Its events will come again. Remove load balancing from the connections after ConsumeEvents (Kafka spreads the partitions over the nodes), and give all processors of the flow one Kafka Session.");
    }

    public static Outcome notParked(Outcome why) {
        return failed(
                "Nothing was parked, because the event could not be finished from here, and would be parked again. "
                        + why.reason());
    }

    public static Outcome outdated(GroupPartition place) {
        return pending(
                "The FlowFile is from before " + place + " was reset, recreated or truncated, and commits nothing.");
    }
}
