package nifi.kafka.actions.sandbox.system;

import static nifi.kafka.actions.sandbox.system.SystemTest.await;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import nifi.kafka.actions.sandbox.flow.Flow;
import nifi.kafka.actions.sandbox.flow.Types;
import nifi.kafka.actions.sandbox.host.Directories;
import nifi.kafka.actions.sandbox.nifi.LocalNiFi;
import nifi.kafka.actions.sandbox.rest.LiveGroup;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * A provenance repository that shows its events late, or loses them. Each test needs a NiFi of its own, so
 * {@code ./run test ProvenanceStrainCheck} runs them and the suite does not.
 */
class ProvenanceStrainCheck {
    private static final String REPOSITORY = "nifi.provenance.repository.";
    private static final List<String> DIRECTORIES = List.of("default", "second", "third");
    private static final int MANY = 3_000;
    private static final int FEW = 10;
    private static final int RING = 1_000;

    /** Many times what a commit takes. */
    private static final Duration TIME_TO_COMMIT = Duration.ofSeconds(1);

    @TempDir
    Path scratch;

    @Test
    void threeDirectoriesWithQuickRolloverLoseNoDeliveryAndWipingThemCausesOnlyRepeats() throws IOException {
        LocalNiFi.Builder builder = LocalNiFi.builder()
                .property(REPOSITORY + "rollover.time", "1 sec")
                .property(REPOSITORY + "rollover.size", "100 KB");
        DIRECTORIES.forEach(
                name -> builder.property(REPOSITORY + "directory." + name, "./provenance_repository/" + name));
        try (LocalNiFi nifi = builder.start()) {
            TwoLineFlow busy = TwoLineFlow.halfHeldSplit(scratch);
            busy.produce(MANY);
            busy.upload(nifi::upload).start();

            busy.awaitFinished();
            busy.assertNothingRepeated();
            // The split's failures are auto-terminated, which the flow check rightly names.
            assertEquals(
                    List.of(),
                    busy.live().bulletins().stream()
                            .filter(it -> !it.message().contains("auto-terminates 'failure'"))
                            .toList());
            for (String name : DIRECTORIES) {
                assertTrue(eventFiles(nifi, name) > 1, name + " has rolled over");
            }

            TwoLineFlow fanOut = startWithBothBranchesHeld(nifi);
            nifi.awaitSaved(fanOut.live());
            nifi.stop();
            Directories.delete(nifi.directory().resolve("provenance_repository"));
            nifi.start();

            assertRepeatsABulletinAndNoEarlyCommit(fanOut);
        }
    }

    @Test
    void aVolatileRepositoryThatOverrunsCausesOnlyRepeats() {
        try (LocalNiFi nifi = LocalNiFi.builder()
                .property(REPOSITORY + "implementation", "org.apache.nifi.provenance.VolatileProvenanceRepository")
                .property(REPOSITORY + "buffer.size", Integer.toString(RING))
                .start()) {
            TwoLineFlow fanOut = startWithBothBranchesHeld(nifi);
            Flow flood = new Flow("Flood");
            flood.processor("Generate", Types.standard("GenerateFlowFile"))
                    .set("Batch Size", Integer.toString(5 * RING))
                    .terminate("success");
            LiveGroup live = nifi.upload(flood.definition());

            // With the task stopped, the ring is sure to overwrite events that were not read.
            nifi.lineageTasks().getFirst().stop();
            live.processor("Generate").runOnce();
            nifi.lineageTasks().getFirst().start();

            assertRepeatsABulletinAndNoEarlyCommit(fanOut);
        }
    }

    private TwoLineFlow startWithBothBranchesHeld(LocalNiFi nifi) {
        TwoLineFlow fanOut = TwoLineFlow.fanOut(scratch);
        fanOut.produce(FEW);
        fanOut.upload(nifi::upload)
                .startExcept("Free", "Held")
                .queueInto("Held")
                .awaitSize(FEW);
        return fanOut;
    }

    private static void assertRepeatsABulletinAndNoEarlyCommit(TwoLineFlow fanOut) {
        fanOut.live().processor("Free").start();

        fanOut.awaitDeliveredTimes(2);
        fanOut.awaitTaken("Commit", 2 * FEW);
        await().until(
                        fanOut.live()::bulletins,
                        bulletins -> bulletins.stream()
                                .anyMatch(bulletin -> bulletin.message().contains("provenance")));
        await().during(TIME_TO_COMMIT).untilAsserted(fanOut::assertNothingCommitted);

        fanOut.live().processor("Held").start();
        fanOut.awaitFinished();
    }

    private static long eventFiles(LocalNiFi nifi, String directory) throws IOException {
        try (Stream<Path> files = Files.list(nifi.directory().resolve("provenance_repository/" + directory))) {
            return files.filter(file -> file.toString().contains(".prov")).count();
        }
    }
}
