package io.nettysmc.engine.loop;

import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/**
 * Notices that a spinning loop takes a core from somebody who needs it, and bars spinning for a while. The sign is
 * that the scheduler takes the core back for long: to run another thread, or because a cgroup's quota is used up. A
 * pause of the JVM or of a virtual machine is no such sign, and no switch that the thread did not ask for comes with
 * it.
 */
final class Contention {
    /** Longer than a peer on the same core takes to answer, and shorter than a time slice. */
    static final long LONG_ABSENCE_NANOS = 400_000;

    /** An absence that follows less than this many times its length of spinning shows that the contention lasts. */
    static final int TOLERANCE = 10;

    static final long LONGEST_BAR_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

    private final LongSupplier involuntarySwitches;
    private long numSwitches;
    private long countedAt;
    private long barredUntil;
    private long barNanos;

    Contention(LongSupplier involuntarySwitches, long now) {
        this.involuntarySwitches = involuntarySwitches;
        this.countedAt = now - LONG_ABSENCE_NANOS;
        this.barredUntil = now;
    }

    boolean barsSpinning(long now) {
        return now - barredUntil < 0;
    }

    /** Precedes each step of a spin. It keeps the count of switches fresh, at a system call every so often. */
    void beforeStep(long now) {
        if (now - countedAt >= LONG_ABSENCE_NANOS) {
            countedAt = now;
            numSwitches = involuntarySwitches.getAsLong();
        }
    }

    /** A step that does next to no work has lasted from {@code start} to {@code end}. */
    void afterStep(long start, long end) {
        // Threads that spin side by side are all absent together, which counts once.
        if (end - start >= LONG_ABSENCE_NANOS
                && !barsSpinning(start)
                && involuntarySwitches.getAsLong() != numSwitches) {
            // The bar starts short and doubles while the contention lasts, so brief contention costs little.
            long absence = end - start;
            boolean lasting = start - barredUntil < TOLERANCE * absence;
            barNanos = lasting ? Math.min(Math.max(2 * barNanos, absence), LONGEST_BAR_NANOS) : barNanos / 2;
            barredUntil = end + (lasting ? barNanos : 0);
        }
    }
}
