package io.nettysmc.agent.emulation;

import io.nettysmc.engine.linux.DaemonThreads;
import io.nettysmc.engine.status.Log;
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
final class BackgroundDriver {
    private static final long INTERVAL_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

    private static final long EXIT_NANOS = TimeUnit.SECONDS.toNanos(2);
    private static final long EXIT_PAUSE_NANOS = 100_000;

    /** Guarded by its own monitor. The thread runs while this is not empty. */
    private static final Set<AppEpoll> WATCHED = new HashSet<>();

    /** Only the thread uses it. */
    private static boolean faultTold;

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
    static void onExit() {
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
            Thread.interrupted(); // A program may interrupt every thread, which would end each sleep at once.
            LockSupport.parkNanos(INTERVAL_NANOS);
            try {
                needed = visitAll();
            } catch (OutOfMemoryError ignored) {
                // The next round does the same.
            }
        }
    }

    /** A fault in one loop must not end the thread, which serves them all. */
    private static boolean hasEnded(AppEpoll epoll) {
        try {
            return epoll.check();
        } catch (RuntimeException | LinkageError e) {
            if (!faultTold) {
                faultTold = true;
                Log.warn("Unexpected exception in a loop that the program has left. This is said once.", e);
            }
            return false;
        }
    }

    private static boolean visitAll() {
        List<AppEpoll> visited = watched();
        visited.removeIf(epoll -> !hasEnded(epoll));
        synchronized (WATCHED) {
            visited.forEach(WATCHED::remove);
            return !WATCHED.isEmpty();
        }
    }
}
