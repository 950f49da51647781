package io.nettysmc.engine.shared;

import io.nettysmc.engine.LateSocket;
import io.nettysmc.engine.SmcEngine;
import io.nettysmc.engine.linux.DaemonThreads;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Gives each socket a loop. A selector has one of its own, so that its thread is woken directly. Sockets that no
 * selector watches share one loop for each processor. Any thread.
 */
public final class SharedLoops {
    private static final long EXIT_NANOS = TimeUnit.SECONDS.toNanos(2);
    private static final long IDLE_THREAD_SECONDS = 2;

    private final SmcEngine engine;
    private final Watchdog watchdog = new Watchdog();
    private final Set<SharedLoop> all = ConcurrentHashMap.newKeySet();
    private final Executor background = new ThreadPoolExecutor(
            0,
            Integer.MAX_VALUE,
            IDLE_THREAD_SECONDS,
            TimeUnit.SECONDS,
            new SynchronousQueue<>(),
            new DaemonThreads("smc-agent-loop"));

    /** Those of no selector. Guarded by this. */
    private final List<SharedLoop> common = new ArrayList<>();

    public SharedLoops(SmcEngine engine) {
        this.engine = engine;
    }

    public Watchdog watchdog() {
        return watchdog;
    }

    /**
     * Takes a socket's stream from the kernel, as {@link LateSocket#attach} describes. If this throws, the engine does
     * not have it, but it may have been made non-blocking.
     *
     * @param selector the one in which it is most likely to be waited for
     * @param onFailure is told, under a lock, if a fault has reset the connection
     */
    public SharedSocket adopt(LateSocket late, @Nullable SharedSelector selector, SharedSocket.Failures onFailure)
            throws IOException {
        while (true) {
            SharedSocket socket = new SharedSocket(late, selector == null ? common() : ownedBy(selector), onFailure);
            if (socket.tryAttach(selector != null)) {
                return socket;
            }
        }
    }

    private synchronized SharedLoop ownedBy(SharedSelector selector) throws IOException {
        SharedLoop own = selector.own;
        if (own == null || own.hasEnded()) {
            own = newLoop();
            selector.setOwn(own);
        }
        return own;
    }

    private synchronized SharedLoop common() throws IOException {
        common.removeIf(SharedLoop::hasEnded);
        SharedLoop emptiest = null;
        for (SharedLoop loop : common) {
            if (emptiest == null || loop.numSockets() < emptiest.numSockets()) {
                emptiest = loop;
            }
        }
        if (emptiest == null
                || (emptiest.numSockets() > 0
                        && common.size() < Runtime.getRuntime().availableProcessors())) {
            emptiest = newLoop();
            common.add(emptiest);
        }
        return emptiest;
    }

    private SharedLoop newLoop() throws IOException {
        SharedLoop loop = new SharedLoop(engine, background);
        watchdog.add(() -> loop.check() || forget(loop));
        all.add(loop);
        return loop;
    }

    private boolean forget(SharedLoop loop) {
        all.remove(loop);
        return false;
    }

    /** Delivers what the program has written, for a short while at most. It follows the program's shutdown hooks. */
    public void onExit() throws IOException {
        long deadline = System.nanoTime() + EXIT_NANOS;
        all.forEach(SharedLoop::beginExit);
        for (SharedLoop loop : all) {
            loop.awaitExit(deadline);
        }
    }
}
