package nifi.kafka.actions.sandbox.host;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Passes TCP connections on to loopback ports, and can be cut as a network can. While it is cut, nothing is refused and
 * nothing arrives. What was sent meanwhile arrives when it is mended, as it does when TCP sends it again.
 */
public final class Relay implements AutoCloseable {
    private static final int BACKLOG = 200;
    private static final int BUFFER_BYTES = 16 << 10;

    private final Set<Closeable> sockets = ConcurrentHashMap.newKeySet();
    private final List<Integer> ports;
    private volatile CompletableFuture<Boolean> mended = CompletableFuture.completedFuture(true);

    /** Listens on a free port for each of the targets. */
    public Relay(List<Integer> targetPorts) {
        ports = targetPorts.stream().map(this::listenFor).toList();
    }

    /** Returns the ports to connect to, in the order of their targets. */
    public List<Integer> ports() {
        return ports;
    }

    public synchronized void cut() {
        if (mended.isDone()) {
            mended = new CompletableFuture<>();
        }
    }

    public synchronized void mend() {
        mended.complete(true);
    }

    @Override
    public void close() {
        sockets.forEach(this::discard);
        mend();
    }

    private int listenFor(int target) {
        try {
            ServerSocket server = new ServerSocket(Loopback.freePort(), BACKLOG, InetAddress.getLoopbackAddress());
            sockets.add(server);
            spawn(() -> accept(server, target));
            return server.getLocalPort();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void accept(ServerSocket server, int target) {
        try {
            while (!server.isClosed()) {
                Socket client = server.accept();
                sockets.add(client);
                spawn(() -> connect(client, target));
            }
        } catch (IOException closed) {
            discard(server);
        }
    }

    private void connect(Socket client, int target) {
        mended.join();
        try {
            Socket server = new Socket(InetAddress.getLoopbackAddress(), target);
            sockets.add(server);
            spawn(() -> copy(server, client));
            copy(client, server);
        } catch (IOException targetIsDown) {
            discard(client);
        }
    }

    private void copy(Socket from, Socket to) {
        byte[] buffer = new byte[BUFFER_BYTES];
        try {
            to.setTcpNoDelay(true);
            InputStream input = from.getInputStream();
            OutputStream output = to.getOutputStream();
            for (int length = input.read(buffer); length >= 0; length = input.read(buffer)) {
                mended.join();
                output.write(buffer, 0, length);
            }
        } catch (IOException broken) {
            discard(from);
        }
        // The end of a connection does not cross a cut either.
        mended.join();
        discard(from);
        discard(to);
    }

    private void discard(Closeable socket) {
        sockets.remove(socket);
        try {
            socket.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static void spawn(Runnable work) {
        Thread.ofPlatform().name("relay").daemon().start(work);
    }
}
