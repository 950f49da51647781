package io.nettysmc.testsuite.support;

import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.awaitility.Awaitility;
import org.awaitility.core.ThrowingRunnable;

/** Waits with one deadline, so generous that only a hang reaches it, even in an emulated guest. */
public final class Waiting {
    public static final Duration DEADLINE = Duration.ofSeconds(Long.getLong("smc.test.deadline", 90));

    private static final Duration FIRST_POLL = Duration.ofMillis(1);
    private static final int SLOWEST_POLL_MILLIS = 32;

    private Waiting() {}

    /** Runs {@code assertion} on this thread until it holds. */
    public static void eventually(ThrowingRunnable assertion) {
        Awaitility.await()
                .atMost(DEADLINE)
                .pollDelay(Duration.ZERO)
                .pollInterval((polls, last) -> FIRST_POLL.multipliedBy(Math.min(polls, SLOWEST_POLL_MILLIS)))
                .pollInSameThread()
                .dontCatchUncaughtExceptions()
                .untilAsserted(assertion);
    }

    /** The result of a future that must succeed. */
    public static <T> T await(Future<T> future) {
        return await(future, DEADLINE);
    }

    static <T> T await(Future<T> future, Duration deadline) {
        try {
            return get(future, deadline);
        } catch (ExecutionException e) {
            throw new AssertionError("Failed: " + e.getCause(), e.getCause());
        }
    }

    /** The cause of a future that must fail. */
    public static Throwable failureOf(Future<?> future) {
        try {
            get(future, DEADLINE);
        } catch (ExecutionException e) {
            return e.getCause();
        }
        throw new AssertionError("Succeeded, but should have failed: " + future);
    }

    private static <T> T get(Future<T> future, Duration deadline) throws ExecutionException {
        try {
            return future.get(deadline.toMillis(), TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new AssertionError("Interrupted", e);
        } catch (TimeoutException e) {
            throw new AssertionError("Not done within " + deadline + ": " + future, e);
        }
    }
}
