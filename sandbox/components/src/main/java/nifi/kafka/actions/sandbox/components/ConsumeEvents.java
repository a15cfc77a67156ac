package nifi.kafka.actions.sandbox.components;

import java.util.Set;
import org.apache.nifi.annotation.behavior.InputRequirement;
import org.apache.nifi.annotation.documentation.CapabilityDescription;
import org.apache.nifi.annotation.documentation.Tags;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.processor.AbstractProcessor;
import org.apache.nifi.processor.ProcessContext;
import org.apache.nifi.processor.ProcessSession;
import org.apache.nifi.processor.Relationship;

/** Has the name of the product's processor, because provenance records a component's type by its simple class name. */
@Tags("sandbox")
@InputRequirement(InputRequirement.Requirement.INPUT_REQUIRED)
@CapabilityDescription("A stand-in for the upgrade test, which does not read Kafka. Reports each FlowFile as received,"
        + " as the real ConsumeEvents reports a delivery.")
public final class ConsumeEvents extends AbstractProcessor {
    private static final Relationship SUCCESS = new Relationship.Builder()
            .name("success")
            .description("All FlowFiles.")
            .build();

    @Override
    public Set<Relationship> getRelationships() {
        return Set.of(SUCCESS);
    }

    @Override
    public void onTrigger(ProcessContext context, ProcessSession session) {
        FlowFile flowFile = session.get();
        if (flowFile != null) {
            session.getProvenanceReporter()
                    .receive(flowFile, "kafka://stand-in/" + flowFile.getAttribute("kafka.topic"));
            session.transfer(flowFile, SUCCESS);
        }
    }
}
