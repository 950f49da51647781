package io.nettysmc.engine.linux;

import java.util.concurrent.ThreadFactory;

/** Makes the threads that take slow calls off the loops. */
public record DaemonThreads(String name) implements ThreadFactory {
    @Override
    public Thread newThread(Runnable task) {
        Thread thread = new Thread(task, name);
        thread.setDaemon(true);
        return thread;
    }
}
