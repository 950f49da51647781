package io.nettysmc.engine.loop;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class SpinPolicyTest {
    private static final long LIMIT = 50_000;
    private static final long SHORT_GAP = 1_000;
    private static final long LONG_GAP = 100 * LIMIT;

    private SpinPolicy policy = new SpinPolicy(LIMIT);
    private long now;

    /** Idles until work comes after {@code gap}, as the loop would, and returns how long it was allowed to spin. */
    private long await(long gap) {
        long granted = policy.onIdle(now, false);
        if (granted >= gap) {
            policy.onHit(gap);
        } else if (granted > 0) {
            policy.onMiss();
        }
        now += gap;
        policy.onWork(now, now);
        return granted;
    }

    private long awaitMany(int count, long gap) {
        long granted = 0;
        for (int i = 0; i < count; i++) {
            granted += await(gap);
        }
        return granted;
    }

    @Test
    void spinsOnlyAfterSeveralShortGaps() {
        assertThat(awaitMany(4, SHORT_GAP)).isZero();
        assertThat(await(SHORT_GAP)).isEqualTo(LIMIT);
    }

    @Test
    void neverSpinsForOccasionalRequestsWithPromptAnswers() {
        for (int i = 0; i < 100; i++) {
            assertThat(await(LONG_GAP) + await(SHORT_GAP)).isZero();
        }
    }

    @Test
    void stopsAfterOneLongGap() {
        awaitMany(10, SHORT_GAP);
        await(LONG_GAP);
        assertThat(await(SHORT_GAP)).isZero();
    }

    @Test
    void doesNotSpinWhenWokenByOtherWorkLongAfterTheRings() {
        awaitMany(10, SHORT_GAP);
        assertThat(policy.onIdle(now + LONG_GAP, false)).isZero();
    }

    @Test
    void backsOffWhileGapsAreJustTooLongAndRecovers() {
        int gaps = 10_000;
        assertThat(awaitMany(gaps, 2 * LIMIT)).isLessThan(gaps * LIMIT / 10);
        await(SHORT_GAP);
        assertThat(await(SHORT_GAP)).isEqualTo(LIMIT);
    }

    @Test
    void findsItsWayBackEvenIfAGlanceIsTooShort() {
        awaitMany(10_000, 2 * LIMIT);
        awaitMany(256, LIMIT / 2);
        assertThat(awaitMany(10, LIMIT / 2)).isEqualTo(10 * LIMIT);
    }

    @Test
    void waitsLongerForAPeerThatItHadToWake() {
        awaitMany(10, SHORT_GAP);
        assertThat(policy.onIdle(now, true)).isGreaterThan(LIMIT).isLessThanOrEqualTo(8 * LIMIT);
    }

    @Test
    void aLimitOfZeroNeverSpins() {
        policy = new SpinPolicy(0);
        assertThat(awaitMany(100, 1)).isZero();
        assertThat(policy.onIdle(now, true)).isZero();
    }
}
