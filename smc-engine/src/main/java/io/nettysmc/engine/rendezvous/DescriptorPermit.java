package io.nettysmc.engine.rendezvous;

import io.nettysmc.engine.linux.Linux;
import io.nettysmc.engine.loop.Loop;
import io.nettysmc.engine.loop.Owner;
import io.nettysmc.engine.status.Reason;
import io.nettysmc.engine.status.Refusal;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The right to hold a descriptor while waiting for a peer that may never come. A process has few of these, and none
 * while it is short of descriptors: those that are held then are called back, before the application runs out. A
 * permit belongs to one loop at a time, and the static methods to any thread.
 */
public final class DescriptorPermit {
    private static final int MAX_HELD = 1024;

    /** All permits together may take the process's descriptor limit divided by this. */
    private static final int SHARE = 16;

    /**
     * Linux gives out the lowest free descriptor, so one in the top {@code 1/RESERVE} of the range shows a shortage.
     */
    private static final int RESERVE = 8;

    private static final long SHORTAGE_NANOS = TimeUnit.SECONDS.toNanos(5);

    private static final Refusal ALL_HELD = new Refusal(
            Reason.TOO_MANY_UPGRADES,
            "Other connections hold all the descriptors that may wait for a peer. This one will be tried again;"
                    + " raise ulimit -n to allow more at once.");
    private static final Refusal SHORTAGE = new Refusal(
            Reason.OUT_OF_RESOURCES,
            "The process is nearly out of descriptors, and leaves the rest to the application. Raise ulimit -n.");

    /** Each permit that is held, and its loop. The map is its own lock. */
    private static final Map<DescriptorPermit, Loop> HELD = new HashMap<>();

    private static volatile long firstOfReserve = Long.MAX_VALUE;
    private static volatile long shortageEnd = System.nanoTime();

    private final Owner owner;
    private final Runnable giveWay;
    private @Nullable Refusal refusal;

    /** {@code giveWay} closes the descriptor and releases the permit. */
    DescriptorPermit(Owner owner, Runnable giveWay) {
        this.owner = owner;
        this.giveWay = giveWay;
    }

    /** Takes note of a descriptor that has just been opened, and returns whether it shows a shortage. */
    public static boolean onOpened(int fd) {
        if (fd < firstOfReserve) {
            return false;
        }
        shortageEnd = System.nanoTime() + SHORTAGE_NANOS;
        Map<DescriptorPermit, Loop> holders;
        synchronized (HELD) {
            holders = Map.copyOf(HELD);
        }
        holders.forEach(DescriptorPermit::callBack);
        return true;
    }

    private void callBack(Loop loop) {
        try {
            loop.execute(owner, () -> {
                if (isHeldOn(loop)) {
                    refusal = SHORTAGE;
                    giveWay.run();
                }
            });
        } catch (RejectedExecutionException ignored) {
            // The loop has ended, and has closed its descriptors.
        }
    }

    private boolean isHeldOn(Loop loop) {
        synchronized (HELD) {
            return HELD.get(this) == loop;
        }
    }

    /** Returns whether {@code fd}, which has just been opened, may be kept. */
    boolean tryAcquire(Loop loop, int fd) throws IOException {
        long limit = Linux.descriptorLimit();
        firstOfReserve = limit - limit / RESERVE;
        if (onOpened(fd) || System.nanoTime() - shortageEnd < 0) {
            refusal = SHORTAGE;
            return false;
        }
        synchronized (HELD) {
            refusal = HELD.size() < Math.min(MAX_HELD, limit / SHARE) ? null : ALL_HELD;
            if (refusal == null) {
                HELD.put(this, loop);
            }
        }
        return refusal == null;
    }

    /** Why it was last refused or called back, unless it has been granted since. */
    @Nullable
    Refusal refusal() {
        return refusal;
    }

    void release() {
        synchronized (HELD) {
            HELD.remove(this);
        }
    }
}
