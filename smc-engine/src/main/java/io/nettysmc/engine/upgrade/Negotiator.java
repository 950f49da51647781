package io.nettysmc.engine.upgrade;

import io.nettysmc.engine.stream.ControlProtocol;
import java.io.IOException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Agrees on rings with one connection's proven peer, and reports to its {@link Negotiation}. It lasts as long as the
 * connection.
 *
 * @param <P> what it must know of the peer
 */
public interface Negotiator<P> {
    /** What follows {@link #prepare}. */
    @FunctionalInterface
    interface Step {
        void run() throws IOException;
    }

    /** The connection has come to the loop that has {@code fabric}, which is of the same class as the last. */
    void moveTo(Fabric<?> fabric);

    /** Finds what this end needs before the peer is worth looking for. Unless cancelled, it calls one of the two. */
    default void prepare(Step next, Consumer<IOException> onFailure) throws IOException {
        next.run();
    }

    /** The messages that it exchanges on the TCP stream, if any. */
    default @Nullable ControlProtocol controlProtocol() {
        return null;
    }

    /** Starts the handshake, which ends in {@link Negotiation#succeed}, {@link Negotiation#fail} or {@link #cancel}. */
    void onPeerProven(P peer) throws IOException;

    /** The connection has been woken while it is not on a fabric. */
    default void onWoken() throws IOException {}

    /** Ends the handshake, if there is one. The caller sees to any rings that were attached. */
    void cancel();
}
