package io.nettysmc.engine.shm;

/**
 * Spaces the looks at a stream of small messages, as a network adapter spaces its interrupts. Each look takes the
 * cursor's cache line from the writer, which stalls at its next message, so a reader that keeps up message by message
 * slows it down. A connection that answers what it reads is never held back.
 *
 * <p>A loop that may not spin would be rung for again and again, which costs the writer far more than its messages do.
 * So while many flushes gather between two looks, the loop takes a <b>nap</b> instead of asking for a signal.
 */
final class Moderation {
    /** The most that is added to a message's latency while the loop is awake. */
    static final long PAUSE_NANOS = 4_000;
    /** Small arrivals in a row, with nothing sent between them, that make a stream. */
    static final int STREAK = 16;
    /** The stall is small beside the copying of a flush of this size. */
    static final int LARGE_BYTES = 16 * 1024;

    static final long NAP_NANOS = 50_000;

    /** A look that finds this many flushes shows that the writer is faster than a wake-up. */
    static final int DENSE_FLUSHES = 8;

    private final int ringSize;
    private boolean dense;
    private int streak;
    private long resumeAt;

    Moderation(int ringSize) {
        this.ringSize = ringSize;
    }

    void onSent() {
        streak = 0;
    }

    /** {@code flushes} is the peer's word, and a false one only changes when this connection is looked at. */
    void onReceived(int bytes, long flushes) {
        dense = flushes >= DENSE_FLUSHES && bytes < ringSize / 2; // A nap must not let the ring fill.
        if (bytes / LARGE_BYTES >= Math.max(flushes, 1)) {
            streak = 0;
        } else if (bytes > 0 && streak < STREAK) {
            streak++;
        }
    }

    /** Whether the looks are being spaced. Only then is the clock needed. */
    boolean isActive() {
        return streak == STREAK;
    }

    /** Whether a loop that is about to sleep should look again after a nap, and ask for no signal. */
    boolean wantsNap() {
        return dense && isActive();
    }

    /** The nap has begun. Another follows only if this one gathers as much. */
    void onNap() {
        dense = false;
    }

    /** Whether to look now. If so, the next pause begins. */
    boolean admitsLook(long now) {
        long wait = resumeAt - now;
        if (wait > 0 && wait <= PAUSE_NANOS) {
            return false;
        }
        resumeAt = now + PAUSE_NANOS;
        return true;
    }
}
