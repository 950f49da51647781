package io.nettysmc.engine.loop;

import io.netty.util.internal.DefaultPriorityQueue;
import io.netty.util.internal.logging.InternalLogger;
import io.netty.util.internal.logging.InternalLoggerFactory;
import io.nettysmc.engine.status.Counters;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Queue;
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
    private static final InternalLogger logger = InternalLoggerFactory.getInstance(Loop.class);

    private final Selector selector;
    private final Executor executor;
    private final LongSupplier clock;
    private final Consumer<RuntimeException> onException;
    private final Counters counters = new Counters();
    private final ArrayDeque<Job> jobs = new ArrayDeque<>();
    private final Queue<Timer> timers = new DefaultPriorityQueue<>((a, b) -> Long.signum(a.deadline - b.deadline), 16);
    /** Replaced, never changed, so that a poller may come or go in the middle of a poll. */
    private Poller[] pollers = {};

    private boolean wokePeer;

    public Loop(Selector selector, Executor executor, LongSupplier clock) {
        this(selector, executor, clock, e -> logger.warn("Unexpected exception in the SMC engine.", e));
    }

    Loop(Selector selector, Executor executor, LongSupplier clock, Consumer<RuntimeException> onException) {
        this.onException = onException;
        this.selector = selector;
        this.executor = executor;
        this.clock = clock;
    }

    public Selector selector() {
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
    public void schedule(Timer timer, long delayNanos) {
        timer.cancel();
        timer.deadline = nanoTime() + delayNanos;
        timer.queue = timers;
        timers.add(timer);
    }

    public boolean hasTimers() {
        return !timers.isEmpty();
    }

    /** When the first timer is due, on this loop's clock. There must be one. */
    public long nextDeadline() {
        return timers.element().deadline;
    }

    public void runTimers(long now) {
        Timer timer;
        while ((timer = timers.peek()) != null && timer.deadline - now <= 0) {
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
