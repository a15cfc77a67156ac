package nifi.kafka.actions.console;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import nifi.kafka.actions.common.BadInput;
import nifi.kafka.actions.common.Clock;
import nifi.kafka.actions.common.ReportName;
import nifi.kafka.actions.common.SessionException;
import nifi.kafka.actions.consumer.Subscription;
import nifi.kafka.actions.deadletter.DeadLetterAdmin;
import nifi.kafka.actions.deadletter.Period;
import nifi.kafka.actions.kafka.KafkaErrors;
import nifi.kafka.actions.kafka.Topics;
import nifi.kafka.actions.monitor.Headline;
import nifi.kafka.actions.reconcile.Auditor;
import nifi.kafka.actions.reconcile.Evidence;
import nifi.kafka.actions.reconcile.Figure;
import nifi.kafka.actions.reconcile.ReconcileRequest;
import nifi.kafka.actions.reconcile.Report;
import nifi.kafka.actions.reconcile.ReportFormat;
import nifi.kafka.actions.service.KafkaSession;
import org.jspecify.annotations.Nullable;

/** Check now: a full audit of each topic by the tally, in the background. One runs at a time, and the last one's reports are kept. */
public final class Check {
    /** An audit that nobody has looked at for so long is given up. */
    private static final long WATCHED_MILLIS = 600_000;

    /** The period of the events to judge, as it was typed. Either end may be blank. */
    public record Scope(String from, String until) {}

    /**
     * The last check.
     *
     * @param at when it began, in epoch milliseconds
     * @param results one for each topic that is finished
     * @param problem why it has ended early, or empty
     */
    public record View(String by, long at, Scope scope, boolean isRunning, List<Result> results, String problem) {}

    /** The gist of one topic's report. The page's sign-off needs it balanced and complete, with no outstanding letter. */
    public record Result(
            String topic, boolean isBalanced, boolean isComplete, long events, long outstanding, String remarks) {}

    /** A report to keep. */
    public record Download(String name, String json) {}

    private final KafkaSession kafka;
    private final Subscription subscription;
    private final Map<String, Download> reports = new ConcurrentHashMap<>();
    private volatile @Nullable View view;
    private volatile long watchedAt;

    Check(KafkaSession kafka, Subscription subscription) {
        this.kafka = kafka;
        this.subscription = subscription;
    }

    public synchronized void start(Scope scope, Console.Operator operator) {
        Period period = LetterQuery.period(scope.from(), scope.until());
        if (view().filter(View::isRunning).isPresent()) {
            throw new BadInput("A check is running. Wait for its result.");
        }
        operator.record(
                "Check now",
                "Group " + subscription.group()
                        + (period.equals(Period.ALWAYS) ? "" : ", from " + scope.from() + " until " + scope.until()));
        View started = new View(operator.name(), System.currentTimeMillis(), scope, true, List.of(), "");
        view = started;
        reports.clear();
        Thread.startVirtualThread(() -> run(started, period));
    }

    public Optional<View> view() {
        watchedAt = Clock.SYSTEM.millis();
        return Optional.ofNullable(view);
    }

    public Optional<Download> report(String topic) {
        return Optional.ofNullable(reports.get(topic));
    }

    Optional<Headline> mismatch() {
        return view().stream()
                .flatMap(it -> it.results().stream())
                .filter(it -> !it.isBalanced())
                .findFirst()
                .map(it -> new Headline(Headline.State.MISMATCH, it.remarks(), "Download the report."));
    }

    private void run(View started, Period period) {
        List<Result> results = new ArrayList<>();
        String problem = "The check has failed. NiFi's log has the cause.";
        try {
            List<DeadLetterAdmin.Subject> subjects =
                    kafka.letters().subjects(subscription.group(), subscription.topics());
            for (String topic : new TreeSet<>(KafkaErrors.explained(kafka.brokers()::topicNames))) {
                if (subscription.topics().includes(topic)) {
                    results.add(audit(request(topic, subjects, period), started));
                }
            }
            problem = results.isEmpty() ? "None of the topics exists." : "";
        } catch (SessionException failure) {
            problem = String.valueOf(failure.getMessage());
        } finally {
            view = new View(started.by(), started.at(), started.scope(), false, List.copyOf(results), problem);
        }
    }

    private ReconcileRequest request(String topic, List<DeadLetterAdmin.Subject> subjects, Period period) {
        Set<String> deadLetterTopics = new TreeSet<>(Set.of(Topics.defaultDeadLetterTopic(topic)));
        subjects.stream()
                .filter(it -> it.topic().equals(topic))
                .forEach(it -> deadLetterTopics.addAll(it.deadLetterTopics()));
        return new ReconcileRequest(
                subscription.group(),
                topic,
                deadLetterTopics,
                Evidence.TALLY,
                Optional.empty(),
                Optional.empty(),
                period);
    }

    private Result audit(ReconcileRequest request, View started) {
        Report report = new Auditor(kafka.brokers(), kafka.history())
                .reconcileAll(
                        request, Collections.emptyIterator(), () -> Clock.SYSTEM.millis() - watchedAt < WATCHED_MILLIS)
                .orElseThrow(() -> new SessionException("The check was given up, because the page was closed."));
        ReportFormat format = new ReportFormat(request, report);
        Instant at = Instant.ofEpochMilli(started.at());
        reports.put(
                request.topic(),
                new Download(
                        ReportName.of("reconciliation", request.group(), request.topic(), at),
                        format.json()
                                .put("checkedBy", started.by())
                                .put("checkedAt", at.toString())
                                .toPrettyString()));
        return new Result(
                request.topic(),
                report.isBalanced(),
                report.isComplete(),
                report.totals().count(Figure.SOURCE),
                report.parked().outstanding(),
                report.isBalanced() ? String.join(" ", report.notes()) : format.bulletin());
    }
}
