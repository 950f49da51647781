package io.nettysmc.engine.loop;

import java.util.concurrent.Executor;
import java.util.function.LongSupplier;

/** Loops for tests. */
public final class Loops {
    /** Reports nothing. The test calls the watchers itself, if it needs them. */
    public static final FdSelector DEAF = (fd, events, watcher) -> new FdSelector.Watch() {
        @Override
        public void change(int newEvents) {}

        @Override
        public void cancel() {}
    };

    /** For work on a {@link #strict} loop, which fails the test before any scope is told. */
    public static final FaultScope NOBODY = FaultScope.ofRepeatedWork();

    private Loops() {}

    /** A loop on which an exception in a job or timer fails the test. */
    public static Loop strict(FdSelector selector, LongSupplier clock) {
        return strictBut(Void.class, selector, Runnable::run, clock);
    }

    /** The same, but a fault of the class {@code expected} goes to its scope. */
    public static Loop strictBut(Class<?> expected, FdSelector selector, Executor executor, LongSupplier clock) {
        return new Loop(selector, executor, clock, false, e -> {
            if (expected.isInstance(e)) {
                return;
            }
            throw e instanceof AssertionError failure ? failure : new AssertionError("the engine threw " + e, e);
        });
    }
}
