package nifi.kafka.actions.service.settings;

import java.time.Duration;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.CommonClientConfigs;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.controller.ConfigurationContext;
import org.apache.nifi.expression.ExpressionLanguageScope;
import org.apache.nifi.processor.util.StandardValidators;

/**
 * Where Kafka is and how to talk to it, as the service's properties say.
 *
 * @param security the protocol and the mechanism, for messages
 * @param settings for every Kafka client; they hold secrets
 */
public record Endpoint(String servers, boolean tls, String security, Duration timeout, Map<String, Object> settings) {
    public static final PropertyDescriptor BOOTSTRAP_SERVERS = Descriptors.required(
                    "Bootstrap Servers",
                    "The brokers to ask first, as host:port, separated by commas, semicolons or spaces.")
            .expressionLanguageSupported(ExpressionLanguageScope.ENVIRONMENT)
            .addValidator(ClientSettings::validateServers)
            .build();

    public static final PropertyDescriptor COMMIT_TIMEOUT = Descriptors.required(
                    "Commit Timeout",
                    "How long a FlowFile waits for Kafka to confirm its commit or dead letter before it goes to failure.")
            .defaultValue("30 sec")
            .addValidator(StandardValidators.createTimePeriodValidator(100, TimeUnit.MILLISECONDS, 1, TimeUnit.HOURS))
            .build();

    public static Endpoint read(ConfigurationContext context) {
        String servers = ClientSettings.servers(context.getProperty(BOOTSTRAP_SERVERS)
                .evaluateAttributeExpressions()
                .getValue());
        Map<String, Object> settings = ClientSettings.read(context);
        settings.putAll(SecuritySettings.read(context, settings));
        settings.put(CommonClientConfigs.BOOTSTRAP_SERVERS_CONFIG, servers);
        String mechanism = SecurityProperties.mechanism(context);
        return new Endpoint(
                servers,
                SecurityProperties.usesTls(context),
                SecurityProperties.protocol(context) + (mechanism.isEmpty() ? "" : " and " + mechanism),
                context.getProperty(COMMIT_TIMEOUT).asDuration(),
                Map.copyOf(settings));
    }

    @Override
    public String toString() {
        return servers + " over " + security;
    }
}
