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
final class Caretaker {
    private static final long INTERVAL_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

    /** It guards itself. The thread runs while it is not empty. */
    private static final Set<AppEpoll> WATCHED = new HashSet<>();

    private Caretaker() {}

    static void watch(AppEpoll epoll) {
        synchronized (WATCHED) {
            if (WATCHED.isEmpty()) {
                new DaemonThreads("smc-agent").newThread(Caretaker::run).start();
            }
            WATCHED.add(epoll);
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
        List<AppEpoll> visited;
        synchronized (WATCHED) {
            visited = new ArrayList<>(WATCHED);
        }
        visited.removeIf(epoll -> !epoll.check());
        synchronized (WATCHED) {
            visited.forEach(WATCHED::remove);
            return !WATCHED.isEmpty();
        }
    }
}
