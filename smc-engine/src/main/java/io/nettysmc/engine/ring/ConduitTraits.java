package io.nettysmc.engine.ring;

import io.nettysmc.engine.status.Counter;
import io.nettysmc.engine.status.StreamPath;

/**
 * How a fabric's conduits behave, as far as the rings and the stream must know.
 *
 * @param sndbufIsPeerRmb whether bytes are written in place. They then arrive as they are published, and an empty ring
 *     can be rewound
 * @param bytesOutliveWriter whether what was accepted arrives even if the writer dies, so that a bare FIN proves the
 *     end
 * @param leavesAlone whether an end can give up its rings without waiting for the other
 * @param maxStallNanos how long a shut window is waited for. A reader that is merely behind opens it well within this
 */
public record ConduitTraits(
        StreamPath path,
        boolean sndbufIsPeerRmb,
        boolean bytesOutliveWriter,
        boolean leavesAlone,
        long maxStallNanos,
        Counter bytesSent,
        Counter bytesReceived) {}
