package nifi.kafka.actions.processors;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import nifi.kafka.actions.sandbox.broker.KafkaProbe;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.nifi.util.MockFlowFile;
import org.junit.jupiter.api.Test;

/** Which topics are read, and from where. */
class StartingTest extends BrokerTest {
    private static final String[] LATEST = {"Starting Position", "Latest"};

    @Test
    void latestIsCommittedBeforeTheFirstDeliverySoACrashSkipsNothing() {
        String topic = topicWith(3);
        MockNode node = node();
        MockSource source = consume(node, topic, LATEST);
        source.trigger();
        awaitPosition(topic, 3);
        probe.produceNumbered(topic, 5);
        source.take(5);
        assertEquals(3, position(topic));
        node.close();

        assertEquals(
                List.of(3, 4, 5, 6, 7), offsets(consume(node(), topic, LATEST).take(5)));
    }

    @Test
    void onLatestAPartitionAddedLaterStartsAtItsEarliest() {
        String topic = topicWith(3);
        MockSource source = consume(node("metadata.max.age.ms", "1000"), topic, LATEST);
        source.trigger();
        awaitPosition(topic, 3);

        KafkaProbe.join(probe.admin()
                .createPartitions(Map.of(topic, NewPartitions.increaseTo(2)))
                .all());
        probe.send(List.of(new ProducerRecord<>(topic, 1, null, bytes("first"))));

        source.take(1).getFirst().assertContentEquals("first");
    }

    @Test
    void onLatestAnExpiredOffsetStartsAtTheEarliest() {
        String topic = topicWith(2);
        MockNode node = node();
        consume(node, topic, LATEST).trigger();
        awaitPosition(topic, 2);
        node.restart();
        KafkaProbe.join(probe.admin().deleteConsumerGroups(List.of(group)).all());

        assertEquals(List.of(0, 1), offsets(consume(node, topic, LATEST).take(2)));
    }

    @Test
    void anotherClientsCommitIsTakenAsItIs() {
        String topic = topicWith(5);
        probe.commit(group, topic, 0, new OffsetAndMetadata(3, "bgADAQ=="));

        assertEquals(List.of(3, 4), offsets(consume(node(), topic, LATEST).take(2)));
    }

    @Test
    void aMissingTopicGivesOneBulletinAndIsReadWholeWhenItAppears() {
        String present = topicWith(0);
        String missing = KafkaProbe.uniqueName("later");
        MockSource source = consume(node(), " " + present + " ,\n" + missing + ", ", LATEST);
        source.awaitBulletin("Topic " + missing + " does not exist");

        probe.createTopic(missing, 1, Map.of());
        probe.produce(missing, "first");

        source.take(1).getFirst().assertContentEquals("first");
        assertEquals(1, source.bulletins().size());
    }

    @Test
    void aPatternLeavesOutTheDeadLetterTopicsOfItsMatches() {
        for (String suffix : List.of(".a", ".b", ".a-dlt")) {
            probe.produce(probe.createTopic(group + suffix, 1, Map.of()), suffix);
        }
        MockSource source = consume(node(), "^" + group + "\\..*$", "Topic Format", "Pattern");

        assertEquals(
                Set.of(".a", ".b"),
                source.take(2).stream().map(MockFlowFile::getContent).collect(Collectors.toSet()));
        source.assertNothingComes();
    }

    @Test
    void eventsThatWereRemovedWhileTheGroupWasDeletedAreReported() {
        String topic = topicWith(10);
        MockNode stopped = node();
        finish(stopped, consume(stopped, topic).take(10));
        stopped.restart();
        probe.produceNumbered(topic, 10);
        probe.deleteRecordsBefore(topic, 0, 15);
        KafkaProbe.join(probe.admin().deleteConsumerGroups(List.of(group)).all());

        MockSource source = consume(stopped, topic);

        assertEquals(List.of(15, 16, 17, 18, 19), offsets(source.take(5)));
        source.awaitBulletin("removed from Kafka before they were processed: offsets 10 to 14");
    }

    @Test
    void aPatternOverManyTopicsTakesFewThreads() {
        List<NewTopic> topics = IntStream.range(0, 200)
                .mapToObj(i -> new NewTopic(group + "." + i, 1, (short) 1))
                .toList();
        KafkaProbe.join(probe.admin().createTopics(topics).all());
        MockSource source = consume(node(), group + ".*", "Topic Format", "Pattern");

        until(() -> source.trigger() == 0 && probe.committed(group).size() == topics.size());

        // Other tests run beside this one, each with a pool of its own.
        assertTrue(Thread.getAllStackTraces().keySet().stream()
                        .filter(thread -> thread.getName().startsWith("kafka-actions-"))
                        .count()
                < 120);
        KafkaProbe.join(probe.admin()
                .deleteTopics(topics.stream().map(NewTopic::name).toList())
                .all());
    }

    @Test
    void anIdleOffsetIsCommittedAgainOnLeaving() {
        String topic = topicWith(1);
        MockNode leaving = node("group.protocol", "consumer");
        finish(leaving, consume(leaving, topic).take(1));
        long before = commitsInKafkasOwnLog(topic);

        leaving.restart();

        assertTrue(commitsInKafkasOwnLog(topic) > before);
    }

    private long commitsInKafkasOwnLog(String topic) {
        return probe.readAll("__consumer_offsets").stream()
                .filter(record -> new String(record.key(), StandardCharsets.ISO_8859_1).contains(topic))
                .count();
    }
}
