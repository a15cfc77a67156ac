package nifi.kafka.actions.metrics;

import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import nifi.kafka.actions.api.Clock;

/** The figures that only a processor's run can count. Each stays until the next run, or the end of the service. */
public final class AuditFigures {
    private static final String LETTERS = "dead-letter-metrics";

    private record Figure(long count, long at) {}

    private final Map<Beans.Name, Figure> latest = new ConcurrentHashMap<>();
    private final Beans beans;
    private final Clock clock;

    AuditFigures(Beans beans, Clock clock) {
        this.beans = beans;
        this.clock = clock;
    }

    /** Takes all outstanding letters, by the partition of their original. A partition that is left out has none. */
    public synchronized void publishOutstandingLetters(String group, String topic, Map<Integer, Long> byPartition) {
        latest.replaceAll((bean, before) -> {
            boolean isLeftOut = bean.equals(new Beans.Name(LETTERS, group, topic, "partition", bean.lastValue()))
                    && !byPartition.containsKey((Integer) bean.lastValue());
            return isLeftOut ? new Figure(0, clock.millis()) : before;
        });
        byPartition.forEach((partition, letters) ->
                publish(new Beans.Name(LETTERS, group, topic, "partition", partition), "outstanding-letters", letters));
    }

    /** Each processor has a figure of its own, because several may check one topic against different sinks. */
    public void publishLosses(String group, String topic, String processorId, long losses) {
        publish(new Beans.Name("reconcile-metrics", group, topic, "processor", processorId), "lost-events", losses);
    }

    private void publish(Beans.Name bean, String attribute, long count) {
        latest.put(bean, new Figure(count, clock.millis()));
        beans.add(bean, attribute, () -> (double) figure(bean).count());
        beans.add(
                bean,
                attribute + "-age-seconds",
                () -> Beans.seconds(
                        Duration.ofMillis(clock.millis() - figure(bean).at())));
    }

    private Figure figure(Beans.Name bean) {
        return Objects.requireNonNull(latest.get(bean));
    }
}
