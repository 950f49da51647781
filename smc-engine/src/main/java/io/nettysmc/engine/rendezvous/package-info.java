/**
 * Finds the other end of a TCP connection beside the stream, and proves that it is that end. It knows no fabric: what
 * it yields is a proven peer, with which a fabric can negotiate.
 *
 * <p>The <b>side channel</b> is an abstract Unix socket named after the connection within one network namespace, a Unix
 * socket in the shared directory between containers, and UDP with the connection's addresses and ports between hosts.
 * At a Unix socket the first end to come listens, and the second connects and speaks first. The first of the three uses
 * {@code PossessionProof}, and the others {@code TokenProof}.
 *
 * <p>One version number, the first byte of each end's first message, covers all messages, records and layouts of shared
 * memory. Ends that differ stay on TCP, and have written nothing to the stream.
 */
@NullMarked
package io.nettysmc.engine.rendezvous;

import org.jspecify.annotations.NullMarked;
