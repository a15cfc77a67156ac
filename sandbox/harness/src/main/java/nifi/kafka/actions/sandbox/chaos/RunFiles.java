package nifi.kafka.actions.sandbox.chaos;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import nifi.kafka.actions.sandbox.host.Directories;
import nifi.kafka.actions.sandbox.sink.SinkFile;

/** The files that the flows and the run share. */
record RunFiles(Path directory) {
    /** Deletes those of an earlier run. */
    static RunFiles startIn(Path directory) throws IOException {
        Directories.delete(directory);
        RunFiles files = new RunFiles(directory);
        for (Protocol protocol : Protocol.values()) {
            Files.createDirectories(files.replayRequests(protocol));
        }
        return files;
    }

    SinkFile sink(Protocol protocol, Sink sink) {
        return new SinkFile(of(protocol, sink.label()));
    }

    SinkFile reconcileReports(Protocol protocol) {
        return new SinkFile(of(protocol, "reports"));
    }

    /** A folder. A file in it asks for a replay of the topic that it is named after. */
    Path replayRequests(Protocol protocol) {
        return of(protocol, "replay-requests");
    }

    SinkFile replayReports(Protocol protocol) {
        return new SinkFile(of(protocol, "replays"));
    }

    private Path of(Protocol protocol, String ending) {
        return directory.resolve(protocol.group() + "." + ending);
    }
}
