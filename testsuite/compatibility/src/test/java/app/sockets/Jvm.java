package app.sockets;

import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;

/** What the programs need of their JVM, which may have neither virtual threads nor the agent. */
final class Jvm {
    private static final long PATIENCE = TimeUnit.SECONDS.toNanos(20);

    private Jvm() {}

    /** Makes daemons of the kind {@code platform} or {@code virtual}. */
    static ThreadFactory threads(String kind) throws ReflectiveOperationException {
        if (kind.equals("virtual")) {
            Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
            return (ThreadFactory) Class.forName("java.lang.Thread$Builder")
                    .getMethod("factory")
                    .invoke(builder);
        }
        return task -> {
            Thread thread = new Thread(task);
            thread.setDaemon(true);
            return thread;
        };
    }

    static <T> FutureTask<T> start(ThreadFactory threads, Callable<T> work) {
        FutureTask<T> task = new FutureTask<>(work);
        threads.newThread(task).start();
        return task;
    }

    /** One of the agent's counters, or 0 without the agent. */
    static long counter(String name) throws ReflectiveOperationException {
        try {
            Map<?, ?> counters = (Map<?, ?>) Class.forName("io.nettysmc.agent.Premain")
                    .getMethod("counters")
                    .invoke(null);
            return (Long) counters.get(name);
        } catch (ClassNotFoundException noAgent) {
            return 0;
        }
    }

    /** Returns whether the condition came to hold in time. */
    static boolean eventually(Callable<Boolean> condition) throws Exception {
        for (long start = System.nanoTime(); !condition.call(); Thread.sleep(1)) {
            if (System.nanoTime() - start > PATIENCE) {
                return false;
            }
        }
        return true;
    }
}
