/**
 * The steps of Verify, on the caller's thread. They join no group and change nothing.
 */
@NullMarked
package nifi.kafka.actions.service.verify;

import org.jspecify.annotations.NullMarked;
