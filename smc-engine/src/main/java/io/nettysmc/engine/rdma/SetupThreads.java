package io.nettysmc.engine.rdma;

import io.nettysmc.engine.loop.FaultScope;
import io.nettysmc.engine.loop.Loop;
import io.nettysmc.engine.status.Log;
import java.io.Closeable;
import java.io.IOException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * Makes the verbs calls that take milliseconds, so that no loop does. They never touch the data path. One thread, the
 * <b>setup thread</b>, makes and destroys everything, so that this happens in the order asked. Others connect queue
 * pairs, which takes seconds where the path is dead, and yet others stop them, which is as slow if the adapter hangs.
 */
final class SetupThreads {
    private final Executor inOrder;
    private final KeyedExecutor connecting;
    private final KeyedExecutor stopping;

    /** A slow call. */
    interface Work<T> {
        T call() throws IOException;
    }

    /**
     * Where the outcome of some work goes.
     *
     * @param dispose takes the result instead, on the thread that made it, if the loop has ended
     */
    record Report<T>(
            Loop loop, FaultScope scope, Consumer<T> onDone, Consumer<IOException> onFailure, Consumer<T> dispose) {}

    SetupThreads(Executor inOrder, Executor connecting, Executor stopping) {
        this.inOrder = inOrder;
        this.connecting = new KeyedExecutor(connecting);
        this.stopping = new KeyedExecutor(stopping);
    }

    /** Does {@code work} on the setup thread. */
    <T> void run(Work<T> work, Report<T> report) {
        inOrder.execute(() -> perform(work, report));
    }

    /** Does {@code work} after all that has the same {@code key}, and beside the rest. */
    <T> void connect(Object key, Work<T> work, Report<T> report) {
        connecting.execute(key, () -> perform(work, report));
    }

    /** As {@link #connect}, but on other threads, so that connecting on a dead path cannot delay it. */
    <T> void stop(Object key, Work<T> work, Report<T> report) {
        stopping.execute(key, () -> perform(work, report));
    }

    private static <T> void perform(Work<T> work, Report<T> report) {
        T result;
        try {
            result = work.call();
        } catch (IOException | RuntimeException | Error e) {
            post(report, () -> report.onFailure.accept(e instanceof IOException io ? io : new IOException(e)));
            return;
        }
        if (!post(report, () -> report.onDone.accept(result))) {
            report.dispose.accept(result);
        }
    }

    /** If there is no memory to post it, the handshake that waits for the outcome times out. */
    private static boolean post(Report<?> report, Runnable outcome) {
        try {
            report.loop.execute(report.scope, outcome);
            return true;
        } catch (RejectedExecutionException | OutOfMemoryError e) {
            return false;
        }
    }

    /** Closes {@code resource} on the setup thread. */
    void close(Closeable resource) {
        inOrder.execute(() -> closeNow(resource));
    }

    static void closeNow(Closeable resource) {
        try {
            resource.close();
        } catch (IOException e) {
            Log.warn("Failed to free an RDMA resource.", e);
        }
    }

    /** Waits, for a few seconds at most, until the setup thread has done all that has been asked so far. */
    void await() {
        CountDownLatch done = new CountDownLatch(1);
        inOrder.execute(done::countDown);
        try {
            if (!done.await(5, TimeUnit.SECONDS)) {
                Log.debug("RDMA resources are still being freed.");
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
