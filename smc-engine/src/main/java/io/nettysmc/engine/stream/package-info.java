/**
 * A byte stream over a TCP socket and, at times, a pair of rings. It knows no fabric.
 *
 * <p>Every byte has a <b>stream offset</b>. The TCP stream starts <b>plain</b>, holding nothing but the application's
 * bytes, and turns to <b>records</b> at a {@link io.nettysmc.engine.stream.InputBoundary} once the peer is known to
 * speak SMC. Records and rings both state the offsets of their bytes. The reader takes the next byte from whichever
 * has it and drops repeats, so a direction can change path at any offset, and the writer can repeat whatever it is
 * unsure of.
 */
@NullMarked
package io.nettysmc.engine.stream;

import org.jspecify.annotations.NullMarked;
