package io.nettysmc.engine.ring;

import io.nettysmc.engine.linux.Memory;

/** The receiving half: the RMB, and the rule for when to tell the peer how much of it has been read. */
public final class ReceiveRing {
    private static final int MIN_UPDATE = 2048;
    private static final int REPORT_EVERY_READ =
            Snapshot.WRITE_BLOCKED | Snapshot.UPDATE_REQUESTED | Snapshot.URGENT_PRESENT;

    private final Memory rmb;
    private final int size;
    private final int updateLimit;

    // Counts: reported <= consumed <= produced.
    private long reported;
    private long consumed;
    private long produced;

    /** The count beyond which bytes are ignored, as TCP ignores those that follow a FIN. */
    private long limit = Long.MAX_VALUE;

    private long base;
    /** A count that lies at the start of the RMB. */
    private long origin;

    private int peerFlags;

    ReceiveRing(Memory rmb) {
        this.rmb = rmb;
        this.size = rmb.size();
        this.updateLimit = Math.min(Math.max(size / 10, MIN_UPDATE), size / 4);
    }

    public int readable() {
        return (int) (produced - consumed);
    }

    /** The stream offset of the next byte. */
    public long offset() {
        return base + consumed;
    }

    /** Returns false for values that no honest peer could send. A stale cursor is ignored. */
    boolean onProducerCursor(long cursor, int flags, long newBase) {
        long advance = Cursor.beyond(cursor, produced, size);
        // The peer's window starts at the count that was reported, since it knows of no later read.
        if (!Cursor.isValid(cursor, size) || produced + advance - reported > size) {
            return false;
        }
        if (advance < 0) {
            return true;
        }
        if (newBase != base) {
            if (readable() > 0 || newBase < 0 || newBase > Long.MAX_VALUE / 2) {
                return false;
            }
            base = newBase;
        }
        produced = Math.min(produced + advance, limit);
        peerFlags = flags;
        return true;
    }

    /** The stream has ended. If bytes may be {@code inFlight}, they are at most what the ring has room for. */
    void onEnd(boolean inFlight) {
        limit = Math.min(limit, inFlight ? consumed + size : produced);
    }

    /** Returns false if the writer moved its origin under unread bytes, which no honest one does. */
    boolean onRewind(long newOrigin) {
        if (readable() > 0) {
            return false;
        }
        origin = newOrigin;
        return true;
    }

    /** Loads the next byte's cache line. Only a load with an ordering is safe from the compiler. */
    void prefetch() {
        rmb.getLongAcquire((int) (consumed - origin) & (size - 1) & -Long.BYTES);
    }

    /** Moves {@code length} bytes, no more than {@link #readable}, to {@code target}. */
    void take(long target, int length) {
        copyOut(rmb, consumed - origin, target, length);
        consumed += length;
    }

    void skip(int length) {
        consumed += length;
    }

    /** Whether the consumer cursor deserves a CDC of its own. */
    boolean isUpdateDue() {
        long unreported = consumed - reported;
        if ((peerFlags & REPORT_EVERY_READ) != 0) {
            return unreported > 0;
        }
        return unreported > updateLimit && size - (produced - reported) <= size / 2;
    }

    /** The consumer cursor, which the caller is about to send. */
    long report() {
        reported = consumed;
        return Cursor.of(consumed, size);
    }

    static void copyOut(Memory ring, long count, long target, int length) {
        int offset = (int) count & (ring.size() - 1);
        int first = Math.min(length, ring.size() - offset);
        ring.copyOut(offset, target, first);
        if (first < length) {
            ring.copyOut(0, target + first, length - first);
        }
    }
}
