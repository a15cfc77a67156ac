package nifi.kafka.actions.sandbox.chaos;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.util.EnumMap;
import java.util.Map;
import nifi.kafka.actions.sandbox.flow.Flow;
import nifi.kafka.actions.sandbox.flow.Processor;
import nifi.kafka.actions.sandbox.flow.Service;
import nifi.kafka.actions.sandbox.flow.Types;
import nifi.kafka.actions.sandbox.rest.NiFiApi;

/** Replays dead letters with ManageDeadLetters. A file sets it off, so that starting the flow replays nothing. */
final class Replays {
    private Replays() {}

    static void addTo(Flow flow, Service session, Protocol protocol, RunFiles files) {
        Processor replay = flow.processor("Replay", Types.MANAGE_DEAD_LETTERS)
                .every("200 ms")
                .penalty("2 sec")
                .set("Kafka Session", session)
                .set("Consumer Group ID", protocol.group())
                .set("Topic", "${filename}")
                .set("Action", "Replay");
        flow.processor("Replay requests", Types.standard("GetFile"))
                .primaryNodeOnly()
                .every("200 ms")
                .set("Input Directory", files.replayRequests(protocol).toString())
                .to(replay, "success");
        replay.to(replay, "failure");
        replay.to(
                files.replayReports(protocol)
                        .recordLine(flow, "Replay report", "${filename} ${kafka.dead.letters.changed}")
                        .terminate("success"),
                "success");
    }

    /** Replays all outstanding letters of both groups. Returns once they are chosen, and before they reach the sinks. */
    static void begin(RunFiles files, Witness witness) {
        Map<Protocol, Integer> reportsDue = new EnumMap<>(Protocol.class);
        for (Protocol protocol : Protocol.values()) {
            reportsDue.put(protocol, files.replayReports(protocol).lines().size() + Events.TOPICS.size());
            witness.judge(protocol).replayBegins();
            Events.TOPICS.forEach(topic -> request(files, protocol, topic));
        }
        reportsDue.forEach((protocol, due) -> NiFiApi.await("the replay reports of group " + protocol.group())
                .until(() -> files.replayReports(protocol).lines().size() >= due));
        witness.lookToTheEnd();
        reportsDue.keySet().forEach(protocol -> witness.judge(protocol).replayHasChosen());
    }

    private static void request(RunFiles files, Protocol protocol, String topic) {
        try {
            Files.createFile(files.replayRequests(protocol).resolve(topic));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
