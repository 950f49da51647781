package io.nettysmc.engine.linux;

import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Closes what another process has handed us, off the loop. That can take as long as the sender likes: a socket may
 * linger, a file may be on FUSE, and a Unix socket may hold either in its queue. The threads exist only while they have
 * work. Any thread.
 */
public final class Disposal {
    /** While this many closes are unfinished, callers take no new peers, which bounds the descriptors held here. */
    public static final int MAX_PENDING = 256;

    private static final int THREADS = 4;
    private static final AtomicInteger PENDING = new AtomicInteger();
    private static final ThreadPoolExecutor EXECUTOR = new ThreadPoolExecutor(
            THREADS, THREADS, 1, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), new DaemonThreads("smc-disposal"));

    static {
        EXECUTOR.allowCoreThreadTimeOut(true);
    }

    private Disposal() {}

    /** Closes {@code fd} without waiting, whatever it is. */
    public static void close(int fd) {
        if (SharedFile.isInMemory(fd)) {
            Syscalls.close(fd);
            return;
        }
        PENDING.incrementAndGet();
        EXECUTOR.execute(() -> {
            Syscalls.close(fd);
            PENDING.decrementAndGet();
        });
    }

    /** The number of closes that have not finished. */
    public static int pending() {
        return PENDING.get();
    }
}
