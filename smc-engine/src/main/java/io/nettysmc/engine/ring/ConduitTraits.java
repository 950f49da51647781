package io.nettysmc.engine.ring;

import io.nettysmc.engine.status.Counter;
import io.nettysmc.engine.status.StreamPath;

/**
 * How a fabric's conduits behave, as far as the rings and the stream must know.
 *
 * @param sndbufIsPeerRmb whether bytes are written in place, and so arrive as they are published. Then they outlive
 *     their writer, so that a bare FIN proves the end, an empty ring can be rewound, and an end can give up its rings
 *     without waiting for the other
 * @param maxStallNanos how long a shut window is waited for. A reader that is merely behind opens it well within this
 */
public record ConduitTraits(
        StreamPath path, boolean sndbufIsPeerRmb, long maxStallNanos, Counter bytesSent, Counter bytesReceived) {}
