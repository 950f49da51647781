package io.nettysmc.engine.ring;

import io.nettysmc.engine.linux.Memory;
import io.nettysmc.engine.status.Refusal;

/** What a fabric gives one connection: memory for its rings, and a way to send CDCs. It belongs to one loop. */
public interface Conduit {

    ConduitTraits traits();

    Memory sndbuf();

    Memory rmb();

    int peerRmbSize();

    /** Starts calling {@code listener}, perhaps at once. */
    void open(Listener listener);

    /** Whether {@link #send} would leave at once. */
    boolean canSend();

    /** Asks for {@link Listener#onProgress} when {@link #canSend} may have become true, unless it is already. */
    void requestSend();

    /** Carries the sndbuf's new bytes and then a CDC to the peer, now or as soon as it can. */
    void send(Snapshot snapshot);

    /** Whether all that was sent has arrived. If not, {@link Listener#onProgress} follows. */
    boolean isSettled();

    /** Reports whatever has arrived, without waiting for the loop's next poll. */
    void poll();

    /** As {@link #poll}, but only if it is known, at next to no cost, that the peer has sent a final flag. */
    void pollIfPeerGone();

    /** What the two readers tell beyond their CDCs. */
    default ReaderReports readers() {
        return () -> Math.max(peerRmbSize(), 128 * 1024);
    }

    /** Whether other connections need the link beneath, so that {@link #abandon} would take their rings too. */
    default boolean sharesFateWithOthers() {
        return false;
    }

    /** Takes the link beneath for dead: {@link Listener#onFailure} is called before this returns. */
    void abandon(Refusal why);

    /**
     * Counts {@code bytes}, copied out of an RMB that is about to be released, against the peer's share of memory.
     * Returns the action that refunds them, which any thread may run.
     */
    Runnable charge(int bytes);

    /** Gives the memory back, as soon as the peer can no longer write it. No call to the listener follows. */
    void release();

    /** The fabric's reports. They only note facts, so they are safe in the middle of any call to the conduit. */
    interface Listener {
        /** A CDC as the peer wrote it, unchecked. */
        void onCdc(long producer, long consumer, int flags, long base);

        /** The peer's process has ended, and all its CDCs have been reported. */
        void onPeerGone();

        /** The peer's {@link Snapshot#origin} has changed. It comes before the CDC that brought it. */
        void onRewind(long origin);

        /** Asks for the memory of the next read, and of its answer, to be brought into this core's cache. */
        void prefetchExchange();

        /** Loads the cache line at which the next byte is, or will be. */
        void prefetchInput();

        /** Whether the peer is known to have read everything. */
        boolean isDrained();

        /** Makes {@link #isDrained} exact before long, since a reader does not report every read. It may send. */
        void askWhatPeerHasRead();

        /** The first {@code count} bytes are in the peer's RMB, and it will find them. */
        void onDelivered(long count);

        void onProgress();

        /** Whether {@link #onProgress} is worth waking a sleeping loop for. */
        boolean isAwaitingProgress();

        /** Nothing more will arrive or leave. All that did arrive has been reported. */
        void onFailure(Refusal why);
    }
}
