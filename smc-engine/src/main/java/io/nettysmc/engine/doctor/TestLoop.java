package io.nettysmc.engine.doctor;

import io.nettysmc.engine.SmcEngine;
import io.nettysmc.engine.SmcLoop;
import io.nettysmc.engine.SmcSocket;
import io.nettysmc.engine.linux.Memory;
import io.nettysmc.engine.loop.Tasks;
import io.nettysmc.engine.settings.SettingValues;
import io.nettysmc.engine.settings.SocketSettings;
import java.io.IOException;
import java.time.Duration;
import java.util.HashSet;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;

/** A group of one loop, which runs while a thread waits in it. One thread at a time uses it, but for its executor. */
final class TestLoop implements Executor, AutoCloseable {
    private static final Duration CLOSING = Duration.ofSeconds(1);

    final SmcLoop loop;

    /** What its sockets send and receive. */
    final Memory buffer;

    private final SettingValues values;
    private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();
    private final Set<SmcSocket> sockets = new HashSet<>();
    private volatile Thread thread = Thread.currentThread();
    private boolean closed;

    /** What a thread waits for. It may read and write. */
    @FunctionalInterface
    interface Goal {
        boolean isReached() throws IOException;
    }

    TestLoop(SettingValues values) throws IOException {
        this.values = values;
        this.buffer = Memory.allocate(Echoes.BUFFER_SIZE);
        this.loop =
                new SmcEngine(values).newLoop(this, () -> Thread.currentThread().equals(thread));
    }

    SocketSettings newSettings() {
        return SocketSettings.of(values);
    }

    /** It is closed with the loop, unless it is before. */
    void attach(SmcSocket socket, SmcSocket.Listener listener) throws IOException {
        sockets.removeIf(SmcSocket::isClosed);
        sockets.add(socket);
        socket.attach(loop, listener);
    }

    /** Returns false if the time has run out. */
    boolean runUntil(Goal goal, Duration limit) throws IOException {
        thread = Thread.currentThread();
        Until until = new Until(tasks, System.nanoTime() + limit.toNanos());
        while (!goal.isReached()) {
            if (until.delayNanos(System.nanoTime()) <= 0) {
                return false;
            }
            loop.run(until);
            for (Runnable task = tasks.poll(); task != null; task = tasks.poll()) {
                task.run();
            }
        }
        return true;
    }

    private record Until(Queue<Runnable> tasks, long deadline) implements Tasks {
        @Override
        public boolean canBlock() {
            return tasks.isEmpty();
        }

        @Override
        public long delayNanos(long now) {
            return deadline - now;
        }
    }

    @Override
    public synchronized void execute(Runnable task) {
        if (closed) {
            throw new RejectedExecutionException("The loop has ended");
        }
        tasks.add(task);
        loop.wakeUp();
    }

    @Override
    public void close() {
        thread = Thread.currentThread();
        sockets.forEach(socket -> socket.close(() -> {}));
        synchronized (this) {
            closed = true;
        }
        tasks.forEach(Runnable::run);
        loop.close(System.nanoTime() + CLOSING.toNanos());
        buffer.unmap();
    }
}
