package io.nettysmc.engine.shared;

import io.nettysmc.engine.linux.DaemonThreads;
import io.nettysmc.engine.linux.Pause;
import io.nettysmc.engine.status.Log;
import java.util.ArrayList;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;

/** Repeats checks for what the application's threads have left undone, on a thread that ends when there are none. */
public final class Watchdog {
    static final long INTERVAL_NANOS = TimeUnit.MILLISECONDS.toNanos(50);
    private static final Pause INTERVAL = new Pause(INTERVAL_NANOS);

    /** The thread stays for so many rounds with nothing to check, so that short connections do not each start one. */
    private static final int IDLE_ROUNDS = 20;

    /** Something to look at now and then. */
    @FunctionalInterface
    public interface Check {
        /** Returns whether it is to be run again. */
        boolean run();
    }

    private final Queue<Check> added = new ConcurrentLinkedQueue<>();
    private final AtomicBoolean running = new AtomicBoolean();

    // Only the thread uses these.
    private final ArrayList<Check> checks = new ArrayList<>();
    private boolean faultTold;

    Watchdog() {}

    /** Any thread. */
    public void add(Check check) {
        added.add(check);
        if (!running.get() && running.compareAndSet(false, true)) {
            try {
                new DaemonThreads("smc-agent").newThread(this::run).start();
            } catch (Throwable t) {
                running.set(false);
                throw t;
            }
        }
    }

    private void run() {
        do {
            for (int idle = 0; idle < IDLE_ROUNDS; idle = checks.isEmpty() ? idle + 1 : 0) {
                Thread.interrupted(); // A program may interrupt every thread, which would end each sleep at once.
                INTERVAL.take();
                try {
                    runRound();
                } catch (OutOfMemoryError ignored) {
                    // The next round does the same.
                }
            }
            running.set(false);
        } while (!added.isEmpty() && running.compareAndSet(false, true));
    }

    private void runRound() {
        for (Check check = added.peek(); check != null; check = added.peek()) {
            checks.add(check);
            added.remove();
        }
        for (int i = checks.size() - 1; i >= 0; i--) {
            if (!goesOn(checks.get(i))) {
                checks.set(i, checks.get(checks.size() - 1));
                checks.remove(checks.size() - 1);
            }
        }
    }

    /** A fault in one check must not end the thread, which serves them all. */
    private boolean goesOn(Check check) {
        try {
            return check.run();
        } catch (RuntimeException | Error e) {
            if (!faultTold) {
                Log.warn("Unexpected exception in a loop that the program has left. This is said once.", e);
                faultTold = true;
            }
            return true;
        }
    }
}
