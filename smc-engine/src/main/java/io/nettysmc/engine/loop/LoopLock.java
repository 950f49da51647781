package io.nettysmc.engine.loop;

import io.nettysmc.engine.linux.Pause;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * The lock of a loop that several threads share. Whoever holds it is the loop's thread. Nobody holds it while asleep or
 * twice over, and nobody holds two.
 */
public final class LoopLock {
    /** A holder that is running lets go within about this many tries. */
    private static final int SPINS = 128;

    private static final int MAX_YIELDS = 16;
    private static final Pause PAUSE = new Pause(20_000);

    private final ReentrantLock lock = new ReentrantLock();
    private final AtomicInteger numContenders = new AtomicInteger();

    /** The sleepers that have been woken under the lock, linked by {@link Waiter#nextToSignal}. */
    private @Nullable Waiter toSignal;

    private @Nullable Runnable toRun;

    public void lock() {
        if (!lock.tryLock()) {
            numContenders.incrementAndGet();
            try {
                contend();
            } finally {
                numContenders.decrementAndGet();
            }
        }
    }

    private void contend() {
        for (int i = 0; i < SPINS; i++) {
            Thread.onSpinWait();
            if (!lock.isLocked() && lock.tryLock()) {
                return;
            }
        }
        // A virtual thread at the head of the queue may get no carrier, if pinned ones wait behind it on them all.
        if (!ThreadWaiter.isVirtual(Thread.currentThread())) {
            try {
                lock.lock();
                return;
            } catch (OutOfMemoryError ignored) {
                // There is no memory for a place in the queue.
            }
        }
        boolean interrupted = false;
        while (!lock.tryLock()) {
            interrupted |= Thread.interrupted(); // It would end each pause at once, and keep the holder from a carrier.
            PAUSE.take();
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    /** Signals follow the release, since a thread that is woken may take this one's core. */
    public void unlock() {
        Waiter woken = toSignal;
        if (woken != null) {
            toSignal = null;
        }
        Runnable action = toRun;
        if (action != null) {
            toRun = null;
        }
        lock.unlock();
        while (woken != null) {
            woken = woken.signalAndGetNext();
        }
        if (action != null) {
            action.run();
        }
    }

    /**
     * Runs an action that wakes another process after the release, or at once if one waits already. It never throws.
     */
    public void afterUnlock(Runnable action) {
        if (toRun == null) {
            toRun = action;
        } else {
            action.run();
        }
    }

    public boolean isHeldByCurrentThread() {
        return lock.isHeldByCurrentThread();
    }

    /** As {@link Waiter#wake}, under this lock. */
    void wake(Waiter waiter) {
        if (waiter.markWoken() && waiter.tryQueueForSignal(toSignal)) {
            toSignal = waiter;
        }
    }

    /** Lets in the threads that wait for the lock, and sends the signals that are due, for a holder that goes on. */
    @SuppressWarnings("ThreadPriorityCheck") // Only speed depends on what the scheduler does.
    public void giveWay() {
        if (numContenders.get() > 0 || toSignal != null || toRun != null) {
            unlock();
            for (int i = 0; i < SPINS + MAX_YIELDS && numContenders.get() > 0; i++) {
                if (i < SPINS) {
                    Thread.onSpinWait();
                } else {
                    Thread.yield();
                }
            }
            lock();
        }
    }
}
