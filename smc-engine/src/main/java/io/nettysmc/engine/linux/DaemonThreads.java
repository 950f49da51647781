package io.nettysmc.engine.linux;

import io.nettysmc.engine.status.Log;
import java.security.AccessController;
import java.security.PrivilegedAction;
import java.util.concurrent.ThreadFactory;

/**
 * Makes the threads that take slow calls off the loops. One may outlive the part of the program whose thread made it,
 * so it takes nothing from that thread, and nothing that it throws reaches the program's handlers.
 */
public record DaemonThreads(String name) implements ThreadFactory {
    /** Up to Java 23, a thread made without privilege keeps the class loaders of all the code on the stack. */
    @Override
    @SuppressWarnings({"removal", "ThreadPriorityCheck"})
    public Thread newThread(Runnable task) {
        return AccessController.doPrivileged((PrivilegedAction<Thread>) () -> {
            Thread thread = new Thread(rootGroup(), task, name, 0, false);
            thread.setDaemon(true);
            thread.setPriority(Thread.NORM_PRIORITY);
            thread.setContextClassLoader(DaemonThreads.class.getClassLoader());
            thread.setUncaughtExceptionHandler(DaemonThreads::report);
            return thread;
        });
    }

    /** The group of the JVM's own threads. A program may count, interrupt or await those of its own groups. */
    private static ThreadGroup rootGroup() {
        ThreadGroup group = Thread.currentThread().getThreadGroup();
        while (group.getParent() != null) {
            group = group.getParent();
        }
        return group;
    }

    private static void report(Thread thread, Throwable cause) {
        try {
            Log.warn("The thread " + thread.getName() + " has ended with an unexpected exception.", cause);
        } catch (OutOfMemoryError ignored) {
            // There is no memory for the line.
        }
    }
}
