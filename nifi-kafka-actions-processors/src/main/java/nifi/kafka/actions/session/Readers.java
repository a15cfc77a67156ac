package nifi.kafka.actions.session;

import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.apache.kafka.common.errors.InterruptException;

/** The readers of one service, by processor, and the threads that they run on. */
final class Readers implements Router.Members {
    /** Covers a last commit and leaving the group, while the broker is away. */
    private static final Duration END_TIMEOUT = Duration.ofSeconds(8);

    private static final int BACKGROUND_THREADS = 16;

    private final Map<String, Reader> byProcessor = new ConcurrentHashMap<>();
    private final Set<String> suspendedGroups = ConcurrentHashMap.newKeySet();
    private final ThreadFactory threads =
            Thread.ofPlatform().name("kafka-actions-", 1).daemon().factory();
    /** Each member has only a few tasks here at a time, which bounds the queue. */
    private final ThreadPoolExecutor background = new ThreadPoolExecutor(
            BACKGROUND_THREADS, BACKGROUND_THREADS, 1, TimeUnit.MINUTES, new LinkedBlockingQueue<>(), this::newThread);

    private final Clients clients;
    private final Cluster cluster;
    private final History history;
    private final Timing timing;
    private final int node;
    private volatile boolean closed;

    Readers(Clients clients, Cluster cluster, History history, Timing timing, int node) {
        this.clients = clients;
        this.cluster = cluster;
        this.history = history;
        this.timing = timing;
        this.node = node;
        background.allowCoreThreadTimeOut(true);
    }

    /** The copies of a processor in a Stateless group have one identifier, and so share a reader. */
    Reader open(String processorId, Subscription subscription, Bulletins bulletins, BooleanSupplier mayJoin) {
        Alarms alarms = new Alarms(bulletins, Clock.SYSTEM);
        return Objects.requireNonNull(byProcessor.compute(processorId, (id, before) -> {
            if (before != null && !before.isStopped()) {
                return before;
            }
            return new Reader(
                    subscription,
                    timing,
                    () -> !isUnavailable(subscription.group()) && mayJoin.getAsBoolean(),
                    predecessor -> new Member(
                            new Context(
                                    subscription,
                                    timing,
                                    node,
                                    cluster,
                                    history,
                                    alarms,
                                    Clock.SYSTEM,
                                    new Mailbox(background, Clock.SYSTEM)),
                            clients.forMember(
                                    Integer.toHexString(node) + "-" + Integer.toHexString(processorId.hashCode())),
                            this::newThread,
                            predecessor),
                    before == null ? null : before.member());
        }));
    }

    private Collection<Reader> all() {
        return byProcessor.values();
    }

    List<Member> members() {
        return all().stream()
                .flatMap(reader -> Stream.ofNullable(reader.member()))
                .flatMap(Member::withPredecessors)
                .filter(member -> !member.isClosed())
                .toList();
    }

    List<Member> members(String group) {
        return members().stream().filter(member -> member.group().equals(group)).toList();
    }

    @Override
    public boolean reads(Place place) {
        return all().stream().anyMatch(reader -> reader.reads(place));
    }

    @Override
    public boolean mayYetOwn(Place place) {
        return all().stream().anyMatch(reader -> reader.mayYetOwn(place));
    }

    @Override
    public Optional<Member> owner(Place place) {
        return members().stream().filter(member -> member.owns(place)).findAny();
    }

    @Override
    public boolean isUnavailable(String group) {
        return closed || suspendedGroups.contains(group);
    }

    /** Does something while no member of this service is in the group. They join again by themselves. One at a time. */
    void whileOutOf(String group, Runnable work) {
        suspendedGroups.add(group);
        try {
            end(members(group));
            work.run();
        } finally {
            suspendedGroups.remove(group);
        }
    }

    void close() {
        closed = true;
        try {
            end(members());
        } finally {
            background.shutdownNow();
        }
    }

    private static void end(List<Member> members) {
        members.forEach(member -> member.leave(Duration.ZERO));
        long deadline = Clock.SYSTEM.millis() + END_TIMEOUT.toMillis();
        try {
            for (Member member : members) {
                member.awaitEnd(Duration.ofMillis(deadline - Clock.SYSTEM.millis()));
            }
        } catch (InterruptedException interrupted) {
            throw new InterruptException(interrupted);
        }
    }

    private Thread newThread(Runnable work) {
        Thread thread = threads.newThread(work);
        thread.setContextClassLoader(Readers.class.getClassLoader());
        return thread;
    }
}
