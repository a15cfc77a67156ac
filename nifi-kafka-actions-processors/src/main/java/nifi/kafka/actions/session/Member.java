package nifi.kafka.actions.session;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadFactory;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.InterruptException;
import org.jspecify.annotations.Nullable;

/** A {@link SessionLoop} on its own thread, as other threads see it. */
final class Member implements Call.Server {
    private final Context context;
    private final String clientId;
    private final Claims claims = new Claims();
    private final Outbox outbox;
    private final SessionLoop loop;
    private final Thread thread;
    private volatile @Nullable Member predecessor;
    private volatile long startedAt;
    private volatile boolean ending;
    private volatile boolean closed;
    private volatile long failedAt = -1;

    /** The member joins once its predecessor, if any, has made its last commit and left. */
    Member(Context context, Clients clients, ThreadFactory threads, @Nullable Member predecessor) {
        this.context = context;
        this.predecessor = predecessor;
        clientId = clients.uniqueClientId("member");
        outbox = new Outbox(context.mailbox());
        loop = new SessionLoop(context, new KafkaGroupClient(clients, group(), clientId), outbox, claims);
        startedAt = context.now();
        thread = threads.newThread(this::run);
    }

    void start() {
        thread.start();
    }

    /** This member, and those before it that it still waits for. */
    Stream<Member> withPredecessors() {
        Member before = predecessor;
        return Stream.concat(Stream.of(this), before == null ? Stream.empty() : before.withPredecessors());
    }

    String group() {
        return context.subscription().group();
    }

    String clientId() {
        return clientId;
    }

    boolean owns(Place place) {
        return place.group().equals(group()) && claims.has(place.topicPartition());
    }

    /** Whether it is still early enough for the partition to come with this member's joining. */
    boolean mayYetOwn(Place place, Duration joining) {
        return !claims.everHad(place.topicPartition())
                && (predecessor != null || context.now() - startedAt < joining.toMillis());
    }

    /** Whether it has been told to stop or leave, or has ended by itself. It never hands out events again. */
    boolean isEnding() {
        return ending;
    }

    boolean isStarting() {
        return !ending && loop.isStarting();
    }

    boolean isClosed() {
        return closed;
    }

    boolean failedWithin(Duration time) {
        return failedAt >= 0 && context.now() - failedAt < time.toMillis();
    }

    @Nullable
    Handout take(Duration wait) throws InterruptedException {
        return outbox.take(wait);
    }

    @Override
    public void serve(List<Call> calls) {
        context.mailbox().post(() -> calls.forEach(loop::serve));
        if (closed) {
            calls.forEach(call -> call.answerAll(Outcome.UNDECIDED));
        }
    }

    /** Reads something from the owned partitions. The result must be immutable. */
    <T> CompletableFuture<T> inspect(Function<List<OwnedPartition>, T> question) {
        if (predecessor != null) {
            // Its loop has not begun, so it owns nothing and would not answer.
            return CompletableFuture.completedFuture(question.apply(List.of()));
        }
        CompletableFuture<T> answer = new CompletableFuture<>();
        context.mailbox().post(() -> answer.complete(question.apply(loop.partitions())));
        if (closed) {
            answer.complete(question.apply(List.of()));
        }
        return answer;
    }

    void stop() {
        ending = true;
        context.mailbox().post(loop::stop);
    }

    void retire() {
        context.mailbox().post(loop::retire);
    }

    void leave(Duration wait) {
        ending = true;
        context.mailbox().post(() -> loop.leave(wait));
    }

    /** Waits for the thread to end, and interrupts it if it takes too long. */
    void awaitEnd(Duration patience) throws InterruptedException {
        if (!thread.join(patience)) {
            thread.interrupt();
            thread.join(Duration.ofSeconds(1));
        }
    }

    private void run() {
        boolean cleanly = false;
        try {
            Member before = predecessor;
            if (before != null) {
                before.thread.join();
                startedAt = context.now();
                predecessor = null;
            }
            boolean goOn = true;
            while (goOn) {
                goOn = loop.step();
            }
            cleanly = true;
        } catch (InterruptedException | InterruptException interrupted) {
            // Only awaitEnd interrupts, to end the thread. With the flag cleared, the consumer can still be closed.
            Thread.interrupted();
        } catch (RuntimeException failure) {
            context.alarms()
                    .raise(
                            "member",
                            "The consumer of group " + group() + " has failed",
                            failure,
                            "It joins again and goes on from its last commit.");
        } finally {
            failedAt = cleanly ? -1 : context.now();
            ending = true;
            close(cleanly);
        }
    }

    private void close(boolean cleanly) {
        try {
            loop.close(cleanly);
        } catch (KafkaException failure) {
            context.alarms()
                    .raise(
                            "leave",
                            "Cannot leave group " + group() + " cleanly",
                            failure,
                            "Some events may come again.");
        } finally {
            closed = true;
            context.mailbox().runAll();
        }
    }
}
