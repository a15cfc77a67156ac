package nifi.kafka.actions.service.settings;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import nifi.kafka.actions.kafka.NarClassLoader;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigException;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.ValidationContext;
import org.apache.nifi.components.ValidationResult;
import org.apache.nifi.context.PropertyContext;
import org.apache.nifi.controller.ConfigurationContext;
import org.apache.nifi.expression.ExpressionLanguageScope;

/** The Kafka client settings that a user types: the broker list, and the dynamic properties. */
public final class ClientSettings {
    private static final Pattern SERVER = Pattern.compile("(\\w+://)?([\\w.%-]+|\\[[\\w:.%]+]):(\\d{1,5})");
    private static final int MAX_PORT = 65_535;

    /** Kafka's definitions load classes by name, and NiFi may first come here with a class loader of its own. */
    private static final Map<String, ConfigDef.ConfigKey> KNOWN = NarClassLoader.call(
            () -> Stream.of(ConsumerConfig.configDef(), ProducerConfig.configDef(), AdminClientConfig.configDef())
                    .flatMap(definition -> definition.configKeys().values().stream())
                    .collect(Collectors.toUnmodifiableMap(key -> key.name, key -> key, (first, second) -> first)));

    private static final String AS_BYTES = "events are read and parked as bytes, unchanged";
    private static final Map<String, String> REFUSED = Map.ofEntries(
            Map.entry("enable.auto.commit", "it would commit events that are not done"),
            Map.entry("auto.offset.reset", "it would skip events in silence; use Starting Position on ConsumeEvents"),
            Map.entry("group.id", "each ConsumeEvents names its own Consumer Group ID"),
            Map.entry("key.deserializer", AS_BYTES),
            Map.entry("value.deserializer", AS_BYTES),
            Map.entry("key.serializer", AS_BYTES),
            Map.entry("value.serializer", AS_BYTES),
            Map.entry("interceptor.classes", "an interceptor could drop events that would then be committed"),
            Map.entry("acks", "a dead letter counts only when all replicas have it"),
            Map.entry("transactional.id", "dead letters are written outside transactions"),
            Map.entry("bootstrap.servers", "the property Bootstrap Servers sets it"));

    /** The broker decides these under {@code group.protocol=consumer}, and the client refuses them. */
    private static final List<String> CLASSIC_ONLY = List.of(
            ConsumerConfig.PARTITION_ASSIGNMENT_STRATEGY_CONFIG,
            ConsumerConfig.HEARTBEAT_INTERVAL_MS_CONFIG,
            ConsumerConfig.SESSION_TIMEOUT_MS_CONFIG);

    private ClientSettings() {}

    /** The broker list as Kafka takes it: commas alone between the entries. */
    static String servers(String typed) {
        return Pattern.compile("[,;\\h\\v]+")
                .splitAsStream(typed)
                .filter(server -> !server.isEmpty())
                .collect(Collectors.joining(","));
    }

    static ValidationResult validateServers(String subject, String input, ValidationContext context) {
        String servers = servers(
                context.newPropertyValue(input).evaluateAttributeExpressions().getValue());
        return result(
                subject,
                Arrays.stream(servers.split(",", -1))
                        .filter(server -> {
                            Matcher parts = SERVER.matcher(server);
                            return !parts.matches() || Integer.parseInt(parts.group(3)) > MAX_PORT;
                        })
                        .findFirst()
                        .map(server -> "'" + server + "' is not of the form host:port"));
    }

    /** A setting that Kafka treats as a password is sensitive whether or not the user says so. */
    public static PropertyDescriptor descriptor(String typedName) {
        ConfigDef.ConfigKey key = KNOWN.get(name(typedName));
        return new PropertyDescriptor.Builder()
                .name(typedName)
                .description("The Kafka client setting " + name(typedName) + ".")
                .dynamic(true)
                .sensitive(key != null && key.type == ConfigDef.Type.PASSWORD)
                .expressionLanguageSupported(ExpressionLanguageScope.ENVIRONMENT)
                .addValidator((subject, input, context) -> result(
                        subject,
                        problem(
                                name(typedName),
                                context.newPropertyValue(input)
                                        .evaluateAttributeExpressions()
                                        .getValue())))
                .build();
    }

    public static List<ValidationResult> validateTogether(ValidationContext context) {
        Map<String, Object> settings = read(context, context.getProperties().keySet());
        boolean consumerProtocol = "consumer".equals(settings.get(ConsumerConfig.GROUP_PROTOCOL_CONFIG));
        return settings.keySet().stream()
                .map(name -> result(
                        name,
                        consumerProtocol && CLASSIC_ONLY.contains(name)
                                ? Optional.of(
                                        "the broker decides it under group.protocol=consumer; remove one of the two")
                                : SecuritySettings.whyIgnored(name, context)))
                .toList();
    }

    /** The dynamic properties that neither Kafka nor this service knows. */
    public static List<String> unknownNames(ConfigurationContext context) {
        return read(context).keySet().stream()
                .filter(name -> !KNOWN.containsKey(name) && !name.startsWith(ProvidedTokens.EXTENSION_PREFIX))
                .sorted()
                .toList();
    }

    static Map<String, Object> read(ConfigurationContext context) {
        return read(context, context.getProperties().keySet());
    }

    private static Map<String, Object> read(PropertyContext context, Set<PropertyDescriptor> properties) {
        Map<String, Object> settings = new HashMap<>();
        for (PropertyDescriptor property : properties) {
            String value = property.isDynamic()
                    ? context.getProperty(property)
                            .evaluateAttributeExpressions()
                            .getValue()
                    : null;
            if (value != null) {
                String name = name(property.getName());
                settings.put(name, value(name, value));
            }
        }
        return settings;
    }

    /** Settings of plug-ins, which Kafka does not know, keep their letter case. */
    private static String name(String typed) {
        String lower = typed.strip().toLowerCase(Locale.ROOT);
        return KNOWN.containsKey(lower) ? lower : typed.strip();
    }

    /** Kafka takes the words of a fixed choice, such as {@code read_committed}, in lower case only. */
    private static String value(String name, String typed) {
        ConfigDef.ConfigKey key = KNOWN.get(name);
        if (key == null || key.type == ConfigDef.Type.PASSWORD) {
            return typed;
        }
        boolean choice =
                key.validator instanceof ConfigDef.ValidString || name.equals(ConsumerConfig.GROUP_PROTOCOL_CONFIG);
        return choice ? typed.strip().toLowerCase(Locale.ROOT) : typed.strip();
    }

    private static Optional<String> problem(String name, String typed) {
        Optional<String> refusal = Optional.ofNullable(REFUSED.get(name)).or(() -> SecuritySettings.whyRefused(name));
        if (refusal.isPresent()) {
            return refusal.map(reason -> name + " cannot be set: " + reason);
        }
        if (name.startsWith(ProvidedTokens.EXTENSION_PREFIX)) {
            return ProvidedTokens.extensionProblem(name, typed);
        }
        ConfigDef.ConfigKey key = KNOWN.get(name);
        if (key == null) {
            return Misspellings.nearest(name, KNOWN.keySet())
                    .map(meant -> "Kafka has no such setting, and would ignore it. Did you mean " + meant + "?");
        }
        try {
            Object parsed = NarClassLoader.call(() -> ConfigDef.parseType(name, value(name, typed), key.type));
            if (key.validator != null) {
                key.validator.ensureValid(name, parsed);
            }
            return Optional.empty();
        } catch (ConfigException invalid) {
            // Kafka's own message repeats the value, which the user may have marked as sensitive.
            return Optional.of("Kafka expects a value of type "
                    + key.type.name().toLowerCase(Locale.ROOT)
                    + (key.validator == null ? "" : " in " + key.validator));
        }
    }

    static ValidationResult result(String subject, Optional<String> problem) {
        return new ValidationResult.Builder()
                .subject(subject)
                .valid(problem.isEmpty())
                .explanation(problem.orElse(""))
                .build();
    }
}
