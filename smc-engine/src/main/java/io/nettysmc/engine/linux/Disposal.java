package io.nettysmc.engine.linux;

import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Closes and examines, off the loop, what another process has handed us or shares with us. That can take as long as
 * the other likes: a socket may linger, a file may be on FUSE, and a Unix socket may hold either in its queue. One
 * thread runs the tasks in turn, and more are added while none ends. They exist only while they have work. Any thread.
 */
public final class Disposal {
    /** While this many tasks are unfinished, callers take no new peers, which bounds the descriptors and threads. */
    public static final int MAX_PENDING = 256;

    private static final long STALL_MILLIS = 50;
    private static final AtomicInteger PENDING = new AtomicInteger();
    private static final AtomicBoolean WATCHING = new AtomicBoolean();
    private static final DaemonThreads THREADS = new DaemonThreads("smc-disposal");

    @SuppressWarnings("ErroneousThreadPoolConstructorChecker") // The core size is what grows.
    private static final ThreadPoolExecutor WORKERS =
            new ThreadPoolExecutor(1, Integer.MAX_VALUE, 1, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), THREADS);

    private static final ScheduledThreadPoolExecutor WATCHER = new ScheduledThreadPoolExecutor(1, THREADS);

    static {
        WORKERS.allowCoreThreadTimeOut(true);
        WATCHER.setKeepAliveTime(1, TimeUnit.SECONDS);
        WATCHER.allowCoreThreadTimeOut(true);
    }

    private Disposal() {}

    /** Closes {@code fd} without waiting, whatever it is. */
    public static void close(int fd) {
        if (SharedFile.isInMemory(fd)) {
            Syscalls.close(fd);
        } else {
            release(() -> Syscalls.close(fd));
        }
    }

    /** As {@link #run}, for a task that must not be lost: if no thread can be had, the caller runs it. */
    static void release(Runnable task) {
        try {
            run(task);
        } catch (OutOfMemoryError e) {
            task.run();
        }
    }

    /** Starts {@code task} on another thread, unless this throws. */
    public static void run(Runnable task) {
        // A pool that cannot start a thread may throw with the task queued. Whoever sets this first decides its fate.
        AtomicBoolean claimed = new AtomicBoolean();
        Runnable counted = () -> {
            if (!claimed.getAndSet(true)) {
                try {
                    task.run();
                } finally {
                    PENDING.decrementAndGet();
                }
            }
        };
        PENDING.incrementAndGet();
        try {
            WORKERS.execute(counted);
            watchIfQueued();
        } catch (OutOfMemoryError e) {
            WATCHING.set(false);
            if (!claimed.getAndSet(true)) {
                PENDING.decrementAndGet();
                throw e;
            }
        }
    }

    private static void watchIfQueued() {
        if (PENDING.get() > WORKERS.getCorePoolSize() && !WATCHING.getAndSet(true)) {
            long completed = WORKERS.getCompletedTaskCount();
            WATCHER.schedule(() -> resize(completed), STALL_MILLIS, TimeUnit.MILLISECONDS);
        }
    }

    /** Doubles the threads if tasks wait and none has ended, and otherwise keeps one more than are busy. */
    private static void resize(long completedBefore) {
        WATCHING.set(false);
        int busy = WORKERS.getActiveCount();
        boolean stalled = WORKERS.getCompletedTaskCount() == completedBefore && PENDING.get() > busy;
        WORKERS.setCorePoolSize(Math.max(1, stalled ? 2 * busy : Math.min(busy + 1, WORKERS.getCorePoolSize())));
        watchIfQueued();
    }

    /** Whether many tasks have begun and do not end. A burst of quick ones waits in the queue instead. */
    public static boolean isStuck() {
        return WORKERS.getCorePoolSize() >= MAX_PENDING / 2;
    }

    /** The number of tasks that have not finished. */
    public static int pending() {
        return PENDING.get();
    }
}
