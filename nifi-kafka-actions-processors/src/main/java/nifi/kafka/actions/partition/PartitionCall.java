package nifi.kafka.actions.partition;

import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import nifi.kafka.actions.api.GroupPartition;
import nifi.kafka.actions.api.Outcome;
import nifi.kafka.actions.api.Request;

/** Requests about one partition, and the future for their answers in the same order. */
public record PartitionCall(GroupPartition place, List<Request> requests, CompletableFuture<List<Outcome>> answer) {
    /** Answers calls, now or later. */
    public interface Server {
        /** Serves the calls in one pass, so that they share a commit. */
        void serve(List<PartitionCall> calls);
    }

    public PartitionCall(GroupPartition place, List<Request> requests) {
        this(place, requests, new CompletableFuture<>());
    }

    public void answerAll(Outcome outcome) {
        answer.complete(Collections.nCopies(requests.size(), outcome));
    }

    public boolean isAnsweredWithin(long millis) throws InterruptedException {
        try {
            answer.get(millis, TimeUnit.MILLISECONDS);
            return true;
        } catch (java.util.concurrent.TimeoutException | ExecutionException notYet) {
            return false;
        }
    }
}
