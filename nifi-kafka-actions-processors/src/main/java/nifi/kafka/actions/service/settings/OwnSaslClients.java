package nifi.kafka.actions.service.settings;

import java.security.Provider;
import java.security.Security;
import java.util.Arrays;
import java.util.Map;
import java.util.UUID;
import javax.security.auth.callback.CallbackHandler;
import javax.security.sasl.SaslClient;
import javax.security.sasl.SaslClientFactory;
import org.apache.kafka.common.security.oauthbearer.internals.OAuthBearerSaslClient;
import org.jspecify.annotations.Nullable;

/**
 * Lets OAUTHBEARER work beside another NAR's copy of Kafka. SASL providers belong to the whole JVM, and Kafka's throws
 * for the clients of every copy but the one that came first. This one goes ahead of it and serves only this NAR.
 */
final class OwnSaslClients implements SaslClientFactory {
    private static final String TYPE = "SaslClientFactory";
    private static final Provider PROVIDER = new Registration();

    private OwnSaslClients() {}

    /** Does nothing the second time. */
    static void install() {
        long others = Arrays.stream(Security.getProviders())
                .takeWhile(provider -> provider.getService(TYPE, SecurityProperties.OAUTHBEARER) == null)
                .count();
        Security.insertProviderAt(PROVIDER, (int) others + 1);
    }

    @Override
    public @Nullable SaslClient createSaslClient(
            String[] mechanisms,
            String authorizationId,
            String protocol,
            String server,
            Map<String, ?> properties,
            CallbackHandler handler) {
        return handler instanceof ProvidedTokens ours ? new OAuthBearerSaslClient(ours) : null;
    }

    @Override
    public String[] getMechanismNames(Map<String, ?> properties) {
        return new String[] {SecurityProperties.OAUTHBEARER};
    }

    private static final class Registration extends Provider {
        /** Two versions of this NAR in one NiFi each need a name of their own. */
        Registration() {
            super("NiFiKafkaActions-" + UUID.randomUUID(), "1", "OAUTHBEARER for the clients of one NAR");
            putService(
                    new Service(
                            this, TYPE, SecurityProperties.OAUTHBEARER, OwnSaslClients.class.getName(), null, null) {
                        @Override
                        public Object newInstance(Object parameter) {
                            return new OwnSaslClients();
                        }
                    });
        }
    }
}
