package app;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.LockSupport;
import reactor.blockhound.BlockHound;
import reactor.blockhound.BlockingOperationError;

/** Runs {@link Echo} under BlockHound, with a handler that blocks if the argument is {@code true}. */
final class WatchedEcho {
    private WatchedEcho() {}

    public static void main(String[] args) throws InterruptedException {
        // The rules are the defaults. The callback throws as the default one does, but a caught error cannot hide.
        Queue<Error> calls = new ConcurrentLinkedQueue<>();
        BlockHound.install(builder -> builder.blockingMethodCallback(method -> {
            Error call = new BlockingOperationError(method);
            calls.add(call);
            throw call;
        }));
        Echo.run(Boolean.parseBoolean(args[0]) ? () -> LockSupport.parkNanos(1) : () -> {});
        calls.forEach(Error::printStackTrace);
        System.out.println("blockingCalls=" + calls.size());
    }
}
