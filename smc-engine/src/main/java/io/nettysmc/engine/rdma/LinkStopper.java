package io.nettysmc.engine.rdma;

import io.nettysmc.engine.loop.Loop;
import io.nettysmc.engine.loop.LoopTimer;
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

    private final Loop loop;
    private final SetupThreads threads;
    private final Link link;
    private final LoopTimer timer;
    private long interval = FIRST_LOOK_NANOS;
    private long waitedForFlush;
    private boolean cancelled;

    /** Set by the stopping thread. Its report may be lost for lack of memory, so the timer reads this too. */
    private volatile boolean stopped;

    LinkStopper(RdmaFabric fabric, Link link) {
        this.loop = fabric.loop;
        this.threads = fabric.host.setup;
        this.link = link;
        this.timer = new LoopTimer(link.scope(), this::onTimer);
    }

    void start() {
        loop.schedule(timer, interval);
        threads.stop(
                link.resources.port.device(),
                this::stop,
                new SetupThreads.Report<>(loop, link.scope(), done -> look(), cause -> look(), done -> {}));
    }

    private boolean stop() throws IOException {
        try {
            link.resources.endpoint.toError();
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
        if (!cancelled && (link.isFlushed(stopped) || waitedForFlush >= FLUSH_NANOS)) {
            link.onStopped();
        }
    }

    void cancel() {
        cancelled = true;
        timer.cancel();
    }
}
