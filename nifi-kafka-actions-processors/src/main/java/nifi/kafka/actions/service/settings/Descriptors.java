package nifi.kafka.actions.service.settings;

import org.apache.nifi.components.PropertyDescriptor;

/** The first steps of every property's builder. */
public final class Descriptors {
    private Descriptors() {}

    public static PropertyDescriptor.Builder optional(String name, String description) {
        return new PropertyDescriptor.Builder().name(name).description(description);
    }

    public static PropertyDescriptor.Builder required(String name, String description) {
        return optional(name, description).required(true);
    }
}
