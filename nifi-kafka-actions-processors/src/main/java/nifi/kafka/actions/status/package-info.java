/**
 * What the status page shows of one ConsumeEvents. It runs on the web server's threads, changes nothing, and asks nobody
 * until the page does. It holds no payload, key or secret. Authorising the viewer is the caller's job.
 */
@NullMarked
package nifi.kafka.actions.status;

import org.jspecify.annotations.NullMarked;
