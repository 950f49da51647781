package io.nettysmc.engine.loop;

import io.nettysmc.engine.status.Counter;
import io.nettysmc.engine.status.Counters;
import java.io.IOException;
import java.util.Arrays;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One event loop, as the engine sees it. Everything here belongs to that loop's thread, except {@link #execute}.
 *
 * <p>Handlers run only from jobs and descriptor events, never from inside a call into the engine, so the engine need
 * not be re-entrant. All work has a {@link FaultScope}, which takes whatever it throws, so that the loop lives.
 */
public final class Loop {
    private final FdSelector selector;
    private final Executor executor;
    private final LongSupplier clock;
    private final boolean alwaysPolls;
    private final FaultBoundary faults;
    private final Counters counters = new Counters();
    private final TimerHeap timers = new TimerHeap();
    private final LoopWork work;

    private boolean wokePeer;

    /** Null unless several threads share the loop. */
    @Nullable
    LoopLock lock;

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
        this.work = new LoopWork(timers, faults);
        this.selector = selector;
        this.executor = executor;
        this.clock = clock;
        this.alwaysPolls = alwaysPolls;
    }

    /** Logs {@code cause}, and has {@code scope} give up. That may run handlers, if the scope is a connection. */
    public void fail(FaultScope scope, Throwable cause) {
        faults.fail(scope, cause);
    }

    /** Logs a fault that the caller contains by itself. */
    public void report(Throwable cause) {
        faults.report(cause);
    }

    /** See {@link FdSelector#watch}. */
    public FdSelector.Watch watch(int fd, int events, FaultScope scope, FdSelector.Watcher watcher) throws IOException {
        return selector.watch(fd, events, ready -> {
            try {
                watcher.onEvents(ready);
            } catch (Throwable t) {
                fail(scope, t);
            }
        });
    }

    /** Null unless several threads share the loop. */
    public @Nullable LoopLock lock() {
        return lock;
    }

    public LoopWork work() {
        return work;
    }

    public Counters counters() {
        return counters;
    }

    public long nanoTime() {
        return clock.getAsLong();
    }

    /** Runs {@code task} on the loop. Any thread; throws {@link RejectedExecutionException} once the loop has ended. */
    public void execute(FaultScope scope, Runnable task) {
        executor.execute(() -> run(scope, task));
    }

    public void submit(Job job) {
        if (!job.waiting) {
            work.jobs.add(job);
            job.waiting = true;
        }
    }

    /** Takes a job back, before its scope moves to another thread. */
    public void withdraw(Job job) {
        if (job.waiting) {
            job.waiting = false;
            work.jobs.remove(job);
        }
    }

    /** Sets {@code timer}, replacing any earlier setting. */
    public void schedule(LoopTimer timer, long delayNanos) {
        timer.cancel();
        timer.deadline = nanoTime() + delayNanos;
        timers.add(timer);
    }

    /** Runs {@code action} now, and gives what it throws to {@code scope}. */
    public void run(FaultScope scope, Runnable action) {
        faults.run(scope, action);
    }

    public void addPoller(Poller poller) {
        work.pollers = Arrays.copyOf(work.pollers, work.pollers.length + 1);
        work.pollers[work.pollers.length - 1] = poller;
    }

    public void removePoller(Poller poller) {
        work.pollers =
                Arrays.stream(work.pollers).filter(other -> other != poller).toArray(Poller[]::new);
    }

    /** Whether it never sleeps while it has pollers, so that none need ask for an interrupt. */
    public boolean alwaysPolls() {
        return alwaysPolls;
    }

    /** Notes that a peer had to be woken, so that its answer will take longer than usual. */
    public void onPeerWoken() {
        wokePeer = true;
    }

    /** All that its rings have carried. */
    long bytesCarried() {
        return counters.get(Counter.SHARED_MEMORY_BYTES_SENT)
                + counters.get(Counter.SHARED_MEMORY_BYTES_RECEIVED)
                + counters.get(Counter.RDMA_BYTES_SENT)
                + counters.get(Counter.RDMA_BYTES_RECEIVED);
    }

    /** Whether {@link #onPeerWoken} was called since the last call of this method. */
    boolean takeWokePeer() {
        boolean woke = wokePeer;
        wokePeer = false;
        return woke;
    }
}
