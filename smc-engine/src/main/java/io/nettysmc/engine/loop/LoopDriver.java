package io.nettysmc.engine.loop;

import io.nettysmc.engine.linux.Linux;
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

    /** A loop that always polls looks at its descriptors and scheduled tasks this often while it is idle. */
    private static final long ALWAYS_POLL_NANOS = 2 * YIELD_AFTER_NANOS;

    private static final int POLLS_PER_CLOCK_READ = 16;

    private final Loop loop;
    private final LoopWork work;
    private final Counters counters;
    private final Waits selector;
    private final IdleStrategy idle;

    private long now;
    private long activeNanos;
    private long lastSelect;
    private long selectInterval;
    /** Whether the peer seems to share this core, so that only yielding can bring its answer. */
    private boolean sharesCore;

    public LoopDriver(Loop loop, EpollSelector selector, long spinLimitNanos) {
        this(loop, (Waits) selector, spinLimitNanos);
    }

    LoopDriver(Loop loop, Waits selector, long spinLimitNanos) {
        this.loop = loop;
        this.work = loop.work();
        this.counters = loop.counters();
        this.selector = selector;
        this.idle = new IdleStrategy(spinLimitNanos, Linux::involuntarySwitches, System.nanoTime());
    }

    /** Returns the number of jobs and descriptors handled. */
    public int run(Tasks tasks) {
        return work.hasPollers() ? runWithRings(tasks) : runPlain(tasks);
    }

    /** The time spent on jobs since the last call. */
    public long takeActiveNanos() {
        long nanos = activeNanos;
        activeNanos = 0;
        return nanos;
    }

    private int runPlain(Tasks tasks) {
        int handled = work.hasJobs() ? selector.selectNow() : selector.select(tasks, work);
        if (work.hasJobs() || work.hasTimers()) {
            now = System.nanoTime();
            work.runTimers(now);
            handled += runJobs();
        }
        return handled;
    }

    /** Jobs run in one place, since the JIT compiler copies a whole pipeline into each. */
    private int runWithRings(Tasks tasks) {
        now = System.nanoTime();
        work.runTimers(now);
        work.poll();
        int selected = isIdle(tasks) ? spin(tasks) : 0;
        boolean waits = selected == 0 && isIdle(tasks);
        if (waits) {
            selected = loop.alwaysPolls() ? selector.selectNow() : sleep(tasks);
        }
        int handled = selected + runJobs();
        return waits ? handled : handled + selectIfDue();
    }

    private boolean isIdle(Tasks tasks) {
        return !work.hasJobs() && tasks.canBlock();
    }

    private int runJobs() {
        if (!work.hasJobs()) {
            return 0;
        }
        long start = now;
        int count = work.runJobs();
        now = System.nanoTime();
        activeNanos += now - start;
        idle.onWork(start, now);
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

    /** Polls until there is work, for as long as that may pay. Returns the number of descriptors handled. */
    private int spin(Tasks tasks) {
        long start = now;
        long budget =
                loop.alwaysPolls() ? ALWAYS_POLL_NANOS : idle.onIdle(start, loop.takeWokePeer(), loop.bytesCarried());
        if (budget == 0) {
            return 0;
        }
        boolean yieldAtOnce = sharesCore;
        while (now - start < budget) {
            long before = now;
            idle.beforeStep(before);
            boolean found = (yieldAtOnce || now - start > YIELD_AFTER_NANOS) ? pollAfterYield() : pollBriefly();
            idle.afterStep(before, now);
            if (found || !tasks.canBlock()) {
                counters.increment(Counter.SPIN_HITS);
                // While the peer has this core, waiting for it costs nothing.
                idle.onHit(sharesCore ? before - start : now - start);
                return 0;
            }
            int selected = selectIfDue();
            if (selected > 0) {
                idle.onHit(before - start);
                return selected;
            }
        }
        counters.increment(Counter.SPIN_MISSES);
        idle.onMiss(budget);
        return 0;
    }

    private boolean pollBriefly() {
        selector.beforePolls();
        for (int i = 0; i < POLLS_PER_CLOCK_READ; i++) {
            work.poll();
            if (work.hasJobs()) {
                return true;
            }
            Thread.onSpinWait();
        }
        now = System.nanoTime();
        return false;
    }

    private boolean pollAfterYield() {
        long before = now;
        selector.yieldCore();
        now = System.nanoTime();
        work.poll();
        sharesCore = work.hasJobs() && now - before > SWITCH_NANOS;
        return work.hasJobs();
    }

    private int sleep(Tasks tasks) {
        int handled = 0;
        try {
            if (work.arm()) {
                counters.increment(Counter.SLEEPS);
                handled = selector.select(tasks, work);
                now = System.nanoTime();
                lastSelect = now;
            }
        } finally {
            work.disarm();
        }
        work.runTimers(now);
        work.poll();
        return handled;
    }
}
