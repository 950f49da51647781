package io.nettysmc.engine.loop;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class IdleStrategyTest {
    private static final long LIMIT = 50_000;
    private static final long SHORT_GAP = 1_000;
    private static final long LONG_GAP = 100 * LIMIT;
    private static final long SECOND = 1_000_000_000;

    private long numSwitches;
    private IdleStrategy idle = new IdleStrategy(LIMIT, () -> numSwitches, 0);

    /** It starts just after a trial. */
    private long now = 1L << SpinTrials.SLOT_SHIFT;

    private long bytes;
    private long spun;

    /** Idles until a message comes: after {@code gap} if it spins that long, and else after {@code asleep}. */
    private long await(long gap, long asleep) {
        long granted = idle.onIdle(now, false, bytes);
        if (granted >= gap) {
            idle.onHit(gap);
        } else if (granted > 0) {
            idle.onMiss(granted);
        }
        spun += Math.min(granted, gap);
        now += granted >= gap ? gap : asleep;
        bytes += 64;
        idle.onWork(now, now);
        return granted;
    }

    private long awaitMany(int count, long gap) {
        long granted = 0;
        for (int i = 0; i < count; i++) {
            granted += await(gap, gap);
        }
        return granted;
    }

    private double shareSpun(long nanos, long gap, long asleep) {
        spun = 0;
        for (long end = now + nanos; now < end; ) {
            await(gap, asleep);
        }
        return (double) spun / nanos;
    }

    @Test
    void spinsOnlyAfterSeveralShortGaps() {
        assertThat(awaitMany(4, SHORT_GAP)).isZero();
        awaitMany(1, SHORT_GAP);
        assertThat(awaitMany(10, SHORT_GAP)).isEqualTo(10 * LIMIT);
    }

    @Test
    void neverSpinsForOccasionalRequestsWithPromptAnswers() {
        for (int i = 0; i < 1000; i++) {
            assertThat(awaitMany(1, LONG_GAP) + awaitMany(1, SHORT_GAP)).isZero();
        }
    }

    @Test
    void savingsCarryItOverAPauseButNotForEver() {
        awaitMany(10_000, SHORT_GAP);
        awaitMany(1, LONG_GAP);
        assertThat(awaitMany(1, SHORT_GAP)).isEqualTo(LIMIT);

        awaitMany(500, LONG_GAP);
        assertThat(awaitMany(100, LONG_GAP)).isZero();
    }

    @Test
    void doesNotSpinWhenWokenByOtherWorkLongAfterTheRings() {
        awaitMany(10, SHORT_GAP);
        assertThat(idle.onIdle(now + LONG_GAP, false, bytes)).isZero();
    }

    @Test
    void mostlySleepsForRequestsThatComeAtTheirOwnPace() {
        assertThat(shareSpun(10 * SECOND, 33_000, 33_000)).isLessThan(0.05);
    }

    @Test
    void spinsThroughTheSameGapsOnlyWhileThatBringsRequestsSooner() {
        shareSpun(3 * SECOND, 33_000, 80_000);
        assertThat(shareSpun(5 * SECOND, 33_000, 80_000)).isGreaterThan(0.95);

        shareSpun(3 * SECOND, 33_000, 33_000);
        assertThat(shareSpun(5 * SECOND, 33_000, 33_000)).isLessThan(0.05);
    }

    @Test
    void findsItsWayBackFromDebt() {
        awaitMany(1000, 2 * LIMIT);
        awaitMany(256, LIMIT / 10);
        assertThat(awaitMany(10, LIMIT / 10)).isEqualTo(10 * LIMIT);
    }

    @Test
    void waitsLongerForAPeerThatItHadToWake() {
        awaitMany(10, SHORT_GAP);
        assertThat(idle.onIdle(now, true, bytes)).isGreaterThan(LIMIT).isLessThanOrEqualTo(8 * LIMIT);
    }

    @Test
    void doesNotSpinAfterItsCoreWasTaken() {
        awaitMany(10, SHORT_GAP);
        long start = now;
        idle.beforeStep(start);
        now += LONG_GAP;
        numSwitches++;
        idle.afterStep(start, now);
        idle.onWork(now, now);
        assertThat(awaitMany(10, SHORT_GAP)).isZero();

        now += SECOND;
        awaitMany(10, SHORT_GAP);
        assertThat(awaitMany(1, SHORT_GAP)).isEqualTo(LIMIT);
    }

    @Test
    void aLimitOfZeroNeverSpins() {
        idle = new IdleStrategy(0, () -> numSwitches, 0);
        assertThat(shareSpun(SECOND, SHORT_GAP, LIMIT)).isZero();
        assertThat(idle.onIdle(now, true, bytes)).isZero();
    }
}
