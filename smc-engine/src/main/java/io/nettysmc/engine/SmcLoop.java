package io.nettysmc.engine;

import io.nettysmc.engine.linux.Memory;
import io.nettysmc.engine.linux.Pause;
import io.nettysmc.engine.linux.Rollback;
import io.nettysmc.engine.loop.EpollSelector;
import io.nettysmc.engine.loop.FaultScope;
import io.nettysmc.engine.loop.FdSelector;
import io.nettysmc.engine.loop.Job;
import io.nettysmc.engine.loop.Loop;
import io.nettysmc.engine.loop.LoopDriver;
import io.nettysmc.engine.loop.LoopLock;
import io.nettysmc.engine.loop.SharedDriver;
import io.nettysmc.engine.loop.TaskQueue;
import io.nettysmc.engine.loop.Tasks;
import io.nettysmc.engine.rdma.RdmaFabric;
import io.nettysmc.engine.rendezvous.LocalPeer;
import io.nettysmc.engine.rendezvous.StreamPeer;
import io.nettysmc.engine.rendezvous.UdpChannel;
import io.nettysmc.engine.settings.Settings;
import io.nettysmc.engine.shm.ShmFabric;
import io.nettysmc.engine.stream.StreamContext;
import io.nettysmc.engine.upgrade.Pairing;
import io.nettysmc.engine.upgrade.UpgradeHost;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** The engine's share of one event loop. One thread at a time uses it and its sockets, except for {@link #wakeUp}. */
public final class SmcLoop {
    private static final Pause PAUSE = new Pause(TimeUnit.MILLISECONDS.toNanos(10));

    final SmcEngine engine;
    final Loop loop;
    final StreamContext streams;
    final UpgradeHost upgrades;
    final BooleanSupplier inLoop;

    private final EpollSelector selector;
    private final LoopDriver driver;

    /** It avoids the JDK's direct memory, which a program may have used up by the time it needs another loop. */
    private final Memory scratch;

    SmcLoop(SmcEngine engine, Executor executor, BooleanSupplier inLoop) throws IOException {
        this.engine = engine;
        this.inLoop = inLoop;
        try (Rollback rollback = new Rollback()) {
            selector = rollback.hold(new EpollSelector(), EpollSelector::close);
            scratch = rollback.hold(Memory.allocate(StreamContext.SCRATCH_SIZE), Memory::unmap);
            loop = new Loop(selector, executor, System::nanoTime, engine.values.get(Settings.ALWAYS_POLL));
            driver = new LoopDriver(
                    loop, selector, engine.values.get(Settings.SPIN_LIMIT).toNanos());
            streams = new StreamContext(loop, scratch.buffer());
            Pairing<LocalPeer> shm = new Pairing<>(engine::onThisHost, new ShmFabric(loop, engine.budget));
            Pairing<StreamPeer> rdma = new Pairing<>(
                    UdpChannel.factory(engine.rdma),
                    new RdmaFabric(loop, engine.budget, engine.rdma, engine.process.rdma));
            upgrades = new UpgradeHost(loop, engine.budget, List.of(shm, rdma), System::currentTimeMillis);
            rollback.hold(upgrades, UpgradeHost::close);
            engine.process.monitor.add(upgrades, engine.values);
            rollback.hold(upgrades, engine.process.monitor::remove);
            engine.process.totals.add(loop.counters());
            rollback.commit();
        }
    }

    /**
     * Runs one turn, which sleeps if there is nothing to do and {@code tasks} allow it. Returns how much it handled. It
     * never throws.
     */
    public int run(Tasks tasks) {
        try {
            return driver.run(tasks);
        } catch (Throwable t) {
            // The wait itself has failed, so no scope is told. The pause keeps a lasting cause from flooding the log.
            loop.report(t);
            PAUSE.take();
            return 0;
        }
    }

    /** For a loop that several threads run in turns, none of which then calls {@link #run} or {@link #wakeUp}. */
    public SharedDriver share(LoopLock lock, TaskQueue tasks, Executor background) {
        long spinLimit = engine.values.get(Settings.SPIN_LIMIT).toNanos();
        return new SharedDriver(loop, selector, spinLimit, lock, tasks, background);
    }

    /** Ends a sleep, after a task has been added. Any thread. */
    public void wakeUp() {
        selector.wakeUp();
    }

    /** The time that turns have spent at work, not spinning or sleeping, since the last call. */
    public long takeActiveNanos() {
        return driver.takeActiveNanos() + selector.takeActiveNanos();
    }

    /** A descriptor of the front end's own, in the loop's wait. */
    public final class Watch {
        private final int fd;
        private final Runnable onReady;
        private FdSelector.@Nullable Watch watch;

        private Watch(int fd, Runnable onReady) {
            this.fd = fd;
            this.onReady = onReady;
        }

        /** Waits for these events of epoll's from now on. With none, the descriptor leaves the wait. */
        public void setEvents(int events) throws IOException {
            if (events == 0) {
                cancel();
            } else if (watch == null) {
                watch = loop.watch(fd, events, FaultScope.ofRepeatedWork(), ready -> onReady.run());
            } else {
                watch.change(events);
            }
        }

        public void cancel() {
            if (watch != null) {
                watch.cancel();
                watch = null;
            }
        }
    }

    /** It waits for nothing until it is given events. */
    public Watch newWatch(int fd, Runnable onReady) {
        return new Watch(fd, onReady);
    }

    /** Returns what has {@code work} run in this turn or the next: once, however often it is asked meanwhile. */
    public Runnable newJob(Runnable work) {
        Job job = new Job(FaultScope.ofRepeatedWork(), work);
        return () -> loop.submit(job);
    }

    /** Whether it must go on running even if no socket is attached. */
    public boolean isBusy() {
        return streams.isDraining() || upgrades.isBusy();
    }

    /** Whether closed sockets have yet to deliver what they accepted. */
    public boolean isDraining() {
        return streams.isDraining();
    }

    /**
     * Runs until the closed sockets have delivered what they accepted, or {@link System#nanoTime} has reached
     * {@code deadline}, and then frees everything. Every socket has been closed or detached.
     */
    public void close(long deadline) {
        try {
            // Each part runs even if the one before has thrown, since no later call would free what it holds.
            loop.run(FaultScope.ofRepeatedWork(), () -> drain(deadline));
            loop.run(FaultScope.ofRepeatedWork(), streams::close);
            upgrades.close();
        } finally {
            engine.process.totals.retire(loop.counters());
            scratch.unmap();
            selector.close();
            engine.process.monitor.remove(upgrades);
        }
    }

    private void drain(long deadline) {
        streams.shortenLingering();
        Drain drain = new Drain(streams, deadline);
        while (drain.canBlock()) {
            run(drain);
        }
    }

    /** Stands in for the front end's loop, which runs no more tasks by the time it closes this one. */
    private record Drain(StreamContext streams, long deadline) implements Tasks {
        /** A timer may end the last connection early in a turn, which must then not go on to sleep. */
        @Override
        public boolean canBlock() {
            return streams.isDraining() && delayNanos(System.nanoTime()) > 0;
        }

        @Override
        public long delayNanos(long now) {
            return deadline - now;
        }
    }
}
