package io.nettysmc.engine.linux;

import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Closes and examines, off the loop, what another process has handed us or shares with us. That can take as long as
 * the other likes: a socket may linger, a file may be on FUSE, and a Unix socket may hold either in its queue. So no
 * task waits behind another. The threads exist only while they have work. Any thread.
 */
public final class Disposal {
    /** While this many tasks are unfinished, callers take no new peers, which bounds the descriptors and threads. */
    public static final int MAX_PENDING = 256;

    private static final AtomicInteger PENDING = new AtomicInteger();
    private static final ThreadPoolExecutor EXECUTOR = new ThreadPoolExecutor(
            0, Integer.MAX_VALUE, 1, TimeUnit.SECONDS, new SynchronousQueue<>(), new DaemonThreads("smc-disposal"));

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
        Runnable counted = () -> {
            try {
                task.run();
            } finally {
                PENDING.decrementAndGet();
            }
        };
        PENDING.incrementAndGet();
        try {
            EXECUTOR.execute(counted);
        } catch (OutOfMemoryError e) {
            PENDING.decrementAndGet();
            throw e;
        }
    }

    /** The number of tasks that have not finished. */
    public static int pending() {
        return PENDING.get();
    }
}
