package io.nettysmc.engine.simulation;

import io.nettysmc.engine.loop.EpollSelector;
import io.nettysmc.engine.loop.FdSelector;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.atomic.AtomicBoolean;

/** Makes each event of a machine's real descriptors a step of the world. */
final class KernelEvents implements FdSelector {
    private final EpollSelector epoll = new EpollSelector();
    private final Queue<Runnable> pending = new ArrayDeque<>();

    KernelEvents(World world, Machine machine) throws IOException {
        world.step(
                machine,
                "descriptors",
                () -> !machine.dead && hasEvents(),
                () -> pending.remove().run());
        world.atEnd(epoll::close);
    }

    private boolean hasEvents() {
        return !pending.isEmpty() || epoll.selectNow() > 0;
    }

    @Override
    public Watch watch(int fd, int events, Watcher watcher) throws IOException {
        AtomicBoolean cancelled = new AtomicBoolean();
        Watch watch = epoll.watch(
                fd,
                events,
                ready -> pending.add(() -> {
                    if (!cancelled.get()) {
                        watcher.onEvents(ready);
                    }
                }));
        return new Machine.Cancellation(() -> {
            cancelled.set(true);
            watch.cancel();
        });
    }
}
