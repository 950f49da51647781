package io.nettysmc.engine.loop;

import io.nettysmc.engine.status.Counters;
import io.nettysmc.engine.status.Log;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Consumer;
import java.util.function.LongSupplier;

/**
 * One event loop, as the engine sees it. Everything here belongs to that loop's thread, except {@link #execute}.
 *
 * <p>Handlers run only from jobs and descriptor events, never from inside a call into the engine, so the engine need
 * not be re-entrant.
 */
public final class Loop implements Executor {

    private final FdSelector selector;
    private final Executor executor;
    private final LongSupplier clock;
    private final Consumer<RuntimeException> onException;
    private final Counters counters = new Counters();
    private final ArrayDeque<Job> jobs = new ArrayDeque<>();
    private final TimerHeap timers = new TimerHeap();
    /** Replaced, never changed, so that a poller may come or go in the middle of a poll. */
    private Poller[] pollers = {};

    private boolean wokePeer;

    public Loop(FdSelector selector, Executor executor, LongSupplier clock) {
        this(selector, executor, clock, Loop::logUnexpected);
    }

    Loop(FdSelector selector, Executor executor, LongSupplier clock, Consumer<RuntimeException> onException) {
        this.onException = onException;
        this.selector = selector;
        this.executor = executor;
        this.clock = clock;
    }

    static void logUnexpected(RuntimeException e) {
        Log.warn("Unexpected exception in the SMC engine.", e);
    }

    public FdSelector selector() {
        return selector;
    }

    public Counters counters() {
        return counters;
    }

    public long nanoTime() {
        return clock.getAsLong();
    }

    /** Runs {@code task} on the loop. Any thread; throws {@link RejectedExecutionException} once the loop has ended. */
    @Override
    public void execute(Runnable task) {
        executor.execute(task);
    }

    public void submit(Job job) {
        if (!job.waiting) {
            job.waiting = true;
            jobs.add(job);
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
        return !jobs.isEmpty();
    }

    /** Runs the jobs that are waiting now, and returns their number. Those that they submit wait for the next turn. */
    public int runJobs() {
        int count = jobs.size();
        Job job;
        for (int i = 0; i < count && (job = jobs.poll()) != null; i++) {
            job.waiting = false;
            runSafely(job.action);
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
            runSafely(timer.action);
        }
    }

    private void runSafely(Runnable action) {
        try {
            action.run();
        } catch (RuntimeException e) {
            onException.accept(e);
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
            found |= poller.poll();
        }
        return found;
    }

    /** Arms every poller, and returns whether the loop may sleep. */
    public boolean arm() {
        boolean idle = true;
        for (Poller poller : pollers) {
            idle &= poller.arm();
        }
        return idle && jobs.isEmpty();
    }

    public void disarm() {
        for (Poller poller : pollers) {
            poller.disarm();
        }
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
