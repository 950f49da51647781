package io.nettysmc.engine.loop;

/**
 * Decides how long an idle loop polls its rings before it sleeps. A spin that finds work saves the CPU time of a sleep
 * and a wake-up, and every spin costs its length. The loop spins while the savings cover the cost, so that it never
 * uses much more CPU than it would asleep, or while {@link SpinTrials} finds that it speeds the traffic up.
 */
final class SpinPolicy {
    /** A sleep and a wake-up are taken to cost this part of the limit. */
    private static final int SLEEPS_PER_LIMIT = 5;

    /** A peer that had to be woken may take this many limits to answer. Gaps up to that count as short. */
    private static final int WAKING_FACTOR = 8;

    /** The most that is saved up, in limits. It carries a busy loop over the pauses of its peer. */
    private static final int MAX_BALANCE = 400;

    /** Short gaps in a row that make traffic dense. A request and its prompt answer make only one. */
    private static final int STREAK = 4;

    /** In dense traffic each sleep adds this part of the limit, so that a loop in debt tries again now and then. */
    private static final int SLEEPS_PER_TRY = 200;

    /** Enough to catch a peer that is spinning, which is how two ends that are in debt get back in step. */
    private static final long BRIEF_SPIN_NANOS = 4_000;

    /** What the loop has found of its peers since it was last idle. */
    enum Peer {
        NOT_ASKED,
        /** It has sent something, and had to wake nobody. */
        AWAKE,
        WOKEN
    }

    private final SpinTrials trials = new SpinTrials();
    private final long limit;
    private final long horizon;
    private long balance;
    private long lastWork;
    private boolean idled;
    private int streak;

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

    /** How long to spin, now that there is nothing to do. If the loop does, one of the two outcomes follows. */
    long onIdle(long now, Peer peer, long bytesCarried) {
        idled = true;
        trials.update(now, bytesCarried);
        if (now - lastWork >= horizon) {
            return 0;
        }
        if (balance <= 0 && streak == STREAK) {
            balance += limit / SLEEPS_PER_TRY;
        }
        if (balance > 0 || (streak == STREAK && trials.favourLongSpins())) {
            return peer == Peer.WOKEN ? horizon : limit;
        }

        return streak == STREAK && peer == Peer.AWAKE ? Math.min(BRIEF_SPIN_NANOS, limit) : 0;
    }

    /** The spin found work after {@code nanos}. */
    void onHit(long nanos) {
        book(limit / SLEEPS_PER_LIMIT - Math.min(nanos, horizon));
    }

    /** The spin that was granted {@code nanos} found nothing. */
    void onMiss(long nanos) {
        if (nanos >= limit) {
            book(-nanos);
        }
    }

    private void book(long nanos) {
        balance = Math.max(-horizon, Math.min(balance + nanos, limit * MAX_BALANCE));
    }
}
