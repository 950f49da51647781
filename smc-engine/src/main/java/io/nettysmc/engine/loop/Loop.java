package io.nettysmc.engine.loop;

import io.nettysmc.engine.status.Counters;
import java.io.IOException;
import java.util.Arrays;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Consumer;
import java.util.function.LongSupplier;

/**
 * One event loop, as the engine sees it. Everything here belongs to that loop's thread, except {@link #execute}.
 *
 * <p>Handlers run only from jobs and descriptor events, never from inside a call into the engine, so the engine need
 * not be re-entrant. All work has an {@link Owner}, which takes whatever it throws, so that the loop lives.
 */
public final class Loop {

    private final FdSelector selector;
    private final Executor executor;
    private final LongSupplier clock;
    private final boolean alwaysPolls;
    private final FaultBoundary faults;
    private final Counters counters = new Counters();
    private final JobQueue jobs = new JobQueue();
    private final TimerHeap timers = new TimerHeap();
    /** Replaced, never changed, so that a poller may come or go in the middle of a poll. */
    private Poller[] pollers = {};

    private boolean wokePeer;

    public Loop(FdSelector selector, Executor executor, LongSupplier clock, boolean alwaysPolls) {
        this(selector, executor, clock, alwaysPolls, FaultBoundary::log);
    }

    Loop(
            FdSelector selector,
            Executor executor,
            LongSupplier clock,
            boolean alwaysPolls,
            Consumer<Throwable> reporter) {
        this.faults = new FaultBoundary(timers, clock, reporter);
        this.selector = selector;
        this.executor = executor;
        this.clock = clock;
        this.alwaysPolls = alwaysPolls;
    }

    /** Logs {@code cause}, and has {@code owner} give up. That may run handlers, if the owner is a connection. */
    public void fail(Owner owner, Throwable cause) {
        faults.fail(owner, cause);
    }

    /** Logs a fault that the caller contains by itself. */
    public void report(Throwable cause) {
        faults.report(cause);
    }

    /** See {@link FdSelector#watch}. */
    public FdSelector.Watch watch(int fd, int events, Owner owner, FdSelector.Watcher watcher) throws IOException {
        return selector.watch(fd, events, ready -> {
            try {
                watcher.onEvents(ready);
            } catch (Throwable t) {
                fail(owner, t);
            }
        });
    }

    public Counters counters() {
        return counters;
    }

    public long nanoTime() {
        return clock.getAsLong();
    }

    /** Runs {@code task} on the loop. Any thread; throws {@link RejectedExecutionException} once the loop has ended. */
    public void execute(Owner owner, Runnable task) {
        executor.execute(() -> run(owner, task));
    }

    public void submit(Job job) {
        if (!job.waiting) {
            jobs.add(job);
            job.waiting = true;
        }
    }

    /** Takes a job back, before its owner moves to another thread. */
    public void withdraw(Job job) {
        if (job.waiting) {
            job.waiting = false;
            jobs.remove(job);
        }
    }

    public boolean hasJobs() {
        return jobs.size() > 0;
    }

    /** Runs the jobs that are waiting now, and returns their number. Those that they submit wait for the next turn. */
    public int runJobs() {
        int count = jobs.size();
        Job job;
        for (int i = 0; i < count && (job = jobs.poll()) != null; i++) {
            job.waiting = false;
            try {
                job.action.run(); // A call site of its own lets the JIT compiler inline a connection's work.
            } catch (Throwable t) {
                fail(job.owner, t);
            }
        }
        return count;
    }

    /** Sets {@code timer}, replacing any earlier setting. */
    public void schedule(LoopTimer timer, long delayNanos) {
        timer.cancel();
        timer.deadline = nanoTime() + delayNanos;

        timers.add(timer);
    }

    public boolean hasTimers() {
        return !timers.isEmpty();
    }

    /** When the first timer is due, on this loop's clock. There must be one. */
    public long nextDeadline() {
        return timers.first().deadline;
    }

    public void runTimers(long now) {
        while (hasTimers() && nextDeadline() - now <= 0) {
            LoopTimer timer = timers.first();
            timer.cancel();
            run(timer.owner, timer.action);
        }
    }

    /** Runs {@code action} now, and gives what it throws to {@code owner}. */
    public void run(Owner owner, Runnable action) {
        try {
            action.run();
        } catch (Throwable t) {
            fail(owner, t);
        }
    }

    public void addPoller(Poller poller) {
        pollers = Arrays.copyOf(pollers, pollers.length + 1);
        pollers[pollers.length - 1] = poller;
    }

    public void removePoller(Poller poller) {
        pollers = Arrays.stream(pollers).filter(other -> other != poller).toArray(Poller[]::new);
    }

    public boolean hasPollers() {
        return pollers.length > 0;
    }

    /** See {@link Poller#poll}. */
    public boolean poll() {
        boolean found = false;
        for (Poller poller : pollers) {
            try {
                found |= poller.poll();
            } catch (Throwable t) {
                fail(poller.owner(), t);
            }
        }
        return found;
    }

    /** Arms every poller, and returns whether the loop may sleep. */
    public boolean arm() {
        boolean idle = true;
        for (Poller poller : pollers) {
            try {
                idle &= poller.arm();
            } catch (Throwable t) {
                fail(poller.owner(), t);
            }
        }
        return idle && !hasJobs();
    }

    public void disarm() {
        for (Poller poller : pollers) {
            try {
                poller.disarm();
            } catch (Throwable t) {
                fail(poller.owner(), t);
            }
        }
    }

    /** Whether it never sleeps while it has pollers, so that none need ask for an interrupt. */
    public boolean alwaysPolls() {
        return alwaysPolls;
    }

    /** Notes that a peer had to be woken, so that its answer will take longer than usual. */
    public void onPeerWoken() {
        wokePeer = true;
    }

    /** Whether {@link #onPeerWoken} was called since the last call of this method. */
    public boolean takeWokePeer() {
        boolean woke = wokePeer;
        wokePeer = false;
        return woke;
    }
}
