package io.nettysmc.engine.loop;

/**
 * Decides how long an idle loop polls its rings before it sleeps. Spinning saves a sleep and a wake-up when the next
 * message is close, and wastes a core when it is not. So it starts only after several short gaps in a row, and backs
 * off when it finds nothing.
 */
final class SpinPolicy {
    /** Short gaps in a row before the first spin. A request and its prompt answer make only one. */
    private static final int STREAK = 4;
    /** A gap between two sleepers includes the waking of both, so it counts as short up to this many limits. */
    private static final int WAKING_FACTOR = 8;
    /** Enough to catch a peer that is spinning, which is how two ends that have backed off get back in step. */
    private static final long BRIEF_SPIN_NANOS = 2_000;

    private static final int MAX_MISSES = 8;

    private final long limit;
    private final long horizon;

    private long lastWork;
    private boolean idled;
    private int streak;
    private int misses;
    private int skips;
    private long granted;

    SpinPolicy(long limitNanos) {
        this.limit = limitNanos;
        this.horizon = limitNanos * WAKING_FACTOR;
    }

    /** The rings gave work at {@code start}, which was done by {@code end}. */
    void onWork(long start, long end) {
        if (idled) {
            idled = false;
            streak = start - lastWork < horizon ? Math.min(streak + 1, STREAK) : 0;
        }
        lastWork = end;
    }

    /** How long to spin, now that there is nothing to do. One of the two outcomes follows, unless it is 0. */
    long onIdle(long now, boolean wokePeer) {
        idled = true;
        if (streak < STREAK || now - lastWork >= horizon) {
            granted = 0;
        } else if (skips > 0) {
            skips--;
            granted = Math.min(BRIEF_SPIN_NANOS, limit);
        } else {
            granted = wokePeer ? horizon : limit;
        }
        return granted;
    }

    /** The spin found work after {@code nanos}. Waiting out a peer's wake-up does not show that spinning pays. */
    void onHit(long nanos) {
        if (nanos <= limit) {
            misses = 0;
            skips = 0;
        } else {
            skips = (1 << misses) - 1;
        }
    }

    void onMiss() {
        if (granted >= limit) {
            skips = (1 << misses) - 1;
            misses = Math.min(misses + 1, MAX_MISSES);
        }
    }
}
