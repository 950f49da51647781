/**
 * The messages of SMC-R version 2, as Linux lays them out: CLC for the handshake, LLC for link control and CDC for
 * cursors. They keep only the fields that this transport uses, and work on buffers of either byte order.
 *
 * <p>A GID is an {@link java.net.InetAddress} here, as on RoCE v2 it really is. A MAC is the low 48 bits of a long.
 */
@NullMarked
package io.nettysmc.engine.wire;

import org.jspecify.annotations.NullMarked;
