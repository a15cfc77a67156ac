package nifi.kafka.actions.processors;

import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.kafka.common.message.ApiVersionsResponseData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.ByteBufferAccessor;
import org.apache.kafka.common.protocol.MessageUtil;

/** Stands before a broker on loopback, and hides the versions of Kafka's protocol that know topic ids. */
final class OldProtocolProxy implements AutoCloseable {
    private static final Map<ApiKeys, Integer> LAST_WITHOUT_IDS = Map.of(
            ApiKeys.METADATA,
            9,
            ApiKeys.FETCH,
            12,
            ApiKeys.PRODUCE,
            9,
            ApiKeys.OFFSET_COMMIT,
            8,
            ApiKeys.OFFSET_FETCH,
            7);

    private final ServerSocket server = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    private final Queue<Socket> sockets = new ConcurrentLinkedQueue<>();
    private volatile boolean hiding = true;

    OldProtocolProxy() throws IOException {}

    String address() {
        return "127.0.0.1:" + server.getLocalPort();
    }

    void forwardTo(int port) {
        untilClosed(() -> {
            Socket client = server.accept();
            Socket broker = new Socket(InetAddress.getLoopbackAddress(), port);
            sockets.addAll(List.of(client, broker));
            Map<Integer, Short> versionRequests = new ConcurrentHashMap<>();
            untilClosed(() -> {
                ByteBuffer request = read(client);
                if (request.getShort(0) == ApiKeys.API_VERSIONS.id && hiding) {
                    versionRequests.put(request.getInt(4), request.getShort(2));
                }
                write(broker, request);
            });
            untilClosed(() -> {
                ByteBuffer answer = read(broker);
                Short version = versionRequests.remove(answer.getInt(0));
                write(client, version == null ? redirected(answer, port) : withoutIds(answer, version));
            });
        });
    }

    /** As when the brokers are upgraded: clients connect again, and find the new versions. */
    void upgrade() throws IOException {
        hiding = false;
        disconnect();
    }

    @Override
    public void close() throws IOException {
        server.close();
        disconnect();
    }

    private void disconnect() throws IOException {
        for (Socket socket = sockets.poll(); socket != null; socket = sockets.poll()) {
            socket.close();
        }
    }

    /** The broker names its own address, which would lead clients past the proxy. */
    private ByteBuffer redirected(ByteBuffer answer, int port) {
        String bytes = new String(answer.array(), StandardCharsets.ISO_8859_1);
        return ByteBuffer.wrap(bytes.replace(hostAndPort(port), hostAndPort(server.getLocalPort()))
                .getBytes(StandardCharsets.ISO_8859_1));
    }

    private static String hostAndPort(int port) {
        return "127.0.0.1"
                + new String(ByteBuffer.allocate(Integer.BYTES).putInt(port).array(), StandardCharsets.ISO_8859_1);
    }

    private static ByteBuffer withoutIds(ByteBuffer answer, short version) {
        int correlation = answer.getInt();
        ApiVersionsResponseData data = new ApiVersionsResponseData(new ByteBufferAccessor(answer), version);
        data.apiKeys().remove(data.apiKeys().find(ApiKeys.DESCRIBE_TOPIC_PARTITIONS.id));
        LAST_WITHOUT_IDS.forEach((api, last) -> data.apiKeys().find(api.id).setMaxVersion(last.shortValue()));
        ByteBuffer body = MessageUtil.toByteBufferAccessor(data, version).buffer();
        return ByteBuffer.allocate(Integer.BYTES + body.remaining())
                .putInt(correlation)
                .put(body);
    }

    private static ByteBuffer read(Socket socket) throws IOException {
        DataInputStream in = new DataInputStream(socket.getInputStream());
        return ByteBuffer.wrap(in.readNBytes(in.readInt()));
    }

    private static void write(Socket socket, ByteBuffer frame) throws IOException {
        socket.getOutputStream()
                .write(ByteBuffer.allocate(Integer.BYTES + frame.capacity())
                        .putInt(frame.capacity())
                        .put(frame.array())
                        .array());
    }

    private interface Step {
        void run() throws IOException;
    }

    private static void untilClosed(Step step) {
        Thread.ofPlatform().daemon().start(() -> {
            try {
                while (true) {
                    step.run();
                }
            } catch (IOException closed) {
                return;
            }
        });
    }
}
