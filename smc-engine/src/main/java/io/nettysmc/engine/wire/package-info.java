/**
 * The messages of SMC-R version 2, as Linux lays them out: CLC for the handshake, LLC for link control and CDC for
 * cursors. They keep only the fields that this transport uses, and work on buffers of either byte order.
 *
 * <p>A GID is an {@link java.net.InetAddress} here, as on RoCE v2 it really is. A MAC is the low 48 bits of a long.
 *
 * <p>They are tested against a capture of two Linux 6.12 kernels. Reserved bytes are sent as zero, and ignored on
 * receipt. Our extensions use such bytes, but for a CDC's payload:
 *
 * <ul>
 *   <li>Byte 2 of a Proposal's version 2 part, and byte 51 of an Accept or Confirm: 0x01 uses the extensions, and 0x02
 *       requires a fabric.
 *   <li>A MAC with the multicast bit is an InfiniBand port. Byte 1 is 1 if it needs a global route header, and the
 *       P_Key and the LID follow.
 *   <li>Bytes 12 to 19 of DELETE LINK count the messages that the sender received on that link.
 *   <li>A CDC has the flags <i>left</i> and <i>disabled</i> in byte 25, and credits and the stream base in bytes 26 to
 *       35.
 * </ul>
 */
@NullMarked
package io.nettysmc.engine.wire;

import org.jspecify.annotations.NullMarked;
