package nifi.kafka.actions.sandbox.host;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.util.List;
import org.junit.jupiter.api.Test;

class RelayTest {
    private static final int SILENCE_MILLIS = 200;
    private static final int PATIENCE_MILLIS = 30_000;

    @Test
    void aCutHoldsBothDirectionsBackUntilItIsMended() throws IOException {
        try (ServerSocket target = listen();
                Relay relay = new Relay(List.of(target.getLocalPort()));
                Socket client = connect(relay);
                Socket server = target.accept()) {
            client.getOutputStream().write(1);
            assertEquals(1, read(server, PATIENCE_MILLIS));

            relay.cut();
            client.getOutputStream().write(2);
            server.getOutputStream().write(3);
            assertThrows(SocketTimeoutException.class, () -> read(server, SILENCE_MILLIS));
            assertThrows(SocketTimeoutException.class, () -> read(client, SILENCE_MILLIS));

            relay.mend();
            assertEquals(2, read(server, PATIENCE_MILLIS));
            assertEquals(3, read(client, PATIENCE_MILLIS));
        }
    }

    @Test
    void aConnectionToATargetThatIsDownEnds() throws IOException {
        try (Relay relay = new Relay(List.of(Loopback.freePort()));
                Socket client = connect(relay)) {
            assertEquals(-1, read(client, PATIENCE_MILLIS));
        }
    }

    private static ServerSocket listen() throws IOException {
        return new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
    }

    private static Socket connect(Relay relay) throws IOException {
        return new Socket(InetAddress.getLoopbackAddress(), relay.ports().getFirst());
    }

    private static int read(Socket socket, int millis) throws IOException {
        socket.setSoTimeout(millis);
        return socket.getInputStream().read();
    }
}
