package nifi.kafka.actions.sandbox.demo;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import nifi.kafka.actions.sandbox.host.Directories;

/** The bank's archive: a folder with a file for each transaction, named by the id of its event. */
final class Archive implements AutoCloseable {
    private final Path directory = Directories.temporary("archive");

    String path() {
        return directory.toString();
    }

    long stored() {
        return eventIds().size();
    }

    /** Deletes one transaction, and returns the id of its event. */
    String loseOne() throws IOException {
        String eventId = eventIds().getFirst();
        Files.delete(directory.resolve(eventId));
        return eventId;
    }

    @Override
    public void close() {
        Directories.delete(directory);
    }

    private List<String> eventIds() {
        try (Stream<Path> files = Files.list(directory)) {
            // PutFile writes under a name that starts with a dot, and then renames.
            return files.map(file -> file.getFileName().toString())
                    .filter(name -> !name.startsWith("."))
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
