/**
 * Finds the other end of a TCP connection beside the stream, and proves that it is that end. It knows no fabric: what
 * it yields is a proven peer, with which a fabric can negotiate.
 */
@NullMarked
package io.nettysmc.engine.rendezvous;

import org.jspecify.annotations.NullMarked;
