package nifi.kafka.actions.service;

import java.time.Instant;
import java.util.Iterator;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import nifi.kafka.actions.reconcile.Question;
import nifi.kafka.actions.reconcile.Reconciliation;
import nifi.kafka.actions.reconcile.Report;
import nifi.kafka.actions.session.Cluster;
import nifi.kafka.actions.session.History;
import nifi.kafka.actions.session.KafkaErrors;
import nifi.kafka.actions.session.Survey;
import org.apache.nifi.components.state.StateManager;

/** A processor's handle on reconciliation. It is a class because NiFi wraps a service's interfaces in proxies. */
public final class Auditor {
    private final Cluster cluster;
    private final Survey survey;
    private final History history;

    Auditor(Cluster cluster, History history) {
        this.cluster = cluster;
        survey = new Survey(cluster);
        this.history = history;
    }

    /** Goes on from the checkpoint in a processor's cluster state. Gives nothing if {@code keepGoing} ended the run. */
    public Optional<Report> reconcileNew(
            Question question, Iterator<String> sink, StateManager manager, BooleanSupplier keepGoing) {
        ServiceState state = new ServiceState(manager);
        String clusterId = KafkaErrors.explained(cluster::id);
        Instant now = Instant.now();
        new ProgressPruner(state, cluster, clusterId, now).pruneBefore(question, keepGoing);
        ProgressState store = new ProgressState(state, question, clusterId, now);
        return Reconciliation.run(survey, history, question, sink, store, keepGoing);
    }

    /** Starts at the beginning, and keeps no checkpoint. */
    public Optional<Report> reconcileAll(Question question, Iterator<String> sink, BooleanSupplier keepGoing) {
        return Reconciliation.run(survey, history, question, sink, Reconciliation.Store.NONE, keepGoing);
    }
}
