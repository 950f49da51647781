package io.nettysmc.engine.loop;

import io.nettysmc.engine.linux.Linux;
import io.nettysmc.engine.status.Counter;

/**
 * How a thread that will not lead a shared loop spins: it yields, and polls the rings each time that it gets a core
 * again. Threads that outnumber the cores so take turns, and none has to be woken. Under the lock.
 */
final class FollowerSpin {
    /** What a step costs in CPU time at most. For the rest of it, other threads have had the core. */
    private static final long STEP_NANOS = 2_000;

    /** Threads that take turns are away for the others' work. Only a longer absence shows one that keeps its core. */
    private static final long LONGEST_ROUND_NANOS = 2_000_000;

    private final Loop loop;
    private final LoopLock lock;
    private final IdleStrategy idle;

    FollowerSpin(Loop loop, LoopLock lock, long spinLimitNanos) {
        this.loop = loop;
        this.lock = lock;
        this.idle = new IdleStrategy(spinLimitNanos, Linux::involuntarySwitches, System.nanoTime());
    }

    /**
     * Spins for as long as that may pay, and returns whether the wait is over.
     *
     * @param alone whether no other thread waits on the loop
     */
    boolean run(Waiter waiter, boolean alone) {
        long now = System.nanoTime();
        long budget = idle.onIdle(now, loop.takeWokePeer(), loop.bytesCarried());
        if (budget == 0) {
            return false;
        }
        for (long spent = 0; spent < budget; ) {
            long before = now;
            idle.beforeStep(before);
            yieldUnlocked(alone);
            now = System.nanoTime();
            if (alone || now - before > LONGEST_ROUND_NANOS) {
                idle.afterStep(before, now);
            }
            spent += Math.min(now - before, STEP_NANOS);
            if (waiter.lookAgain() || (poll() && waiter.lookAgain())) {
                loop.counters().increment(Counter.SPIN_HITS);
                idle.onHit(spent);
                return true;
            }
            if (idle.isBarred(now)) {
                return false;
            }
        }
        loop.counters().increment(Counter.SPIN_MISSES);
        idle.onMiss(budget);
        return false;
    }

    /** A virtual thread that has its carrier to itself keeps it, since to give it up would wake another. */
    @SuppressWarnings("ThreadPriorityCheck") // Only speed depends on what the scheduler does.
    private void yieldUnlocked(boolean alone) {
        lock.unlock();
        try {
            if (!alone && ThreadWaiter.isVirtual(Thread.currentThread())) {
                Thread.yield();
            }
            Linux.yieldCore();
        } finally {
            lock.lock();
        }
    }

    /** A leader that is asleep has asked for a signal, so whatever this finds is waking it too. */
    private boolean poll() {
        LoopWork work = loop.work();
        work.poll();
        return work.runJobs() > 0;
    }

    /** A wait that may have begun with {@link #run} has ended. */
    void onWaitOver() {
        long now = System.nanoTime();
        idle.onWork(now, now);
    }
}
