package io.nettysmc.engine.shm;

/**
 * Spaces the looks at a stream of small messages, as a network adapter spaces its interrupts. Each look takes the
 * cursor's cache line from the writer, which stalls at its next message, so a reader that keeps up message by message
 * slows it down. A connection that answers what it reads is never held back, and nor is a loop that is about to sleep.
 */
final class Moderation {
    /** The most that is added to a message's latency. */
    static final long PAUSE_NANOS = 4_000;
    /** Small arrivals in a row, with nothing sent between them, that make a stream. */
    static final int STREAK = 16;
    /** The stall is small beside the copying of an arrival of this size. */
    static final int LARGE_BYTES = 16 * 1024;

    private int streak;
    private long resumeAt;

    void onSent() {
        streak = 0;
    }

    void onReceived(int bytes) {
        if (bytes >= LARGE_BYTES) {
            streak = 0;
        } else if (bytes > 0 && streak < STREAK) {
            streak++;
        }
    }

    /** Whether the looks are being spaced. Only then is the clock needed. */
    boolean isActive() {
        return streak == STREAK;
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
