package io.nettysmc.engine.rdma;

import io.nettysmc.engine.loop.Loop;
import io.nettysmc.engine.loop.LoopTimer;
import io.nettysmc.engine.loop.Owner;
import java.io.IOException;
import java.util.concurrent.TimeUnit;

/**
 * Stops a link's queue pair off the loop, and waits for its flush. Stopping is a firmware command, which a hung adapter
 * takes a minute to fail. Only the link's own connections wait for that.
 */
final class LinkStopper {
    private static final long FIRST_LOOK_NANOS = TimeUnit.MICROSECONDS.toNanos(100);
    private static final long SLOWEST_LOOK_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

    /** A device that has stopped a pair and not flushed it by then is gone. Readers find any gap, and say so. */
    private static final long FLUSH_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    /** Takes the link's completions, and tells whether all its receives have been flushed. */
    @FunctionalInterface
    interface Flush {
        boolean isComplete(boolean stopped);
    }

    private final Loop loop;
    private final SetupThreads threads;
    private final LinkResources resources;
    private final Owner owner;
    private final Flush flush;
    private final Runnable onStopped;
    private final LoopTimer timer;
    private long interval = FIRST_LOOK_NANOS;
    private long waitedForFlush;
    private boolean cancelled;

    /** Set by the stopping thread. Its report may be lost for lack of memory, so the timer reads this too. */
    private volatile boolean stopped;

    LinkStopper(RdmaFabric fabric, LinkResources resources, Owner owner, Flush flush, Runnable onStopped) {
        this.loop = fabric.loop;
        this.threads = fabric.host.setup;
        this.resources = resources;
        this.owner = owner;
        this.flush = flush;
        this.onStopped = onStopped;
        this.timer = new LoopTimer(owner, this::onTimer);
    }

    void start() {
        loop.schedule(timer, interval);
        threads.stop(
                resources.port.device(),
                this::stop,
                new SetupThreads.Report<>(loop, owner, done -> look(), cause -> look(), done -> {}));
    }

    private boolean stop() throws IOException {
        try {
            resources.endpoint.toError();
            return true;
        } finally {
            stopped = true;
        }
    }

    private void onTimer() {
        waitedForFlush += stopped ? interval : 0;
        interval = Math.min(2 * interval, SLOWEST_LOOK_NANOS);
        loop.schedule(timer, interval);
        look();
    }

    private void look() {
        if (!cancelled && (flush.isComplete(stopped) || waitedForFlush >= FLUSH_NANOS)) {
            onStopped.run();
        }
    }

    void cancel() {
        cancelled = true;
        timer.cancel();
    }
}
