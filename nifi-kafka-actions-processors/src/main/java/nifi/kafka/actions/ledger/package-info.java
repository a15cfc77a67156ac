/**
 * The safety argument: which offset may be committed, and what goes with it. Start at {@link
 * nifi.kafka.actions.ledger.Ledger}.
 *
 * <p>Nothing here has a thread, a clock or I/O. The mutable classes belong to the one thread that owns the partition.
 *
 * <p>Invariants:
 *
 * <ul>
 *   <li>The position never passes an open event, and only polled offsets are ever open.
 *   <li>A mark covers only offsets that are done or hold no event.
 *   <li>Every checkpoint covers all that the checkpoints before it covered, unless the broker has no room for their marks.
 *   <li>The decoders return nothing for text that they did not write, and never throw.
 * </ul>
 */
@NullMarked
package nifi.kafka.actions.ledger;

import org.jspecify.annotations.NullMarked;
