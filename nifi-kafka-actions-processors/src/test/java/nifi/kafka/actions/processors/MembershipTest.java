package nifi.kafka.actions.processors;

import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.MemberDescription;
import org.apache.nifi.util.MockFlowFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Sharing a group, handing partitions over, and staying in it. */
class MembershipTest extends BrokerTest {
    @Test
    void processorsOfOneGroupCompeteAndEachGroupSeesEverything() {
        String topic = probe.createTopic(2);
        MockNode node = node();
        MockSource first = consume(node, topic);
        MockSource second = consume(node, topic);
        awaitSplit(first, second);

        probe.produceNumbered(topic, 10);

        List<MockFlowFile> shared =
                Stream.concat(first.take(5).stream(), second.take(5).stream()).toList();
        assertEquals(
                10, shared.stream().map(MockFlowFile::getContent).distinct().count());
        finish(node, shared);
        assertEquals(0, probe.lag(group, topic));
        assertEquals(
                10,
                consume(node, topic, "Consumer Group ID", group + "2").take(10).size());
    }

    @Test
    void backPressureLongerThanThePollIntervalCostsNoMembership() {
        String topic = topicWith(3_000);
        MockNode node = node("max.poll.interval.ms", "2000");
        MockSource source = consume(node, topic);
        List<MockFlowFile> queued = source.take(1_000);
        String member = probe.members(group).getFirst().consumerId();

        await().dontCatchUncaughtExceptions()
                .during(Duration.ofSeconds(6))
                .atMost(Duration.ofMinutes(1))
                .until(() -> probe.members(group).stream()
                        .map(MemberDescription::consumerId)
                        .toList()
                        .equals(List.of(member)));

        finish(node, queued);
        assertEquals(IntStream.range(1_000, 2_000).boxed().toList(), offsets(source.take(1_000)));
    }

    @ParameterizedTest
    @ValueSource(strings = {"classic", "consumer"})
    void aJoiningMemberRepeatsNothingThatFinishesWithinTheHandoverWait(String protocol) {
        String topic = probe.createTopic(2);
        probe.produceNumbered(topic, 10);
        MockNode owner = node("group.protocol", protocol, "Handover Wait", "1 min");
        MockSource first = consume(owner, topic);
        List<MockFlowFile> inFlow = first.take(10);
        MockSource second = consume(node("group.protocol", protocol), topic);
        second.trigger();
        until(() -> probe.members(group).size() == 2);
        second.assertNothingComes();

        finish(owner, inFlow);

        awaitSplit(first, second);
        probe.produce(topic, "new", "new");
        first.take(1).getFirst().assertContentEquals("new");
        second.take(1).getFirst().assertContentEquals("new");
    }

    @Test
    void anAcknowledgementAfterThePartitionHasMovedIsPending() {
        String topic = probe.createTopic(2);
        probe.produceNumbered(topic, 2);
        MockNode owner = node();
        List<MockFlowFile> events = consume(owner, topic).take(2);
        MockFlowFile moved = consume(node(), topic).take(1).getFirst();
        MockFlowFile late = events.stream()
                .filter(event -> event.getContent().equals(moved.getContent()))
                .findAny()
                .orElseThrow();

        MockFlowFile answer = only(commit(owner, late), CommitOffsets.PENDING);

        assertContains("has moved", answer.getAttribute("kafka.commit.reason"));
        assertEquals(2, probe.lag(group, topic));
    }

    @ParameterizedTest
    @ValueSource(strings = {"classic", "consumer"})
    void rebalancesBetweenPollAndFlowSkipNothing(String protocol) {
        String topic = probe.createTopic(4);
        probe.produceNumbered(topic, 1_200);
        MockNode steady = node("group.protocol", protocol);
        MockSource source = consume(steady, topic, "Max Events", "20");
        Set<String> seen = new HashSet<>();
        BiConsumer<MockNode, MockSource> work = (node, from) -> {
            from.trigger();
            List<MockFlowFile> events = from.drain();
            events.forEach(event -> seen.add(event.getContent()));
            node.pass(new CommitOffsets(), events);
        };

        for (int round = 0; round < 8; round++) {
            work.accept(steady, source);
            try (MockNode visitor = node("group.protocol", protocol)) {
                MockSource visiting = consume(visitor, topic, "Max Events", "20");
                work.accept(visitor, visiting);
                work.accept(steady, source);
            }
        }
        until(() -> {
            work.accept(steady, source);
            return probe.lag(group, topic) == 0;
        });

        assertEquals(1_200, seen.size());
    }

    @Test
    void aStoppedProcessorStaysOnlyUntilItsDeliveriesAreDone() {
        String topic = topicWith(2);
        MockNode node = node();
        MockSource source = consume(node, topic);
        List<MockFlowFile> events = source.take(2);
        source.stop();

        finish(node, events.get(0));
        assertEquals(1, probe.members(group).size());
        finish(node, events.get(1));

        until(() -> probe.members(group).isEmpty());
        assertEquals(2, position(topic));
    }

    @Test
    void aStoppedProcessorLeavesAtTheNextRebalanceOrAfterTheRedeliveryTimeout() {
        String topic = topicWith(1);
        MockSource first = consume(node(), topic);
        first.take(1);
        first.stop();

        MockSource second = consume(node(), topic, "Redelivery Timeout", "2 sec");
        second.take(1);
        second.stop();

        until(() -> probe.members(group).isEmpty());
        assertEquals(0, position(topic));
    }

    @Test
    void aStartTakesTheAcknowledgementsOfTheRunBeforeAndRepeatsNothing() {
        String topic = topicWith(3);
        MockNode node = node("Handover Wait", "1 min");
        MockSource source = consume(node, topic);
        List<MockFlowFile> inFlow = source.take(3);
        source.stop();
        probe.produce(topic, "new");
        source.assertNothingComes();

        finish(node, inFlow);

        assertEquals(List.of(3), offsets(source.take(1)));
    }

    @Test
    void aStartReadsAgainInOrderWhatTheRunBeforeLeftUnfinished() {
        String topic = topicWith(4);
        MockNode node = node();
        MockSource source = consume(node, topic);
        finish(node, source.take(4).get(1));
        source.stop();
        probe.produce(topic, "new");

        assertEquals(List.of(0, 2, 3, 4), offsets(source.take(4)));
    }

    @Test
    void aFlowFileThatCirclesDoesNotHoldUpAStart() {
        String topic = topicWith(2);
        MockNode node = node("Handover Wait", "2 sec");
        MockSource source = consume(node, topic);
        MockFlowFile circling = source.take(2).get(1);
        source.stop();

        until(() -> {
            commit(node, circling);
            return source.trigger() > 0;
        });

        assertEquals(List.of(0), offsets(source.take(1)));
    }

    @Test
    void offsetsCanBeReadWhileAStartWaitsForTheRunBefore() {
        String topic = topicWith(1);
        MockNode node = node("Handover Wait", "1 min");
        MockSource source = consume(node, topic);
        source.take(1);
        source.stop();
        source.trigger();

        assertEquals(
                1,
                node.service
                        .session()
                        .reports()
                        .read(group, topic, OptionalInt.empty())
                        .getFirst()
                        .open()
                        .orElseThrow()
                        .deliveries());
    }

    private void awaitSplit(MockSource first, MockSource second) {
        until(() -> first.trigger() + second.trigger() == 0
                && probe.members(group).stream()
                                .filter(member ->
                                        member.assignment().topicPartitions().size() == 1)
                                .count()
                        == 2);
    }
}
