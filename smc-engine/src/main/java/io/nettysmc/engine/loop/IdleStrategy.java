package io.nettysmc.engine.loop;

import java.util.function.LongSupplier;

/**
 * Decides how long an idle loop polls its rings before it sleeps. Nothing else in the engine waits by spinning.
 *
 * <p>A spin that finds work saves the CPU time of a sleep and a wake-up, and every spin costs its length. The loop
 * spins while the savings cover the cost, so that it never uses much more CPU than it would asleep, or while
 * {@link SpinTrials} finds that it speeds the traffic up. It never spins during {@link Contention}.
 */
final class IdleStrategy {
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

    private final SpinTrials trials = new SpinTrials();
    private final Contention contention;
    private final long limit;
    private final long horizon;
    private long balance;
    private long lastWork;
    private boolean idled;
    private int streak;

    IdleStrategy(long limitNanos, LongSupplier involuntarySwitches, long now) {
        this.contention = new Contention(involuntarySwitches, now);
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

    /** How long to spin, now that there is nothing to do. If the loop does, a hit or a miss follows. */
    long onIdle(long now, boolean wokePeer, long bytesCarried) {
        idled = true;
        trials.update(now, bytesCarried);
        if (now - lastWork >= horizon) {
            return 0;
        }
        if (balance <= 0 && streak == STREAK) {
            balance += limit / SLEEPS_PER_TRY;
        }
        boolean pays = balance > 0 || (streak == STREAK && trials.favourLongSpins());
        if (!pays || contention.barsSpinning(now)) {
            return 0;
        }
        return wokePeer ? horizon : limit;
    }

    /** Whether a spin that is under way must end, since its core is needed. */
    boolean isBarred(long now) {
        return contention.barsSpinning(now);
    }

    /** Precedes each step of a spin. */
    void beforeStep(long now) {
        contention.beforeStep(now);
    }

    /** A step of a spin has lasted from {@code start} to {@code end}. */
    void afterStep(long start, long end) {
        contention.afterStep(start, end);
    }

    /** The spin found work after {@code nanos}. */
    void onHit(long nanos) {
        book(limit / SLEEPS_PER_LIMIT - Math.min(nanos, horizon));
    }

    /** The spin that was granted {@code nanos} found nothing. */
    void onMiss(long nanos) {
        book(-nanos);
    }

    private void book(long nanos) {
        balance = Math.max(-horizon, Math.min(balance + nanos, limit * MAX_BALANCE));
    }
}
