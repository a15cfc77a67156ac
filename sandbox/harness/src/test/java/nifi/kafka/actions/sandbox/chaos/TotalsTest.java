package nifi.kafka.actions.sandbox.chaos;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TotalsTest {
    @Test
    void runsAddUpAndAFailedOneShows(@TempDir Path scratch) throws IOException {
        Path file = scratch.resolve("runs.txt");
        var clean = new Judge.Verdict(100, 99, 1, 0, 7, List.of(), List.of(), List.of());
        var faulty = new Judge.Verdict(100, 97, 1, 0, 0, List.of(3, 4), List.of(3, 4, 5), List.of(6));

        new Totals(file).add(1, true, List.of(Fault.NODE_KILLED, Fault.NETWORK_CUT), List.of(clean, clean));
        new Totals(file).add(-2, false, List.of(Fault.NODE_KILLED), List.of(clean, faulty));

        String sums = new Totals(file).sums();
        String expected = "runs=2 failed=1 faults=3 events=200 lost=2 early=3 misplaced=1 duplicates=21 node-killed=2 ";
        assertTrue(sums.startsWith(expected), sums);
        assertEquals(2, Files.readAllLines(file).size());
    }
}
