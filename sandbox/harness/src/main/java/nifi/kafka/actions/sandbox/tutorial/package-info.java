/** The empty canvas and the topic that {@code docs/tutorial.md} begins with. */
@NullMarked
package nifi.kafka.actions.sandbox.tutorial;

import org.jspecify.annotations.NullMarked;
