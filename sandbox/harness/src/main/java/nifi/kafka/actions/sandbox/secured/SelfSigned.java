package nifi.kafka.actions.sandbox.secured;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Makes PKCS12 files with one self-signed certificate each. */
final class SelfSigned {
    private SelfSigned() {}

    /** Each certificate's common name is its file's name without the ending. The values are the hosts that it is for. */
    static void create(Map<Path, String> hostsByFile, String password) throws IOException {
        List<Process> running = new ArrayList<>();
        for (Map.Entry<Path, String> file : hostsByFile.entrySet()) {
            String name =
                    file.getKey().getFileName().toString().replace(".p12", "").toLowerCase(Locale.ROOT);
            running.add(new ProcessBuilder(
                            Path.of(System.getProperty("java.home"), "bin", "keytool")
                                    .toString(),
                            "-genkeypair",
                            "-keyalg",
                            "EC",
                            "-dname",
                            "CN=" + name,
                            "-ext",
                            "san=" + file.getValue(),
                            "-keystore",
                            file.getKey().toString(),
                            "-storepass",
                            password)
                    .redirectErrorStream(true)
                    .start());
        }
        for (Process keytool : running) {
            if (keytool.onExit().join().exitValue() != 0) {
                throw new IOException(
                        "keytool failed: " + keytool.inputReader().lines().toList());
            }
        }
    }
}
