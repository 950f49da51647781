package io.nettysmc.engine.monitor;

import io.nettysmc.engine.upgrade.ProcessBudget;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;

/**
 * Gives all copies of the engine in a process one {@link ProcessBudget}. They share no class, and the system properties
 * are the program's. But each has a status thread for as long as it has a loop, so the others find the budget there, in
 * that thread's exception handler.
 */
final class BudgetSharing {
    /** A literal is one object in every class loader. */
    private static final Object LOCK = "netty-smc: the copies of the engine";

    private record Handler(Thread.UncaughtExceptionHandler usual, List<Object> budget)
            implements Thread.UncaughtExceptionHandler, Supplier<List<Object>> {
        @Override
        public void uncaughtException(Thread thread, Throwable cause) {
            usual.uncaughtException(thread, cause);
        }

        @Override
        public List<Object> get() {
            return budget;
        }
    }

    private BudgetSharing() {}

    /** Takes up the budget of the copies that run, and starts the status thread, at which later copies find it. */
    static void joinAndStart(Thread status, ProcessBudget own) {
        synchronized (LOCK) {
            for (Thread other : threadsIn(status.getThreadGroup())) {
                if (other.getName().equals(status.getName())
                        && other.getUncaughtExceptionHandler() instanceof Supplier<?> handler
                        && handler.get() instanceof List<?> budget) {
                    own.adopt(budget);
                }
            }
            status.setUncaughtExceptionHandler(new Handler(status.getUncaughtExceptionHandler(), own.export()));
            status.start();
        }
    }

    private static List<Thread> threadsIn(ThreadGroup group) {
        for (int room = 64; ; room *= 2) {
            Thread[] threads = new Thread[room];
            int count = group.enumerate(threads, /* recurse= */ false);
            if (count < room) {
                return Arrays.asList(threads).subList(0, count);
            }
        }
    }
}
