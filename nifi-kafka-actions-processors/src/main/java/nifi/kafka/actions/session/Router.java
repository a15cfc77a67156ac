package nifi.kafka.actions.session;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import nifi.kafka.actions.ledger.Receipt;

/** Takes each request to the member that owns its partition, and answers those for which there is none. */
final class Router {
    private static final long CHECK_MILLIS = 500;
    private static final long UNDECIDED_PAUSE_MILLIS = 50;

    /** The loop answers at the commit timeout with a better reason; this covers a loop that cannot. */
    private static final long BACKSTOP_MILLIS = 5_000;

    private final Readers readers;
    private final Offsets offsets;
    private final Timing timing;
    private final int node;
    private final long openedAt = Clock.SYSTEM.millis();

    Router(Readers readers, Offsets offsets, Timing timing, int node) {
        this.readers = readers;
        this.offsets = offsets;
        this.timing = timing;
        this.node = node;
    }

    /** The answers, in the order of the requests. Those still open when {@code keepWaiting} turns false are undecided. */
    List<Outcome> submit(List<Request> requests, BooleanSupplier keepWaiting) throws InterruptedException {
        Map<Place, List<Request>> byPlace = requests.stream().collect(Collectors.groupingBy(Request::place));
        List<Call> calls = new ArrayList<>();
        Map<Member, List<Call>> byOwner = new HashMap<>();
        List<Call> ownerless = new ArrayList<>();
        byPlace.forEach((place, ofPlace) -> {
            Call call = new Call(place, ofPlace);
            calls.add(call);
            readers.owner(place)
                    .map(owner -> byOwner.computeIfAbsent(owner, member -> new ArrayList<>()))
                    .orElse(ownerless)
                    .add(call);
        });
        byOwner.forEach(Member::serve);
        long deadline = Clock.SYSTEM.millis() + timing.commitTimeout().toMillis() + BACKSTOP_MILLIS;
        ownerless.forEach(this::answerWithoutOwner);

        Map<Place, Iterator<Outcome>> answers = new HashMap<>();
        boolean waiting = true;
        for (Call call : calls) {
            while (waiting && !isAnswered(call)) {
                waiting = keepWaiting.getAsBoolean() && Clock.SYSTEM.millis() < deadline;
            }
            call.answerAll(
                    Clock.SYSTEM.millis() < deadline
                            ? Outcome.UNDECIDED
                            : Outcome.failed("The consumer of " + call.place()
                                    + " did not answer within Commit Timeout. Try this FlowFile again."));
            answers.put(call.place(), call.answer().join().iterator());
        }
        List<Outcome> outcomes = requests.stream()
                .map(request ->
                        Objects.requireNonNull(answers.get(request.place())).next())
                .toList();
        if (!outcomes.isEmpty() && outcomes.stream().allMatch(Outcome.UNDECIDED::equals)) {
            // The caller will ask again at once.
            Thread.sleep(UNDECIDED_PAUSE_MILLIS);
        }
        return outcomes;
    }

    private static boolean isAnswered(Call call) throws InterruptedException {
        try {
            call.answer().get(CHECK_MILLIS, TimeUnit.MILLISECONDS);
            return true;
        } catch (java.util.concurrent.TimeoutException notYet) {
            return false;
        } catch (ExecutionException impossible) {
            throw new IllegalStateException(impossible);
        }
    }

    private void answerWithoutOwner(Call call) {
        Place place = call.place();
        boolean unavailable = readers.isUnavailable(place.group());
        boolean joining = readers.all().stream().anyMatch(reader -> reader.mayYetOwn(place))
                || readers.owner(place).isPresent();
        boolean known = readers.all().stream().anyMatch(reader -> reader.reads(place));
        // NiFi starts processors in no order, so ConsumeEvents may simply not have started yet.
        boolean starting = !known
                && Clock.SYSTEM.millis() - openedAt < timing.commitTimeout().toMillis();

        List<Outcome> outcomes = new ArrayList<>();
        Offsets.IdleGroup idleGroup = offsets.new IdleGroup(place);
        for (Request request : call.requests()) {
            Receipt receipt = request.receipt();
            boolean issuedHere = receipt != null && receipt.source().node() == node;
            if (unavailable || (issuedHere && (joining || starting))) {
                outcomes.add(Outcome.UNDECIDED);
            } else if (request instanceof Request.UpTo upTo) {
                outcomes.add(idleGroup.commit(upTo, known, joining));
            } else if (request instanceof Request.MayPark mayPark) {
                outcomes.add(idleGroup.mayPark(mayPark.receipt(), issuedHere ? Outcome.moved(place) : foreign(place)));
            } else if (issuedHere) {
                outcomes.add(Outcome.moved(place));
            } else {
                outcomes.add(receipt == null ? unknown(place) : foreign(place));
            }
        }
        call.answer().complete(outcomes);
    }

    private static Outcome unknown(Place place) {
        return Outcome.failed("The FlowFile has no receipt, and no ConsumeEvents with this Kafka Session owns " + place
                + ". Check the group, topic and partition, and keep the kafka.receipt attribute on the FlowFile.");
    }

    private static Outcome foreign(Place place) {
        return Outcome.failed(
                "The FlowFile was consumed on another node, or through another Kafka Session, and only the owner of "
                        + place
                        + " can finish it. Its events will come again. Remove load balancing from the connections after"
                        + " ConsumeEvents (Kafka spreads the partitions over the nodes), and give all processors of the flow one Kafka Session.");
    }
}
