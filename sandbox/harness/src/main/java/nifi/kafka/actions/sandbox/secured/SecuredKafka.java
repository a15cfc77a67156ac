package nifi.kafka.actions.sandbox.secured;

import static nifi.kafka.actions.sandbox.broker.KafkaProbe.join;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import nifi.kafka.actions.sandbox.broker.KafkaProbe;
import nifi.kafka.actions.sandbox.broker.LocalKafka;
import nifi.kafka.actions.sandbox.host.Directories;
import nifi.kafka.actions.sandbox.host.Loopback;
import nifi.kafka.actions.sandbox.rest.NiFiApi;
import org.apache.kafka.clients.admin.ScramCredentialInfo;
import org.apache.kafka.clients.admin.ScramMechanism;
import org.apache.kafka.clients.admin.UserScramCredentialUpsertion;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclBindingFilter;
import org.apache.kafka.common.security.auth.SecurityProtocol;
import org.apache.kerby.kerberos.kerb.KrbException;

/** One broker with a listener for each kind of security. Every login is the user {@link #USER}, who starts with no ACL. */
public final class SecuredKafka implements AutoCloseable {
    public static final String USER = "nifi";

    /** Every secret here holds this, so that one search finds any of them however it was escaped. */
    public static final String SECRET_MARK = "hush7hush";

    public static final String PASSWORD = " a\"b\\c' ;=${d} //" + SECRET_MARK + "\\";
    public static final String STORE_PASSWORD = "store-" + SECRET_MARK;
    public static final String CLIENT_SECRET = "client-" + SECRET_MARK;

    /** The listeners. */
    public enum Port {
        MUTUAL(SecurityProtocol.SSL),
        /** Its certificate is for another host. */
        MISNAMED(SecurityProtocol.SSL),
        SASL(SecurityProtocol.SASL_SSL),
        /** Takes only PLAIN. */
        UNENCRYPTED(SecurityProtocol.SASL_PLAINTEXT);

        private final SecurityProtocol protocol;

        Port(SecurityProtocol protocol) {
            this.protocol = protocol;
        }
    }

    /** The holders of a self-signed certificate. Each one's PKCS12 file is also the truststore that trusts it alone. */
    public enum Holder {
        BROKER,
        STRANGER,
        NIFI
    }

    private final Path directory = Directories.temporary("secured");
    private final TokenEndpoint tokens = new TokenEndpoint(CLIENT_SECRET);
    private final Kdc kdc = new Kdc(directory);
    private final LocalKafka kafka;

    public SecuredKafka() throws IOException, KrbException {
        SelfSigned.create(
                Map.of(
                        Path.of(store(Holder.BROKER)),
                        "dns:localhost,ip:" + Loopback.HOST,
                        Path.of(store(Holder.STRANGER)),
                        "dns:stranger.test",
                        Path.of(store(Holder.NIFI)),
                        "dns:nifi.test"),
                STORE_PASSWORD);
        LocalKafka.Builder builder = LocalKafka.builder().settings(tls()).settings(sasl());
        for (Port port : Port.values()) {
            builder.listener(port.name(), port.protocol);
        }
        kafka = builder.setting("authorizer.class.name", "org.apache.kafka.metadata.authorizer.StandardAuthorizer")
                .setting("super.users", "User:ANONYMOUS")
                .setting("num.network.threads", "1")
                .start();
        for (ScramMechanism mechanism : List.of(ScramMechanism.SCRAM_SHA_256, ScramMechanism.SCRAM_SHA_512)) {
            join(probe().admin()
                    .alterUserScramCredentials(List.of(
                            new UserScramCredentialUpsertion(USER, new ScramCredentialInfo(mechanism, 4096), PASSWORD)))
                    .all());
        }
    }

    public String address(Port port) {
        return kafka.bootstrapServers(port.name());
    }

    /** The listener with no security, where everything is allowed. */
    public String plaintextAddress() {
        return kafka.bootstrapServers();
    }

    public KafkaProbe probe() {
        return kafka.probe();
    }

    public String store(Holder holder) {
        return directory.resolve(holder + ".p12").toString();
    }

    public TokenEndpoint tokens() {
        return tokens;
    }

    public Kdc kdc() {
        return kdc;
    }

    /** Leaves exactly these ACLs, and waits until the broker enforces them. */
    public void allowOnly(Collection<AclBinding> acls) {
        List<AclBindingFilter> others = acls().stream()
                .filter(acl -> !acls.contains(acl))
                .map(AclBinding::toFilter)
                .toList();
        join(probe().admin().deleteAcls(others).all());
        join(probe().admin().createAcls(acls).all());
        NiFiApi.await("the ACLs").until(this::acls, Set.copyOf(acls)::equals);
    }

    @Override
    public void close() throws KrbException {
        try (tokens;
                kdc) {
            kafka.close();
        }
        Directories.delete(directory);
    }

    private Set<AclBinding> acls() {
        return Set.copyOf(
                join(probe().admin().describeAcls(AclBindingFilter.ANY).values()));
    }

    private Map<String, String> tls() {
        return Map.of(
                "ssl.keystore.location",
                store(Holder.BROKER),
                "ssl.keystore.password",
                STORE_PASSWORD,
                "ssl.truststore.location",
                store(Holder.NIFI),
                "ssl.truststore.password",
                STORE_PASSWORD,
                "ssl.principal.mapping.rules",
                "RULE:^CN=(.*)$/$1/",
                "listener.name.mutual.ssl.client.auth",
                "required",
                "listener.name.misnamed.ssl.keystore.location",
                store(Holder.STRANGER));
    }

    private Map<String, String> sasl() {
        String plain = "org.apache.kafka.common.security.plain.PlainLoginModule required user_" + USER + "=\""
                + PASSWORD.replaceAll("[\"\\\\]", "\\\\$0") + "\";";
        String scram = "org.apache.kafka.common.security.scram.ScramLoginModule required;";
        Map<String, String> logins = Map.of(
                "PLAIN",
                plain,
                "SCRAM-SHA-256",
                scram,
                "SCRAM-SHA-512",
                scram,
                "OAUTHBEARER",
                "org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginModule required;",
                "GSSAPI",
                "com.sun.security.auth.module.Krb5LoginModule required isInitiator=false useKeyTab=true storeKey=true"
                        + " keyTab=\"" + kdc.keytab() + "\" principal=\"" + Kdc.BROKER_PRINCIPAL + "\";");
        Map<String, String> settings = new HashMap<>(Map.of(
                "sasl.enabled.mechanisms", String.join(",", logins.keySet()),
                "sasl.kerberos.service.name", "kafka",
                "sasl.kerberos.principal.to.local.rules", "RULE:[1:$1]",
                // With any limit here, a connection is cut when its token expires, unless it has logged in again.
                "listener.name.sasl.oauthbearer.connections.max.reauth.ms", "60000",
                "listener.name.unencrypted.sasl.enabled.mechanisms", "PLAIN",
                "listener.name.unencrypted.plain.sasl.jaas.config", plain));
        logins.forEach((mechanism, jaas) ->
                settings.put("listener.name.sasl." + mechanism.toLowerCase(Locale.ROOT) + ".sasl.jaas.config", jaas));
        return settings;
    }
}
