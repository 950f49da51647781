/**
 * A connection's two rings, and the rules of SMC that govern them. It knows no fabric. The terms:
 *
 * <ul>
 *   <li><b>RMB</b>: the ring that an end receives in. The peer writes it.
 *   <li><b>sndbuf</b>: the ring that an end copies outgoing bytes to. On shared memory it is the peer's RMB itself.
 *   <li><b>cursor</b>: a place in an RMB, as a wrap count and an offset. The producer cursor says where the writer
 *       will write next, and the consumer cursor where the reader will read next.
 *   <li><b>CDC</b>: a snapshot of one end's cursors and flags, sent to the other.
 *   <li><b>window</b>: the room in the peer's RMB, as far as the writer knows.
 *   <li><b>count</b>: the number of bytes that have passed through a ring. Cursors are counts, abridged.
 *   <li><b>base</b>: the stream offset of a ring's byte, less its count. It grows when bytes travel by TCP.
 * </ul>
 */
@NullMarked
package io.nettysmc.engine.ring;

import org.jspecify.annotations.NullMarked;
