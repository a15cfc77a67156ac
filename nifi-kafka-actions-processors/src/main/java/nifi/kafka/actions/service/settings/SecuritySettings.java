package nifi.kafka.actions.service.settings;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import javax.security.auth.login.AppConfigurationEntry;
import org.apache.kafka.clients.CommonClientConfigs;
import org.apache.kafka.common.config.SaslConfigs;
import org.apache.kafka.common.config.types.Password;
import org.apache.kafka.common.security.plain.PlainLoginModule;
import org.apache.kafka.common.security.scram.ScramLoginModule;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.context.PropertyContext;
import org.apache.nifi.kerberos.SelfContainedKerberosUserService;
import org.apache.nifi.oauth2.OAuth2AccessTokenProvider;
import org.apache.nifi.ssl.SSLContextProvider;

/** Turns the {@link SecurityProperties} into Kafka client settings, and keeps dynamic properties from undoing them. */
final class SecuritySettings {
    private static final String HOST_NAMES =
            "host names are always verified; use a name that the broker's certificate holds";
    private static final Map<String, String> REFUSED = Map.of(
            "security.protocol", "the property Security Protocol sets it",
            "sasl.mechanism", "the property SASL Mechanism sets it",
            "sasl.kerberos.service.name", "the property Kerberos Service Name sets it",
            "sasl.kerberos.kinit.cmd", "it would let a flow run any program on NiFi's host",
            "config.providers", "it would let a flow read any file on NiFi's host; use a NiFi parameter",
            "ssl.endpoint.identification.algorithm", HOST_NAMES,
            "ssl.engine.factory.class", HOST_NAMES);

    private SecuritySettings() {}

    static Map<String, Object> read(PropertyContext context, Map<String, Object> dynamic) {
        Map<String, Object> settings = new HashMap<>();
        settings.put(CommonClientConfigs.SECURITY_PROTOCOL_CONFIG, SecurityProperties.protocol(context).name);
        if (hasSslContext(context)) {
            settings.putAll(ProvidedTls.settings(
                    context.getProperty(SecurityProperties.SSL_CONTEXT).asControllerService(SSLContextProvider.class)));
        }
        String mechanism = SecurityProperties.mechanism(context);
        if (!mechanism.isEmpty()) {
            settings.put(SaslConfigs.SASL_MECHANISM, mechanism);
            settings.putAll(
                    switch (mechanism) {
                        case SecurityProperties.PLAIN -> password(context, PlainLoginModule.class);
                        case SecurityProperties.GSSAPI -> kerberos(context);
                        case SecurityProperties.OAUTHBEARER ->
                            ProvidedTokens.settings(
                                    context.getProperty(SecurityProperties.TOKEN_PROVIDER)
                                            .asControllerService(OAuth2AccessTokenProvider.class),
                                    dynamic);
                        default -> password(context, ScramLoginModule.class);
                    });
        }
        return settings;
    }

    /** Why a dynamic property of this name can never be set, if so. */
    static Optional<String> whyRefused(String name) {
        if (REFUSED.containsKey(name)) {
            return Optional.of(REFUSED.get(name));
        }
        return name.startsWith("sasl.") && !name.startsWith("sasl.kerberos.")
                ? Optional.of("SASL Mechanism and the properties under it make the login")
                : Optional.empty();
    }

    /** Why a dynamic property of this name would have no effect beside the other properties, if so. */
    static Optional<String> whyIgnored(String name, PropertyContext context) {
        String mechanism = SecurityProperties.mechanism(context);
        if (name.startsWith("ssl.") && !SecurityProperties.usesTls(context)) {
            return Optional.of("it would be ignored without Security Protocol SSL or SASL_SSL");
        }
        if (name.startsWith("ssl.") && hasSslContext(context)) {
            return Optional.of("it would be ignored, because the SSL Context Service decides all of TLS");
        }
        if (name.startsWith("sasl.kerberos.") && !mechanism.equals(SecurityProperties.GSSAPI)) {
            return Optional.of("it would be ignored without SASL Mechanism GSSAPI");
        }
        if (name.startsWith(ProvidedTokens.EXTENSION_PREFIX) && !mechanism.equals(SecurityProperties.OAUTHBEARER)) {
            return Optional.of("it would be ignored without SASL Mechanism OAUTHBEARER");
        }
        return Optional.empty();
    }

    /** Every value is quoted, so Kafka's parser, whose errors repeat what they met, has nothing to stumble on. */
    static Password jaas(String loginModule, Map<String, ?> options) {
        return new Password(options.entrySet().stream()
                .map(option -> " " + option.getKey() + "=" + quote(String.valueOf(option.getValue())))
                .collect(Collectors.joining("", loginModule + " required", ";")));
    }

    private static Map<String, Object> password(PropertyContext context, Class<?> loginModule) {
        Map<String, String> options = Map.of(
                "username", text(context, SecurityProperties.USERNAME),
                "password", context.getProperty(SecurityProperties.PASSWORD).getValue());
        return Map.of(SaslConfigs.SASL_JAAS_CONFIG, jaas(loginModule.getName(), options));
    }

    /** Kafka logs in by itself with the service's entry, and so also renews the ticket. */
    private static Map<String, Object> kerberos(PropertyContext context) {
        AppConfigurationEntry entry = context.getProperty(SecurityProperties.KERBEROS_USER)
                .asControllerService(SelfContainedKerberosUserService.class)
                .createKerberosUser()
                .getConfigurationEntry();
        return Map.of(
                SaslConfigs.SASL_JAAS_CONFIG, jaas(entry.getLoginModuleName(), entry.getOptions()),
                SaslConfigs.SASL_KERBEROS_SERVICE_NAME, text(context, SecurityProperties.KERBEROS_SERVICE_NAME));
    }

    private static boolean hasSslContext(PropertyContext context) {
        return context.getProperty(SecurityProperties.SSL_CONTEXT).isSet();
    }

    private static String text(PropertyContext context, PropertyDescriptor property) {
        return context.getProperty(property)
                .evaluateAttributeExpressions()
                .getValue()
                .strip();
    }

    private static String quote(String value) {
        return '"'
                + value.replace("\\", "\\\\")
                        .replace("\"", "\\\"")
                        .replace("\n", "\\n")
                        .replace("\r", "\\r")
                + '"';
    }
}
