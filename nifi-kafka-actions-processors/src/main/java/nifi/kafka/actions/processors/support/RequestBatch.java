package nifi.kafka.actions.processors.support;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.BooleanSupplier;
import nifi.kafka.actions.api.Outcome;
import nifi.kafka.actions.api.Request;
import nifi.kafka.actions.session.KafkaSession;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.processor.ProcessSession;

/** Collects the requests of many FlowFiles for one call to the service, and gives each FlowFile one answer. */
public final class RequestBatch {
    /** The worst of the outcomes of a FlowFile's requests. */
    public record Answer(FlowFile flowFile, List<? extends Request> requests, Outcome outcome) {}

    private record Question(FlowFile flowFile, List<? extends Request> requests) {}

    private final List<Question> questions = new ArrayList<>();
    private final List<Answer> refused = new ArrayList<>();

    /** The requests must not be empty. */
    public void ask(FlowFile flowFile, List<? extends Request> requests) {
        questions.add(new Question(flowFile, requests));
    }

    public void refuse(FlowFile flowFile, String reason) {
        refused.add(new Answer(flowFile, List.of(), Outcome.failed(reason)));
    }

    public List<Answer> submit(KafkaSession session, BooleanSupplier keepWaiting) {
        List<Request> requests = new ArrayList<>();
        questions.forEach(question -> requests.addAll(question.requests()));
        Iterator<Outcome> outcomes = new ArrayList<>(session.submit(requests, keepWaiting)).iterator();
        List<Answer> answers = new ArrayList<>(refused);
        for (Question question : questions) {
            Outcome worst = outcomes.next();
            for (Request request :
                    question.requests().subList(1, question.requests().size())) {
                Outcome outcome = outcomes.next();
                if (outcome.status().compareTo(worst.status()) > 0) {
                    worst = outcome;
                } else if (!request.place()
                        .equals(question.requests().getFirst().place())) {
                    // Several partitions have no one position.
                    worst = new Outcome(worst.status(), worst.reason(), OptionalLong.empty(), worst.passed());
                }
            }
            answers.add(new Answer(question.flowFile(), question.requests(), worst));
        }
        return answers;
    }

    /** Writes whether the broker has recorded the FlowFile's events, and removes what an earlier answer said. */
    public static FlowFile stamp(ProcessSession session, FlowFile flowFile, Outcome outcome) {
        boolean done = outcome.status() == Outcome.Status.DONE;
        Map<String, String> attributes = new HashMap<>(4);
        attributes.put(Attributes.COMMITTED, Boolean.toString(done));
        outcome.position().ifPresent(position -> attributes.put(Attributes.COMMITTED_OFFSET, Long.toString(position)));
        if (!done) {
            attributes.put(Attributes.COMMIT_REASON, outcome.reason());
        }
        FlowFile clean = flowFile.getAttribute(Attributes.COMMITTED) == null
                ? flowFile
                : session.removeAllAttributes(
                        flowFile,
                        Set.of(Attributes.COMMITTED_OFFSET, Attributes.COMMIT_REASON, Attributes.COMMIT_PASSED));
        return session.putAllAttributes(clean, attributes);
    }
}
