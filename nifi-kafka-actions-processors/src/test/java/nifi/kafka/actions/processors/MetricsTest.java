package nifi.kafka.actions.processors;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import javax.management.AttributeNotFoundException;
import javax.management.InstanceNotFoundException;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.nifi.util.MockFlowFile;
import org.junit.jupiter.api.Test;

/** The metrics as a JMX client sees them. */
class MetricsTest extends BrokerTest {
    private static final MBeanServer JMX = ManagementFactory.getPlatformMBeanServer();

    private final MockNode node = node();

    @Test
    void lagGrowsWhileThePartitionIsNotFetched() {
        // That is more than a member reads ahead.
        String topic = topicWith(5_000);
        List<MockFlowFile> events =
                consume(node, topic, "Max In-Flight FlowFiles", "2").take(2);
        awaitValues(topic, "pause-reason", "in-flight-limit");
        awaitValues(topic, "paused", 1.0);
        awaitValues(topic, "open-deliveries", 2.0);

        probe.produceNumbered(topic, 100);
        awaitValues(topic, "records-lag", 5_100.0);

        finish(node, events.getFirst());
        awaitValues(topic, "records-lag", 5_099.0);
        awaitValues(topic, "committed-offset", 1.0);
    }

    @Test
    void aSuccessorTakesTheMetricsOverAndTheyGoWithTheLastMember() throws JMException {
        String topic = topicWith(1);
        MockSource source = consume(node, topic);
        source.take(1);
        source.stop();
        awaitValues(topic, "pause-reason", "handing-over");

        List<MockFlowFile> again = source.take(1);
        awaitValues(topic, "pause-reason", "none");
        assertEquals(List.of(1.0), values(topic, "open-deliveries"));

        finish(node, again);
        source.stop();
        until(() -> beans(topic).isEmpty());
    }

    @Test
    void twoProcessorsOfAGroupWithAnOddNameShowEachPartitionOnce() throws JMException {
        String odd = group + " \"é\",topic=*?:\\";
        String topic = probe.createTopic(2);
        MockSource first = consume(node, topic, "Consumer Group ID", odd);
        MockSource second = consume(node, topic, "Consumer Group ID", odd);
        until(() -> first.trigger() + second.trigger() == 0
                && probe.members(odd).stream()
                                .filter(it -> it.assignment().topicPartitions().size() == 1)
                                .count()
                        == 2);

        awaitValues(topic, "pause-reason", "none", "none");
        for (ObjectName bean : beans(topic)) {
            assertEquals(odd, ObjectName.unquote(bean.getKeyProperty("group")));
        }

        node.restart();
        assertEquals(Set.of(), beans(topic));
    }

    @Test
    void aNodeThatOwnsNoPartitionShowsTheLossesOfEachReconciliationUntilItsServiceIsDisabled() throws JMException {
        String topic = topicWith(3);
        MockSource source = consume(node, topic);
        finish(node, source.take(3));
        source.stop();
        until(() -> probe.members(group).isEmpty() && beans(topic).isEmpty());
        reconcile(topic);
        assertEquals(List.of(0.0), values(topic, "lost-events"));

        probe.produceNumbered(topic, 5);
        probe.commit(group, topic, 0, new OffsetAndMetadata(8));
        reconcile(topic);

        assertEquals(Set.of(0.0, 5.0), Set.copyOf(values(topic, "lost-events")));
        node.restart();
        assertEquals(Set.of(), beans(topic));
    }

    /** Runs a new processor once. */
    private void reconcile(String topic) {
        node.pass(new ReconcileEvents(), List.of(new MockFlowFile(1)), "Consumer Group ID", group, "Topic", topic);
    }

    private static void awaitValues(String topic, String attribute, Object... expected) {
        until(() -> {
            try {
                return values(topic, attribute).equals(List.of(expected));
            } catch (InstanceNotFoundException | AttributeNotFoundException beingAdded) {
                return false;
            }
        });
    }

    private static List<Object> values(String topic, String attribute) throws JMException {
        List<Object> values = new ArrayList<>();
        for (ObjectName bean : beans(topic)) {
            values.add(JMX.getAttribute(bean, attribute));
        }
        return values;
    }

    private static Set<ObjectName> beans(String topic) throws JMException {
        return JMX.queryNames(new ObjectName("nifi.kafka.actions:topic=" + topic + ",*"), null);
    }
}
