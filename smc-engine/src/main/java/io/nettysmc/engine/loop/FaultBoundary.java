package io.nettysmc.engine.loop;

import static java.util.Objects.requireNonNull;

import io.nettysmc.engine.status.Log;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Takes whatever one loop's work throws to that work's {@link Owner}. It neither throws nor allocates. */
final class FaultBoundary {
    private static final long RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private final TimerHeap timers;
    private final LongSupplier clock;
    private final Consumer<Throwable> reporter;
    private final LoopTimer retry = new LoopTimer(Owner.ofRepeatedWork(), this::retry);

    /** The first of the owners that ran out of memory while they were giving up. */
    private @Nullable Owner waiting;

    FaultBoundary(TimerHeap timers, LongSupplier clock, Consumer<Throwable> reporter) {
        this.timers = timers;
        this.clock = clock;
        this.reporter = reporter;
    }

    static void log(Throwable cause) {
        try {
            Log.warn("Unexpected exception in the SMC transport. The event loop goes on.", cause);
        } catch (Throwable ignored) {
            // There is no memory for the line, and the connection's own error still names the cause.
        }
    }

    void report(Throwable cause) {
        reporter.accept(cause);
    }

    void run(Owner owner, Runnable action) {
        try {
            action.run();
        } catch (Throwable t) {
            fail(owner, t);
        }
    }

    void fail(Owner owner, Throwable cause) {
        report(cause);
        tell(owner, cause);
    }

    private void tell(Owner owner, Throwable cause) {
        try {
            owner.onFault(cause);
        } catch (OutOfMemoryError e) {
            tellLater(owner, cause);
        } catch (Throwable t) {
            report(t);
        }
    }

    private void tellLater(Owner owner, Throwable cause) {
        if (owner.unhandled == null) {
            owner.unhandled = cause;
            owner.next = waiting;
            waiting = owner;
        }
        if (!retry.isScheduled()) {
            retry.deadline = clock.getAsLong() + RETRY_NANOS;
            timers.addToSparePlace(retry);
        }
    }

    private void retry() {
        Owner rest = waiting;
        waiting = null;
        while (rest != null) {
            Owner owner = rest;
            Throwable cause = requireNonNull(owner.unhandled);
            rest = owner.next;
            owner.unhandled = null;
            owner.next = null;
            tell(owner, cause);
        }
    }
}
