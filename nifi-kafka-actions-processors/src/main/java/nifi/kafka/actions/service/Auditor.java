package nifi.kafka.actions.service;

import java.time.Instant;
import java.util.Iterator;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import nifi.kafka.actions.kafka.Brokers;
import nifi.kafka.actions.kafka.KafkaErrors;
import nifi.kafka.actions.reconcile.Question;
import nifi.kafka.actions.reconcile.Reconciliation;
import nifi.kafka.actions.reconcile.Report;
import nifi.kafka.actions.session.KafkaSession;
import nifi.kafka.actions.state.History;
import org.apache.nifi.components.state.StateManager;

/** Runs a reconciliation through a session, with its checkpoint in a processor's state. */
public record Auditor(Brokers brokers, History history) {
    public Auditor(KafkaSession session) {
        this(session.brokers(), session.history());
    }

    /** Goes on from the checkpoint in a processor's cluster state. Gives nothing if {@code keepGoing} ended the run. */
    public Optional<Report> reconcileNew(
            Question question, Iterator<String> sink, StateManager manager, BooleanSupplier keepGoing) {
        ServiceState state = new ServiceState(manager);
        String clusterId = KafkaErrors.explained(brokers::id);
        Instant now = Instant.now();
        new ProgressPruner(state, brokers, clusterId, now).pruneBefore(question, keepGoing);
        ProgressState store = new ProgressState(state, question, clusterId, now);
        return Reconciliation.run(brokers, history, question, sink, store, keepGoing);
    }

    /** Starts at the beginning, and keeps no checkpoint. */
    public Optional<Report> reconcileAll(Question question, Iterator<String> sink, BooleanSupplier keepGoing) {
        return Reconciliation.run(brokers, history, question, sink, Reconciliation.Store.NONE, keepGoing);
    }
}
