package io.nettysmc.engine.loop;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import org.jspecify.annotations.Nullable;

/** The tasks that other threads have for a shared loop. They take no lock, since they may hold another loop's. */
public final class TaskQueue implements Executor {
    private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();

    /** It is set before the queue is looked at, and read after a task is added, so one side sees the other. */
    volatile @Nullable Waiter sleeper;

    private volatile boolean closed;

    @Override
    public void execute(Runnable task) {
        if (closed) {
            throw new RejectedExecutionException("The loop has ended");
        }
        tasks.add(task);
        Waiter asleep = sleeper;
        if (asleep != null) {
            asleep.wake();
        }
    }

    boolean isEmpty() {
        return tasks.isEmpty();
    }

    /** Under the lock. Each task contains its own faults. */
    void runAll() {
        for (Runnable task = tasks.poll(); task != null; task = tasks.poll()) {
            task.run();
        }
    }

    /** Refuses later tasks, and runs the rest. Under the lock. */
    public void close() {
        closed = true;
        runAll();
    }
}
