package nifi.kafka.actions.session;

import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;

/** Requests about one partition, and the future for their answers in the same order. */
record Call(Place place, List<Request> requests, CompletableFuture<List<Outcome>> answer) {
    /** Answers calls, now or later. */
    interface Server {
        /** Serves the calls in one pass, so that they share a commit. */
        void serve(List<Call> calls);
    }

    Call(Place place, List<Request> requests) {
        this(place, requests, new CompletableFuture<>());
    }

    void answerAll(Outcome outcome) {
        answer.complete(Collections.nCopies(requests.size(), outcome));
    }

    boolean isAnsweredWithin(long millis) throws InterruptedException {
        try {
            answer.get(millis, TimeUnit.MILLISECONDS);
            return true;
        } catch (java.util.concurrent.TimeoutException | ExecutionException notYet) {
            return false;
        }
    }
}
