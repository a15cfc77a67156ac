package nifi.kafka.actions.service.settings;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.lang.reflect.Proxy;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.List;
import java.util.Map;
import javax.security.auth.callback.CallbackHandler;
import javax.security.sasl.Sasl;
import javax.security.sasl.SaslClient;
import nifi.kafka.actions.service.StandardKafkaSessionService;
import org.apache.kafka.common.security.JaasContext;
import org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginModule;
import org.apache.kafka.common.security.oauthbearer.internals.OAuthBearerSaslClientCallbackHandler;
import org.apache.nifi.controller.AbstractControllerService;
import org.apache.nifi.controller.ControllerService;
import org.apache.nifi.oauth2.AccessToken;
import org.apache.nifi.oauth2.OAuth2AccessTokenProvider;
import org.apache.nifi.reporting.InitializationException;
import org.apache.nifi.ssl.SSLContextProvider;
import org.apache.nifi.util.NoOpProcessor;
import org.apache.nifi.util.TestRunner;
import org.apache.nifi.util.TestRunners;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.slf4j.Logger;

class SecuritySettingsTest {
    private static final String TLS = "Security Protocol=SSL; SSL Context Service=tls";
    private static final String USER = "SASL Username=nifi; SASL Password=hush";
    private static final String SCRAM = "Security Protocol=SASL_SSL; SASL Mechanism=SCRAM-SHA-512; " + USER;
    private static final String OAUTH =
            "Security Protocol=SASL_SSL; SASL Mechanism=OAUTHBEARER; OAuth2 Access Token Provider Service=tokens";

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "SSL Context Service=tls | PLAINTEXT would ignore it and not encrypt",
                TLS + "; SASL Mechanism=PLAIN; " + USER + " | Security Protocol SSL would ignore it",
                OAUTH + "; " + USER + " | SASL Mechanism OAUTHBEARER would ignore it",
                "Security Protocol=SASL_SSL | SASL Mechanism is required",
                "Security Protocol=SASL_SSL; SASL Mechanism=PLAIN; SASL Username=nifi | SASL Password is required",
                "Security Protocol=SASL_SSL; SASL Mechanism=GSSAPI | Kerberos User Service is required",
                " Security.Protocol =SSL | the property Security Protocol sets it",
                SCRAM + "; sasl.mechanism=PLAIN | the property SASL Mechanism sets it",
                SCRAM + "; sasl.jaas.config=hush | make the login",
                SCRAM + "; sasl.password=hush | make the login",
                SCRAM + "; sasl.kerberos.ticket.renew.jitter=0.1 | without SASL Mechanism GSSAPI",
                SCRAM + "; sasl_extension_pool=hush | without SASL Mechanism OAUTHBEARER",
                OAUTH + "; sasl_extension_pool_2=hush | a name of letters",
                SCRAM + "; ssl.endpoint.identification.algorithm=none | host names are always verified",
                TLS + "; ssl.truststore.password=hush | the SSL Context Service decides",
                "ssl.truststore.location=trust.p12 | without Security Protocol SSL",
                "config.providers=file | read any file"
            })
    void refusesWhatWouldBeIgnoredOrUndoSecurityAndRepeatsNoSecret(String properties, String reason) {
        String problems = assertThrows(AssertionError.class, () -> assertValid(properties))
                .getMessage();

        assertTrue(problems.contains(reason), problems);
        assertFalse(problems.contains("hush"), problems);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                TLS,
                SCRAM,
                OAUTH + "; sasl_extension_logicalCluster=lkc-1",
                "Security Protocol=SSL; ssl.truststore.location=trust.p12",
                "SASL Mechanism=PLAIN"
            })
    void acceptsWhatWorks(String properties) throws InitializationException {
        assertValid(properties);
    }

    @ParameterizedTest
    @ValueSource(strings = {"a\"b", "ends in \\", "\\n\\101", "two\r\nlines", " x=\"y\"; // /* ", "pässwörd 密码"})
    void kafkaReadsAPasswordBackAsItWasTyped(String password) {
        JaasContext parsed = JaasContext.loadClientContext(
                Map.of("sasl.jaas.config", SecuritySettings.jaas("any.Module", Map.of("password", password))));

        assertEquals(
                Map.of("password", password),
                parsed.configurationEntries().getFirst().getOptions());
    }

    @Test
    void tokensWorkBesideAnotherNarsCopyOfKafkaAndLeaveThatOneWorking() throws Exception {
        URL[] jars = {jarOf(OAuthBearerLoginModule.class), jarOf(Logger.class)};
        try (URLClassLoader otherNar = new URLClassLoader(jars, ClassLoader.getPlatformClassLoader())) {
            Class.forName(OAuthBearerLoginModule.class.getName(), true, otherNar);
            ProvidedTokens ours = new ProvidedTokens();
            ours.configure(
                    ProvidedTokens.settings(new Tokens(), Map.of("sasl_extension_pool", "p1")),
                    "OAUTHBEARER",
                    List.of());

            String greeting = new String(client(ours).evaluateChallenge(new byte[0]), UTF_8);

            assertEquals("n,,\u0001auth=Bearer opaque\u0001pool=p1\u0001\u0001", greeting);
            assertNotNull(
                    client((CallbackHandler) otherNar.loadClass(OAuthBearerSaslClientCallbackHandler.class.getName())
                            .getConstructor()
                            .newInstance()));
        }
    }

    private static SaslClient client(CallbackHandler handler) throws Exception {
        return Sasl.createSaslClient(new String[] {"OAUTHBEARER"}, null, "kafka", "broker", Map.of(), handler);
    }

    private static URL jarOf(Class<?> type) {
        return type.getProtectionDomain().getCodeSource().getLocation();
    }

    private static void assertValid(String properties) throws InitializationException {
        TestRunner runner = TestRunners.newTestRunner(NoOpProcessor.class);
        for (var other : Map.of("tls", unusedTls(), "tokens", new Tokens()).entrySet()) {
            runner.addControllerService(other.getKey(), other.getValue());
            runner.enableControllerService(other.getValue());
        }
        StandardKafkaSessionService service = new StandardKafkaSessionService();
        runner.addControllerService("kafka", service);
        runner.setProperty(service, "Bootstrap Servers", "localhost:9092");
        for (String property : properties.split("; ")) {
            String[] pair = property.split("=", 2);
            runner.setProperty(service, pair[0], pair[1]);
        }
        runner.assertValid(service);
    }

    /** Validation never asks it for a context. */
    private static ControllerService unusedTls() {
        ControllerService plain = new AbstractControllerService() {};
        return (ControllerService) Proxy.newProxyInstance(
                SecuritySettingsTest.class.getClassLoader(),
                new Class<?>[] {SSLContextProvider.class},
                (proxy, method, arguments) -> method.invoke(plain, arguments));
    }

    private static final class Tokens extends AbstractControllerService implements OAuth2AccessTokenProvider {
        @Override
        public AccessToken getAccessDetails() {
            AccessToken token = new AccessToken();
            token.setAccessToken("opaque");
            return token;
        }
    }
}
