package io.nettysmc.engine.rendezvous;

import io.nettysmc.engine.loop.FaultScope;
import io.nettysmc.engine.loop.Loop;
import io.nettysmc.engine.status.Refusal;
import io.nettysmc.engine.stream.Connection;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** One way to find and prove one connection's peer. It lasts as long as the connection, on whichever loop. */
public interface Rendezvous {
    /**
     * Makes a rendezvous, which is on no loop yet.
     *
     * @param <P> what it knows of a proven peer
     */
    @FunctionalInterface
    interface Factory<P> {
        /**
         * Returns null if this way cannot reach the peer.
         *
         * @throws Refusal if it could, but for something that can be cured
         */
        @Nullable
        Rendezvous create(Connection connection, Endpoints ends, Listener<P> listener) throws IOException;
    }

    /**
     * Hears the outcome.
     *
     * @param <P> what is known of a proven peer
     */
    interface Listener<P> {
        /** The scope of the rendezvous's work. */
        FaultScope scope();

        /**
         * Lets {@code fd}, which has just been opened, be held for a peer that may never come, until the result is run.
         * Running that again does nothing.
         *
         * @throws Refusal if the process has no descriptor to spare for that
         */
        Runnable permitToWait(int fd) throws Refusal;

        /** Somebody has answered, and the proof may take a while. */
        void onPeerFound() throws Refusal;

        void onPeerProven(P peer) throws IOException;

        void onFailure(IOException cause);
    }

    /** Precedes every other call on {@code loop}. With null it follows {@link #cancel}, as the connection leaves. */
    void moveTo(@Nullable Loop loop);

    /** Looks for the peer until {@link #cancel}. If a fabric is {@code required}, it may spend more on that. */
    void start(boolean required) throws IOException;

    /** Cheaply finds out whether the peer is looking, and joins it if so. */
    void probe() throws IOException;

    void cancel();

    /** What has kept this end from meeting its peer, if it knows of more than silence. */
    @Nullable
    Refusal whyNotMet();

    /** Whether the peer may be on another host, so that a probe that has found nobody says nothing. */
    default boolean mayMissPeer() {
        return false;
    }

    /** The connection has been woken while it is not on a fabric. */
    default void onWoken() throws IOException {}
}
