package io.nettysmc.engine.loop;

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

    private Loops() {}

    /** A loop on which an exception in a job or timer fails the test. */
    public static Loop strict(FdSelector selector, LongSupplier clock) {
        return new Loop(selector, Runnable::run, clock, e -> {
            throw new AssertionError("the engine threw " + e, e);
        });
    }
}
