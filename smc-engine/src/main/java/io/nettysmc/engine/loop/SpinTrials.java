package io.nettysmc.engine.loop;

/**
 * Finds out by trying whether long spins make the traffic faster. They do where each request waits for the last, and
 * then they cost little CPU for each. Where requests come at their own pace, they only cost. One slot of the clock in
 * {@link #SLOTS} does the opposite of the others. All loops on a host read one clock, so peers try together.
 */
final class SpinTrials {
    /** A slot is about 8 ms. */
    static final int SLOT_SHIFT = 23;

    static final int SLOTS = 64;

    private static final double SPEED_UP = 1.15;

    // Each trial adds a vote or takes one, so that one burst or stall changes nothing.
    private static final int VOTES_NEEDED = 3;
    private static final int MAX_VOTES = 5;

    private long slot;
    private long bytesAtStart;

    /** The bytes of the slot before this one, or 0 if the loop was away for some of that. */
    private long previousBytes;

    private int votes;

    /** Takes note that the rings have carried {@code bytes} in all. */
    void update(long now, long bytes) {
        long current = now >> SLOT_SHIFT;
        if (current == slot) {
            return;
        }
        long carried = current == slot + 1 ? bytes - bytesAtStart : 0;
        if (isTrial() && carried > 0 && previousBytes > 0) {
            double trialOverUsual = (double) carried / previousBytes;
            boolean faster = (votes >= VOTES_NEEDED ? 1 / trialOverUsual : trialOverUsual) > SPEED_UP;
            votes = Math.max(0, Math.min(votes + (faster ? 1 : -1), MAX_VOTES));
        }
        slot = current;
        bytesAtStart = bytes;
        previousBytes = carried;
    }

    private boolean isTrial() {
        return (slot & (SLOTS - 1)) == 0;
    }

    boolean favourLongSpins() {
        return (votes >= VOTES_NEEDED) != isTrial();
    }
}
