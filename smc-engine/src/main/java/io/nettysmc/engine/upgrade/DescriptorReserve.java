package io.nettysmc.engine.upgrade;

import io.nettysmc.engine.linux.Linux;
import io.nettysmc.engine.status.Reason;
import io.nettysmc.engine.status.Refusal;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/**
 * Leaves the process's last descriptors to the application. Linux gives out the lowest free descriptor, so a high one
 * shows that few are left. While they are <b>short</b>, no connection waits for its peer. While they are
 * <b>exhausted</b>, connections return to TCP, so that their links can close. Thread-safe.
 */
final class DescriptorReserve {
    static final Refusal SHORTAGE = new Refusal(
            Reason.OUT_OF_RESOURCES,
            "The process is nearly out of descriptors, and leaves the rest to the application. Raise ulimit -n.");

    private static final Refusal ALL_HELD = new Refusal(
            Reason.TOO_MANY_UPGRADES,
            "Other connections hold all the descriptors that may wait for a peer. This one will be tried again;"
                    + " raise ulimit -n to allow more at once.");

    private static final int MAX_WAITING = 1024;

    /** Waiting for peers may take the process's descriptor limit divided by this. */
    private static final int WAITING_SHARE = 16;

    /** A descriptor in the top {@code 1/SHORT_SHARE} of the range shows that they are short. */
    private static final int SHORT_SHARE = 8;

    /** One of the last so many shows that they are exhausted. Netty accepts that many connections in one go. */
    private static final int LAST = 16;

    private static final long SHORT_NANOS = TimeUnit.SECONDS.toNanos(5);

    /** This is long, since new links would take back the very descriptors that the old ones have freed. */
    private static final long EXHAUSTED_NANOS = TimeUnit.MINUTES.toNanos(1);

    private final Runnable onWorse;
    private final Map<Object, long[]> waiting = Quota.newCounts();

    /** The process's limit when it was last read. A program may change it. */
    private volatile long limit;

    private volatile long shortUntil = System.nanoTime();
    private volatile long exhaustedUntil = shortUntil;

    /** {@code onWorse} runs when descriptors have become short, or exhausted. */
    DescriptorReserve(Runnable onWorse) {
        this.onWorse = onWorse;
    }

    private boolean areShort() {
        return System.nanoTime() - shortUntil < 0;
    }

    boolean areExhausted() {
        return System.nanoTime() - exhaustedUntil < 0;
    }

    /** Takes note of a socket of the application's that has just been opened. */
    void onOpened(int fd) {
        if (isHigh(fd)) {
            readLimit();
        }
        if (isHigh(fd)) {
            onShortage(/* exhausted= */ fd >= limit - LAST);
        }
    }

    private boolean isHigh(int fd) {
        return fd >= limit - limit / SHORT_SHARE;
    }

    private void readLimit() {
        try {
            limit = Linux.descriptorLimit();
        } catch (IOException e) {
            limit = Integer.MAX_VALUE; // A sandbox hides it, and only a call that fails can show a shortage.
        }
    }

    synchronized void onShortage(boolean exhausted) {
        boolean worse = exhausted ? !areExhausted() : !areShort();
        shortUntil = System.nanoTime() + SHORT_NANOS;
        if (exhausted) {
            exhaustedUntil = System.nanoTime() + EXHAUSTED_NANOS;
        }
        if (worse) {
            onWorse.run();
        }
    }

    /** Lets {@code fd}, which has just been opened, be held for a peer that may never come. */
    Lease permitToWait(int fd) throws Refusal {
        readLimit();
        if (isHigh(fd)) {
            onShortage(/* exhausted= */ false);
        }
        if (areShort()) {
            throw SHORTAGE;
        }
        long most = Math.min(MAX_WAITING, limit / WAITING_SHARE);
        Lease permit = new Quota(most, most, waiting).take(this, 1);
        if (permit == null) {
            throw ALL_HELD;
        }
        return permit;
    }
}
