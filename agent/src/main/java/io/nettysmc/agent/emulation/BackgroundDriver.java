package io.nettysmc.agent.emulation;

import io.nettysmc.engine.linux.DaemonThreads;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * Turns the loops in which the application has stopped waiting, because it has closed its epoll instance, suspended its
 * thread, or is blocked. The kernel would go on delivering what was written, and so must the engine.
 */
public final class BackgroundDriver {
    private static final long INTERVAL_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

    private static final long EXIT_NANOS = TimeUnit.SECONDS.toNanos(2);
    private static final long EXIT_PAUSE_NANOS = 100_000;

    /** Guarded by its own monitor. The thread runs while this is not empty. */
    private static final Set<AppEpoll> WATCHED = new HashSet<>();

    private BackgroundDriver() {}

    static void watch(AppEpoll epoll) {
        synchronized (WATCHED) {
            if (WATCHED.isEmpty()) {
                new DaemonThreads("smc-agent").newThread(BackgroundDriver::run).start();
            }
            WATCHED.add(epoll);
        }
    }

    /** Delivers what the program has written, for a short while at most. It follows the program's shutdown hooks. */
    public static void onExit() {
        List<AppEpoll> remaining = watched();
        remaining.forEach(AppEpoll::beginExit);
        long deadline = System.nanoTime() + EXIT_NANOS;
        remaining.removeIf(AppEpoll::stepExit);
        while (!remaining.isEmpty() && System.nanoTime() - deadline < 0) {
            LockSupport.parkNanos(EXIT_PAUSE_NANOS);
            remaining.removeIf(AppEpoll::stepExit);
        }
    }

    private static List<AppEpoll> watched() {
        synchronized (WATCHED) {
            return new ArrayList<>(WATCHED);
        }
    }

    private static void run() {
        boolean needed = true;
        while (needed) {
            LockSupport.parkNanos(INTERVAL_NANOS);
            try {
                needed = visitAll();
            } catch (OutOfMemoryError ignored) {
                // The next round does the same.
            }
        }
    }

    private static boolean visitAll() {
        List<AppEpoll> visited = watched();
        visited.removeIf(epoll -> !epoll.check());
        synchronized (WATCHED) {
            visited.forEach(WATCHED::remove);
            return !WATCHED.isEmpty();
        }
    }
}
