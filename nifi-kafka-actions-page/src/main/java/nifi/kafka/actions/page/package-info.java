/** The status page's one source of data. It runs on NiFi's web threads. The page itself is in {@code src/main/webapp}. */
@NullMarked
package nifi.kafka.actions.page;

import org.jspecify.annotations.NullMarked;
