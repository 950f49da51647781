package io.nettysmc.engine.loop;

import io.nettysmc.engine.status.Counter;
import io.nettysmc.engine.status.Counters;

/** One turn of an event loop: poll the rings, spin if that pays, arm, look again, and sleep in epoll. */
public final class LoopDriver {
    /** While rings keep the loop busy and descriptors are quiet, they are looked at ever more rarely, up to this. */
    private static final long MAX_SELECT_INTERVAL_NANOS = 250_000;

    private static final long SELECT_INTERVAL_STEP_NANOS = 4_000;
    /** A spin this long may be keeping the peer off this core, so it starts to yield. */
    private static final long YIELD_AFTER_NANOS = 10_000;
    /** A yield that takes this long has let another thread run. */
    private static final long SWITCH_NANOS = 1_500;

    private static final int POLLS_PER_CLOCK_READ = 16;

    private final Loop loop;
    private final Counters counters;
    private final EpollSelector selector;
    private final SpinPolicy policy;

    private long now;
    private long activeNanos;
    private long lastSelect;
    private long selectInterval;
    /** Whether the peer seems to share this core, so that only yielding can bring its answer. */
    private boolean sharesCore;

    public LoopDriver(Loop loop, EpollSelector selector, long spinLimitNanos) {
        this.loop = loop;
        this.counters = loop.counters();
        this.selector = selector;
        this.policy = new SpinPolicy(spinLimitNanos);
    }

    /** Returns the number of jobs and descriptors handled. */
    public int run(Tasks tasks) {
        return loop.hasPollers() ? runWithRings(tasks) : runPlain(tasks);
    }

    /** The time spent on jobs and descriptors since the last call. */
    public long takeActiveNanos() {
        long nanos = activeNanos + selector.takeActiveNanos();
        activeNanos = 0;
        return nanos;
    }

    private int runPlain(Tasks tasks) {
        int handled = loop.hasJobs() ? selector.selectNow() : selector.select(tasks, loop);
        if (loop.hasJobs() || loop.hasTimers()) {
            now = System.nanoTime();
            loop.runTimers(now);
            handled += runJobs();
        }
        return handled;
    }

    private int runWithRings(Tasks tasks) {
        now = System.nanoTime();
        loop.runTimers(now);
        loop.poll();
        int handled = runJobs();
        boolean idle = handled == 0 && tasks.canBlock();
        if (idle) {
            handled = spin(tasks);
            idle = handled == 0 && tasks.canBlock();
        }
        return handled + (idle ? sleep(tasks) : selectIfDue());
    }

    private int runJobs() {
        if (!loop.hasJobs()) {
            return 0;
        }
        long start = now;
        int count = loop.runJobs();
        now = System.nanoTime();
        activeNanos += now - start;
        policy.onWork(start, now);
        return count;
    }

    private int selectIfDue() {
        if (now - lastSelect < selectInterval) {
            return 0;
        }
        int count = selector.selectNow();
        now = System.nanoTime();
        lastSelect = now;
        selectInterval =
                count > 0 ? 0 : Math.min(2 * selectInterval + SELECT_INTERVAL_STEP_NANOS, MAX_SELECT_INTERVAL_NANOS);
        return count;
    }

    private int spin(Tasks tasks) {
        long start = now;
        long budget = policy.onIdle(start, loop.takeWokePeer());
        if (budget == 0) {
            return 0;
        }
        boolean yieldAtOnce = sharesCore;
        while (now - start < budget) {
            boolean found = (yieldAtOnce || now - start > YIELD_AFTER_NANOS) ? pollAfterYield() : pollBriefly();
            if (found || !tasks.canBlock()) {
                counters.increment(Counter.SPIN_HITS);
                policy.onHit(now - start);
                return runJobs();
            }
            int selected = selectIfDue();
            if (selected > 0) {
                return selected;
            }
        }
        counters.increment(Counter.SPIN_MISSES);
        policy.onMiss();
        return 0;
    }

    private boolean pollBriefly() {
        for (int i = 0; i < POLLS_PER_CLOCK_READ; i++) {
            loop.poll();
            if (loop.hasJobs()) {
                return true;
            }
            Thread.onSpinWait();
        }
        now = System.nanoTime();
        return false;
    }

    @SuppressWarnings("ThreadPriorityCheck") // Only speed depends on what the scheduler does.
    private boolean pollAfterYield() {
        long before = now;
        Thread.yield();
        now = System.nanoTime();
        loop.poll();
        sharesCore = loop.hasJobs() && now - before > SWITCH_NANOS;
        return loop.hasJobs();
    }

    private int sleep(Tasks tasks) {
        int handled = 0;
        try {
            if (loop.arm()) {
                counters.increment(Counter.SLEEPS);
                handled = selector.select(tasks, loop);
                now = System.nanoTime();
                lastSelect = now;
            }
        } finally {
            loop.disarm();
        }
        loop.runTimers(now);
        loop.poll();
        return handled + runJobs();
    }
}
