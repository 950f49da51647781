package io.nettysmc.engine.stream;

import io.nettysmc.engine.loop.FaultScope;

/**
 * A {@link Connection}'s path by TCP, for the meetings and handshakes that have a part in it.
 *
 * @param socket for proofs and options. Only {@code input} and {@code output} read and write it
 * @param scope of the work that touches the stream. It is the connection's own
 */
public record TcpPath(
        TcpSocket socket,
        TcpInput input,
        TcpOutput output,
        RingPath beside,
        ReturnToPlain returnToPlain,
        FaultScope scope) {
    /** Whether the kernel has the whole stream: there are no rings, and no direction has records or has agreed to. */
    public boolean isAllPlain() {
        return !beside.hasRings() && output.isPlain() && input.isPlain() && !returnToPlain.holdsStream();
    }
}
