package io.nettysmc.engine.loop;

import static java.util.Objects.requireNonNull;

import io.nettysmc.engine.status.Log;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Takes whatever one loop's work throws to that work's {@link FaultScope}. It neither throws nor allocates. */
final class FaultBoundary {
    private static final long RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private final TimerHeap timers;
    private final LongSupplier clock;
    private final Consumer<Throwable> reporter;
    private final LoopTimer retry = new LoopTimer(FaultScope.ofRepeatedWork(), this::retry);

    /** The first of the scopes that ran out of memory while they were giving up. */
    private @Nullable FaultScope waiting;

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

    void run(FaultScope scope, Runnable action) {
        try {
            action.run();
        } catch (Throwable t) {
            fail(scope, t);
        }
    }

    void fail(FaultScope scope, Throwable cause) {
        report(cause);
        tell(scope, cause);
    }

    private void tell(FaultScope scope, Throwable cause) {
        try {
            scope.onFault(cause);
        } catch (OutOfMemoryError e) {
            tellLater(scope, cause);
        } catch (Throwable t) {
            report(t);
        }
    }

    private void tellLater(FaultScope scope, Throwable cause) {
        if (scope.unhandled == null) {
            scope.unhandled = cause;
            scope.next = waiting;
            waiting = scope;
        }
        if (!retry.isScheduled()) {
            retry.deadline = clock.getAsLong() + RETRY_NANOS;
            timers.addToSparePlace(retry);
        }
    }

    private void retry() {
        FaultScope rest = waiting;
        waiting = null;
        while (rest != null) {
            FaultScope scope = rest;
            Throwable cause = requireNonNull(scope.unhandled);
            rest = scope.next;
            scope.unhandled = null;
            scope.next = null;
            tell(scope, cause);
        }
    }
}
