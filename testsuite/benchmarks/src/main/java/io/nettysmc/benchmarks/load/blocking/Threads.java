package io.nettysmc.benchmarks.load.blocking;

import io.nettysmc.benchmarks.load.Scenario;
import java.io.IOException;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** The threads of blocking loads. */
final class Threads {
    /** A server's work. */
    interface Task {
        void run() throws IOException;
    }

    private Threads() {}

    /** Gives each task a thread at once. No platform thread ends, since its CPU time would then be lost. */
    static Executor of(Scenario scenario) {
        if (!scenario.virtualThreads()) {
            return new ThreadPoolExecutor(0, Integer.MAX_VALUE, 1, TimeUnit.DAYS, new SynchronousQueue<>());
        }
        try {
            return (Executor)
                    Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("Virtual threads need Java 21", e);
        }
    }

    /** Runs a server's task. If it fails, so does the client's round. */
    static void execute(Executor threads, Task task) {
        threads.execute(() -> {
            try {
                task.run();
            } catch (IOException e) {
                System.err.println("The server has failed: " + e);
            }
        });
    }
}
