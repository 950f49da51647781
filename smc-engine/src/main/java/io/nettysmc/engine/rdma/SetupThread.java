package io.nettysmc.engine.rdma;

import io.nettysmc.engine.linux.DaemonThreads;
import io.nettysmc.engine.loop.Loop;
import io.nettysmc.engine.status.Log;
import java.io.Closeable;
import java.io.IOException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * Makes the verbs calls that take milliseconds, so that no loop does. It never touches the data path, and exists only
 * while it has work. One thread makes and destroys everything, so that this happens in the order asked.
 */
final class SetupThread {

    static final Executor IN_ORDER = newThread("smc-rdma-setup");
    /** For connecting spare links. A dead path takes seconds to refuse, which must not hold up any handshake. */
    static final Executor ASIDE = newThread("smc-rdma-spare");

    /** A slow call. */
    interface Work<T> {
        T call() throws IOException;
    }

    private SetupThread() {}

    private static Executor newThread(String name) {
        return new ThreadPoolExecutor(0, 1, 1, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), new DaemonThreads(name));
    }

    /**
     * Does {@code work}, and reports on {@code loop}. If that has ended, the result goes to {@code dispose} here.
     */
    static <T> void run(
            Loop loop, Work<T> work, Consumer<T> onDone, Consumer<IOException> onFailure, Consumer<T> dispose) {
        run(IN_ORDER, loop, work, onDone, onFailure, dispose);
    }

    static <T> void run(
            Executor thread,
            Loop loop,
            Work<T> work,
            Consumer<T> onDone,
            Consumer<IOException> onFailure,
            Consumer<T> dispose) {
        submit(thread, () -> {
            T result;
            try {
                result = work.call();
            } catch (IOException | RuntimeException | LinkageError e) {
                IOException cause = e instanceof IOException io ? io : new IOException(e);
                report(loop, () -> onFailure.accept(cause));
                return;
            }
            if (!report(loop, () -> onDone.accept(result))) {
                dispose.accept(result);
            }
        });
    }

    private static void submit(Executor thread, Runnable task) {
        thread.execute(task);
    }

    private static boolean report(Loop loop, Runnable outcome) {
        try {
            loop.execute(outcome);
            return true;
        } catch (RejectedExecutionException e) {
            return false;
        }
    }

    /** Closes {@code resource} in the background. */
    static void close(Closeable resource) {
        submit(IN_ORDER, () -> closeNow(resource));
    }

    static void closeNow(Closeable resource) {
        try {
            resource.close();
        } catch (IOException e) {
            Log.warn("Failed to free an RDMA resource.", e);
        }
    }

    /** Waits, for a few seconds at most, until all that has been asked so far is done. */
    static void await() {
        CountDownLatch done = new CountDownLatch(1);
        IN_ORDER.execute(done::countDown);
        try {
            if (!done.await(5, TimeUnit.SECONDS)) {
                Log.debug("RDMA resources are still being freed.");
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
