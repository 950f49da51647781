package io.nettysmc.engine.loop;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class ContentionTest {
    private static final long MILLI = 1_000_000;
    private static final long SECOND = 1000 * MILLI;
    private static final long STEP = 10_000;

    private long now;
    private long numSwitches;
    private final Contention contention = new Contention(() -> numSwitches, now);

    /** Spins where it may, losing the core for {@code absence} after each {@code run}. Returns the share barred. */
    private double shareBarred(long nanos, long run, long absence, boolean switched) {
        long barred = 0;
        long spun = 0;
        for (long end = now + nanos; now < end; ) {
            long start = now;
            if (contention.barsSpinning(now)) {
                barred += STEP;
                now += STEP;
                continue;
            }
            contention.beforeStep(start);
            spun += STEP;
            now += spun % run == 0 ? absence : STEP;
            numSwitches += spun % run == 0 && switched ? 1 : 0;
            contention.afterStep(start, now);
        }
        return (double) barred / nanos;
    }

    @Test
    void givesWayToABusyProcessAndComesBackWhenItHasGone() {
        assertThat(shareBarred(10 * SECOND, STEP, 3 * MILLI, true)).isGreaterThan(0.97);

        now += Contention.LONGEST_BAR_NANOS;
        assertThat(shareBarred(SECOND, STEP, STEP, false)).isZero();
    }

    @Test
    void givesWayToAQuota() {
        assertThat(shareBarred(10 * SECOND, 50 * MILLI, 50 * MILLI, true)).isGreaterThan(0.65);
    }

    @Test
    void ignoresPausesOfTheJvmOrTheMachine() {
        assertThat(shareBarred(10 * SECOND, MILLI, 3 * MILLI, false)).isZero();
    }

    @Test
    void ignoresAPeerOnTheSameCore() {
        assertThat(shareBarred(SECOND, STEP, 2 * STEP, true)).isZero();
    }

    @Test
    void ignoresAnOccasionalTimeSlice() {
        assertThat(shareBarred(10 * SECOND, 100 * MILLI, 3 * MILLI, true)).isZero();
    }
}
