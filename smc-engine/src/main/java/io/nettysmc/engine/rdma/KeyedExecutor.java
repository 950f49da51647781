package io.nettysmc.engine.rdma;

import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** Runs the tasks of one key one after another, so that no key can take more than one thread of a pool. Thread-safe. */
final class KeyedExecutor {
    private final Executor pool;

    /** The tasks yet to run. A key is present for as long as a thread serves it. Guarded by itself. */
    private final Map<Object, Queue<Runnable>> waiting = new HashMap<>();

    KeyedExecutor(Executor pool) {
        this.pool = pool;
    }

    /** The task must not throw. */
    void execute(Object key, Runnable task) {
        synchronized (waiting) {
            Queue<Runnable> queue = waiting.get(key);
            if (queue != null) {
                queue.add(task);
                return;
            }
            waiting.put(key, new ArrayDeque<>(List.of(task)));
        }
        try {
            pool.execute(() -> runAll(key));
        } catch (RuntimeException | Error e) {
            synchronized (waiting) {
                waiting.remove(key); // There is no thread, and the next task must ask for one again.
            }
            throw e;
        }
    }

    private void runAll(Object key) {
        for (Runnable task = next(key); task != null; task = next(key)) {
            task.run();
        }
    }

    private @Nullable Runnable next(Object key) {
        synchronized (waiting) {
            Queue<Runnable> queue = waiting.get(key);
            Runnable task = queue == null ? null : queue.poll();
            if (task == null) {
                waiting.remove(key);
            }
            return task;
        }
    }
}
