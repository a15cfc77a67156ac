package nifi.kafka.actions.processors.support;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.util.Objects;
import nifi.kafka.actions.service.settings.Descriptors;
import org.apache.nifi.components.DescribedValue;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.context.PropertyContext;

/** An enum whose constants are the values of a property. Each has a {@link Shown}, and the first is the default. */
public interface Choice extends DescribedValue {
    /** What flows store and the canvas shows. */
    @Retention(RetentionPolicy.RUNTIME)
    @interface Shown {
        String as();

        String means();
    }

    String name();

    static <E extends Enum<E> & Choice> PropertyDescriptor.Builder property(
            String name, Class<E> choices, String description) {
        return Descriptors.required(name, description)
                .allowableValues(choices)
                .defaultValue(choices.getEnumConstants()[0]);
    }

    static <E extends Enum<E> & Choice> E read(PropertyContext context, PropertyDescriptor property, Class<E> choices) {
        return context.getProperty(property).asAllowableValue(choices);
    }

    @Override
    default String getValue() {
        return shown().as();
    }

    @Override
    default String getDisplayName() {
        return shown().as();
    }

    @Override
    default String getDescription() {
        return shown().means();
    }

    private Shown shown() {
        try {
            return Objects.requireNonNull(getClass().getField(name()).getAnnotation(Shown.class));
        } catch (NoSuchFieldException notAnEnum) {
            throw new IllegalStateException(notAnEnum);
        }
    }
}
