package io.nettysmc.engine.rdma;

import io.nettysmc.engine.linux.DaemonThreads;
import io.nettysmc.engine.verbs.Adapters;
import io.nettysmc.engine.verbs.HostAdapters;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** What all the loops of a process share: its adapters, and the threads for slow calls. */
public final class RdmaHost {
    /** Connecting on a dead path holds a thread for seconds. Other hosts wait only once this many are held. */
    private static final int CONNECTING_THREADS = 8;

    /** A hung device holds one of these threads, and the rest serve the other devices. */
    private static final int STOPPING_THREADS = 4;

    final Adapters adapters;
    final SetupThreads setup;
    final PortFinder ports;

    /** {@code inOrder} runs its tasks one after another. */
    public RdmaHost(Adapters adapters, Executor inOrder, Executor connecting, Executor stopping) {
        this.adapters = adapters;
        this.setup = new SetupThreads(inOrder, connecting, stopping);
        this.ports = new PortFinder(adapters, setup);
    }

    public static RdmaHost withRealAdapters() {
        return new RdmaHost(
                new HostAdapters(),
                newThreads("smc-rdma-setup", 1),
                newThreads("smc-rdma-connect", CONNECTING_THREADS),
                newThreads("smc-rdma-stop", STOPPING_THREADS));
    }

    /** Whether there is any, as far as a cheap look can tell. */
    public boolean hasAdapters() {
        return adapters.arePresent();
    }

    private static Executor newThreads(String name, int most) {
        ThreadPoolExecutor threads = new ThreadPoolExecutor(
                most, most, 1, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), new DaemonThreads(name));
        threads.allowCoreThreadTimeOut(true);
        return threads;
    }
}
