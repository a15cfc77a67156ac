package nifi.kafka.actions.processors.output;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import org.apache.nifi.logging.ComponentLog;

/** The log for Record Readers and Writers. Their messages quote payloads, so they pass only at the debug level. */
final class QuietLog {
    private QuietLog() {}

    static ComponentLog of(ComponentLog log) {
        InvocationHandler handler = (proxy, method, arguments) ->
                method.getReturnType() == void.class && !log.isDebugEnabled() ? null : method.invoke(log, arguments);
        return (ComponentLog) Proxy.newProxyInstance(
                ComponentLog.class.getClassLoader(), new Class<?>[] {ComponentLog.class}, handler);
    }
}
