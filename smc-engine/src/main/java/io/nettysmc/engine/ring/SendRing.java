package io.nettysmc.engine.ring;

import io.nettysmc.engine.linux.Memory;
import io.nettysmc.engine.status.Counter;
import io.nettysmc.engine.status.Counters;

/** The sending half: the sndbuf, and what is known of the peer's RMB. */
public final class SendRing {
    /** How far a ring is used before a drained one starts again: a page, so that a quiet connection touches no more. */
    private static final int REWIND_AFTER = 4096;

    /** Whether the peer is asked to report every read. */
    boolean updateRequested;

    private final Counters counters;
    private final Counter bytesSent;
    private final Memory sndbuf;
    private final int size;
    private final int peerSize;
    private final int rewindAfter;
    /** A count that lies at the start of the sndbuf. */
    private long origin;

    private long base;

    // Counts: peerConsumed <= delivered <= produced.
    private long peerConsumed;
    private long delivered;
    private long produced;

    SendRing(Memory sndbuf, int peerSize, ConduitTraits traits, Counters counters) {
        this.counters = counters;
        this.bytesSent = traits.bytesSent();
        this.sndbuf = sndbuf;
        this.size = sndbuf.size();
        this.peerSize = peerSize;
        this.rewindAfter = traits.sndbufIsPeerRmb() ? Math.min(REWIND_AFTER, size / 4) : Integer.MAX_VALUE;
    }

    long produced() {
        return produced;
    }

    long origin() {
        return origin;
    }

    long base() {
        return base;
    }

    /** The stream offset that follows the last byte put. */
    public long offset() {
        return base + produced;
    }

    /** Declares that the next byte put has the stream offset {@code offset}. The ring must be drained. */
    public void resumeAt(long offset) {
        base = offset - produced;
        updateRequested = false;
    }

    /** Whether the peer is known to have read everything. */
    public boolean isDrained() {
        return peerConsumed == produced;
    }

    public long peerConsumed() {
        return peerConsumed;
    }

    long cursor() {
        return Cursor.of(produced, peerSize);
    }

    /** The bytes that the peer is not known to have read. */
    public long unconsumed() {
        return produced - peerConsumed;
    }

    public int window() {
        return peerSize - (int) (produced - peerConsumed);
    }

    /** Bytes that stay in the sndbuf because they may have to be sent again. */
    public int unconfirmed() {
        return (int) (produced - delivered);
    }

    /** How much may be put now. Only what the window admits is taken, so the sndbuf never waits for the reader. */
    public int room() {
        return Math.min(window(), size - unconfirmed());
    }

    /** Copies {@code length} bytes, no more than {@link #room}, from an address. {@link Rings#send} tells the peer. */
    public void put(long source, int length) {
        int offset = (int) (produced - origin) & (size - 1);
        if (offset + length > rewindAfter && produced == peerConsumed) {
            // Requests and answers would otherwise creep through the whole ring, and miss the caches and the TLB.
            origin = produced;
            offset = 0;
        }
        int first = Math.min(length, size - offset);
        sndbuf.copyIn(offset, source, first);
        if (first < length) {
            sndbuf.copyIn(0, source + first, length - first);
        }
        produced += length;
        counters.add(bytesSent, length);
    }

    /** Takes the next byte's cache line for writing. Java can do that only by a store, so the ring must be drained. */
    void prefetch() {
        int offset = (int) (produced - origin) & (size - 1);
        sndbuf.putLongRelease(offset >= rewindAfter ? 0 : offset & -Long.BYTES, 0);
    }

    public void copyUnconfirmed(long target) {
        ReceiveRing.copyOut(sndbuf, delivered - origin, target, unconfirmed());
    }

    void onDelivered(long count) {
        delivered = Math.max(delivered, count);
    }

    /** Returns false for a cursor that no honest peer could send. A stale one is ignored. */
    boolean onConsumerCursor(long cursor) {
        long advance = Cursor.beyond(cursor, peerConsumed, peerSize);
        if (!Cursor.isValid(cursor, peerSize) || advance > produced - peerConsumed) {
            return false;
        }
        if (advance > 0) {
            peerConsumed += advance;
            // What was read has arrived. An answer can overtake our completion, and must not find us autocorked.
            onDelivered(peerConsumed);
        }
        return true;
    }
}
