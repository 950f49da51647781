package io.nettysmc.engine.rendezvous;

import java.io.IOException;
import java.util.List;

/**
 * Carries one {@link Meeting}'s messages, to and from somebody who may be anybody.
 *
 * @param <P> what a fabric learns of the peer once that is proven
 */
interface SideChannel<P> {
    /** Takes what arrives. */
    @FunctionalInterface
    interface Receiver {
        /** It may take descriptors out of {@code fds}. The rest are closed. */
        void onMessage(MeetingMessage message, List<Integer> fds) throws IOException;
    }

    /** Starts to receive, and returns the proof that this kind of channel needs. */
    Proof open(Steps steps, Receiver receiver) throws IOException;

    /** Whether every message arrives, once and in order. Such a channel then serves the fabric's handshake. */
    boolean isReliable();

    void send(MeetingMessage message, int... fds) throws IOException;

    /**
     * Gives the receiver the next message or several, if any waits, and returns whether one did.
     *
     * @throws EOFException if the other end has left
     */
    boolean receive() throws IOException;

    /** Reports the proven peer. A reliable channel's socket goes with it, and {@link #close} then leaves that open. */
    void handOver(Meeting.Listener<P> listener) throws IOException;

    /** A second call does nothing. */
    void close();
}
