package nifi.kafka.actions.outage;

import java.time.Duration;
import java.util.List;
import java.util.random.RandomGenerator;
import nifi.kafka.actions.api.Request;
import nifi.kafka.actions.ledger.Receipt;

/** The properties of a RetryEvents. */
public record RetryPolicy(int maxAttempts, Duration initialBackoff, Duration maxBackoff, boolean pauseOnOutage) {
    /** A wait is up to this many times as long as the plain one, so that events which failed together come apart. */
    private static final double JITTER = 1.25;

    /** For the deliveries of one failed FlowFile. */
    public List<Request.Retry> requests(List<Receipt> receipts, boolean merged, RandomGenerator random) {
        int failures =
                receipts.stream().mapToInt(RetryPolicy::failuresBefore).max().orElse(0);
        // A batch is halved before it is given up.
        boolean last = receipts.stream()
                .anyMatch(it -> (it.events() > 1 ? 0 : it.attempt().failures()) + 1 >= maxAttempts);
        double longest =
                Math.min((double) maxBackoff.toMillis(), Math.scalb(JITTER * initialBackoff.toMillis(), failures));
        Duration delay = Duration.ofMillis(Math.round(longest * random.nextDouble(1 / JITTER, 1)));
        long flowFile = random.nextLong();
        return receipts.stream()
                .map(it -> new Request.Retry(it, delay, flowFile, merged, last, pauseOnOutage))
                .toList();
    }

    /** The second attempt of a whole batch does not lengthen the wait for its halves. */
    private static int failuresBefore(Receipt receipt) {
        return Math.max(0, receipt.attempt().failures() - (receipt.events() > 1 ? 1 : 0));
    }
}
