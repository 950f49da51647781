package io.nettysmc.engine.upgrade;

import io.nettysmc.engine.status.Refusal;
import java.io.IOException;
import java.nio.ByteBuffer;

/**
 * Meets one connection's peer beside the stream, proves it, and agrees on rings. It reports to its {@link Upgrade},
 * which keeps the time.
 */
public interface Negotiator {
    /** Starts an attempt, which ends in {@link Upgrade#succeed}, {@link Upgrade#fail} or {@link #cancel}. */
    void attempt() throws IOException;

    /** Cheaply finds out whether the peer is making an attempt, and joins it through {@link Upgrade#onPeerFound}. */
    void look() throws IOException;

    /** Ends the attempt, if there is one. The caller sees to any rings that were attached. */
    void cancel();

    /** A CLC message has come on the TCP stream. */
    default void onClc(ByteBuffer message) throws IOException {
        throw Refusal.violation("a CLC message came on a connection that does not use RDMA");
    }

    /** The peer has said on the TCP stream that it has lost its link. */
    default void onLinkLost() {}

    /** The connection has been woken while it is not on a fabric. */
    default void onWoken() throws IOException {}
}
