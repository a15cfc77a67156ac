package nifi.kafka.actions.sandbox.secured;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import nifi.kafka.actions.sandbox.host.Directories;
import nifi.kafka.actions.sandbox.host.Loopback;
import nifi.kafka.actions.sandbox.nifi.LocalNiFi;
import nifi.kafka.actions.sandbox.rest.NiFiException;

/** A NiFi with mutual TLS and the file authoriser. Its administrator may do everything, and the other users nothing. */
public final class SecuredNiFi implements AutoCloseable {
    private static final String PASSWORD = "store-password";
    private static final String ALIAS = "mykey";

    /** The holders of a certificate. */
    public enum User {
        NODE,
        ADMIN,
        OPERATOR,
        COLLEAGUE;

        String identity() {
            return "CN=" + name().toLowerCase(Locale.ROOT);
        }
    }

    private final Path directory = Directories.temporary("secured-nifi");
    private final KeyStore trusted = KeyStore.getInstance("PKCS12");
    private final LocalNiFi nifi;

    public SecuredNiFi(LocalNiFi.Builder builder) throws IOException, GeneralSecurityException {
        SelfSigned.create(
                Stream.of(User.values())
                        .collect(Collectors.toMap(this::file, user -> "dns:localhost,ip:" + Loopback.HOST)),
                PASSWORD);
        trusted.load(null, null);
        for (User user : User.values()) {
            trusted.setCertificateEntry(user.name(), keys(user).getCertificate(ALIAS));
        }
        Path truststore = directory.resolve("trusted.p12");
        try (OutputStream out = Files.newOutputStream(truststore)) {
            trusted.store(out, PASSWORD.toCharArray());
        }
        Map.of("keystore", file(User.NODE), "truststore", truststore)
                .forEach((store, file) -> builder.property("nifi.security." + store, file.toString())
                        .property("nifi.security." + store + "Type", "PKCS12")
                        .property("nifi.security." + store + "Passwd", PASSWORD));
        try (InputStream authorizers =
                Objects.requireNonNull(SecuredNiFi.class.getResourceAsStream("/nifi-conf/authorizers.xml"))) {
            builder.confFile("authorizers.xml", new String(authorizers.readAllBytes(), UTF_8));
        }
        nifi = builder.property("nifi.authorizer.configuration.file", "./conf/authorizers.xml")
                .property("nifi.security.user.authorizer", "managed")
                .https(login(User.ADMIN))
                .start();
        String root = "/process-groups/"
                + nifi.api()
                        .get("/flow/process-groups/root")
                        .at("/processGroupFlow/id")
                        .asText();
        grant("read", root, User.ADMIN);
        grant("write", root, User.ADMIN);
    }

    /** Its {@link LocalNiFi#api} is the administrator's. */
    public LocalNiFi nifi() {
        return nifi;
    }

    /** Gives the action on a resource, such as {@code /processors/<id>}, to these users and no other. */
    public void grant(String action, String resource, User... users) {
        Set<String> identities = Stream.of(users).map(User::identity).collect(Collectors.toSet());
        List<Map<String, String>> ids = nifi.api()
                .get("/tenants/users")
                .path("users")
                .valueStream()
                .filter(user ->
                        identities.contains(user.at("/component/identity").asText()))
                .map(user -> Map.of("id", user.path("id").asText()))
                .toList();
        Optional<JsonNode> existing = policy(action, resource);
        if (existing.isPresent()) {
            nifi.api().update("/policies/" + existing.get().path("id").asText(), Map.of("users", ids));
        } else {
            nifi.api()
                    .post(
                            "/policies",
                            Map.of(
                                    "revision",
                                    Map.of("version", 0),
                                    "component",
                                    Map.of("action", action, "resource", resource, "users", ids)));
        }
    }

    /** Trusts this NiFi, and shows it the user's certificate. */
    public SSLContext login(User user) throws IOException, GeneralSecurityException {
        KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        keys.init(keys(user), PASSWORD.toCharArray());
        TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        trust.init(trusted);
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
        return context;
    }

    @Override
    public void close() {
        nifi.close();
        Directories.delete(directory);
    }

    /** NiFi answers with an inherited policy, or with an error, if the resource has none of its own. */
    private Optional<JsonNode> policy(String action, String resource) {
        try {
            return Optional.of(nifi.api().get("/policies/" + action + resource))
                    .filter(policy -> policy.at("/component/resource").asText().equals(resource));
        } catch (NiFiException none) {
            return Optional.empty();
        }
    }

    private KeyStore keys(User user) throws IOException, GeneralSecurityException {
        return KeyStore.getInstance(file(user).toFile(), PASSWORD.toCharArray());
    }

    private Path file(User user) {
        return directory.resolve(user + ".p12");
    }
}
