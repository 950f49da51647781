package app.sockets;

import static java.util.stream.Collectors.joining;

import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.LongSupplier;
import java.util.stream.Stream;

/** A thread that makes one call at a time for the {@link Interpreter}, and words its outcome. */
final class Lane implements AutoCloseable {
    private final ExecutorService executor;
    private volatile Thread thread;
    private Future<String> call;

    Lane(ThreadFactory threads) {
        executor = Executors.newSingleThreadExecutor(task -> thread = threads.newThread(task));
    }

    void start(Callable<Object> work) {
        call = executor.submit(() -> outcomeOf(work) + (Thread.interrupted() ? ", interrupted" : ""));
    }

    private static String outcomeOf(Callable<Object> work) {
        try {
            return String.valueOf(work.call());
        } catch (Exception e) {
            return e.toString();
        }
    }

    /** Fails if the call never returns, or has found a wrong byte. */
    String join() throws Exception {
        try {
            return call.get(30, TimeUnit.SECONDS);
        } catch (TimeoutException e) {
            throw new AssertionError("The call is stuck" + stack());
        }
    }

    /** Waits until the call has returned, or has slept inside the JDK's sockets for some looks with no progress. */
    void awaitBlocked(int looks, LongSupplier progress) throws Exception {
        long[] seen = {-1, 0};
        boolean blocked = Jvm.eventually(() -> {
            long now = progress.getAsLong();
            seen[1] = now == seen[0] && isAsleepInSocket() ? seen[1] + 1 : 0;
            seen[0] = now;
            return seen[1] >= looks || call.isDone();
        });
        if (!blocked) {
            throw new AssertionError("The call does not block" + stack());
        }
    }

    private boolean isAsleepInSocket() {
        StackTraceElement[] stack = thread.getStackTrace();
        return Stream.of(stack).anyMatch(frame -> frame.getClassName().startsWith("sun.nio.ch."))
                && (stack[0].isNativeMethod() || stack[0].getMethodName().startsWith("park"));
    }

    void interrupt() {
        thread.interrupt();
    }

    private String stack() {
        return Stream.of(thread.getStackTrace()).map(frame -> "\n\tin " + frame).collect(joining());
    }

    @Override
    public void close() {
        executor.shutdown();
    }
}
