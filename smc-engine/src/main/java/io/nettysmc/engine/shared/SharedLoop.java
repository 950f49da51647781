package io.nettysmc.engine.shared;

import io.nettysmc.engine.SmcEngine;
import io.nettysmc.engine.SmcLoop;
import io.nettysmc.engine.loop.LoopLock;
import io.nettysmc.engine.loop.SharedDriver;
import io.nettysmc.engine.loop.TaskQueue;
import io.nettysmc.engine.loop.ThreadWaiter;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A loop and its sockets, which belong to whichever thread holds the lock. It ends when it has been empty for long. */
final class SharedLoop {
    private static final long IDLE_CHECKS = TimeUnit.SECONDS.toNanos(1) / Watchdog.INTERVAL_NANOS;
    private static final long EXIT_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

    final LoopLock lock = new LoopLock();
    final SmcLoop loop;
    final SharedDriver driver;

    /** Whether new sockets may still come here, so that its links are worth keeping. */
    volatile boolean wanted = true;

    /**
     * The list of the one selector that has this loop's epoll instance in its own. Only the leader needs that, and
     * Linux allows no more than a few hundred. Guarded by the lock.
     */
    @Nullable
    ReadyList nestedIn;

    private final TaskQueue tasks = new TaskQueue();
    private volatile boolean ended;
    private volatile int numSockets;

    // Guarded by the lock.
    private final Set<SharedSocket> sockets = new HashSet<>();
    private long turnsAtCheck;
    private int numUnattended;
    private int numIdle;

    SharedLoop(SmcEngine engine, Executor background) throws IOException {
        this.loop = engine.newLoop(tasks, lock::isHeldByCurrentThread);
        try {
            this.driver = loop.share(lock, tasks, background);
        } catch (Throwable t) {
            loop.close(System.nanoTime());
            throw t;
        }
    }

    /** Any thread. Under the lock, a loop that has not ended stays so. */
    boolean hasEnded() {
        return ended;
    }

    /** Any thread. */
    int numSockets() {
        return numSockets;
    }

    void add(SharedSocket socket) {
        sockets.add(socket);
        numSockets = sockets.size();
        numIdle = 0;
    }

    void remove(SharedSocket socket) {
        sockets.remove(socket);
        numSockets = sockets.size();
    }

    /** Waits under the lock, until the waiter has its result or its time is up. */
    void await(ThreadWaiter waiter, boolean onRing) throws IOException {
        try {
            driver.await(waiter, onRing);
        } finally {
            waiter.finish();
        }
    }

    /**
     * For the {@link Watchdog}. The kernel would go on delivering what was written and answering the peer, whatever the
     * application's threads do, and so must the engine. Returns false once the loop is closed.
     */
    boolean check() {
        lock.lock();
        try {
            boolean idle = sockets.isEmpty() && !(wanted ? loop.isBusy() : loop.isDraining());
            numIdle = idle ? numIdle + 1 : 0;
            if (ended || numIdle > (wanted ? IDLE_CHECKS : 0)) {
                return !tryToClose();
            }
            numUnattended = !driver.hasLeader() && driver.numTurns() == turnsAtCheck ? numUnattended + 1 : 0;
            if (numUnattended > 1) {
                driver.callBackground(); // Once may be only a pause of the whole JVM.
            }
            if (numUnattended > 0) {
                driver.tryTurn();
            }
            turnsAtCheck = driver.numTurns();
            return true;
        } finally {
            lock.unlock();
        }
    }

    private boolean tryToClose() {
        ended = true;
        if (!driver.stop()) {
            return false;
        }
        tasks.close();
        loop.close(System.nanoTime());
        return true;
    }

    /** The process is ending. */
    void beginExit() {
        lock.lock();
        try {
            List.copyOf(sockets).forEach(SharedSocket::closeForExit);
            driver.afterCall(/* rearm= */ true);
        } finally {
            lock.unlock();
        }
    }

    /** Follows {@link #beginExit}, and waits until the kernel or the peer has all that was written. */
    void awaitExit(long deadline) throws IOException {
        lock.lock();
        try {
            while (!ended && loop.isDraining() && System.nanoTime() - deadline < 0) {
                await(new ThreadWaiter(() -> !loop.isDraining(), EXIT_PAUSE_NANOS, /* interruptible= */ false), false);
            }
        } finally {
            lock.unlock();
        }
    }
}
