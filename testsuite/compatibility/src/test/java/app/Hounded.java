package app;

import io.netty.channel.DefaultEventLoop;
import io.netty.channel.EventLoop;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.logging.Level;
import java.util.logging.Logger;
import reactor.blockhound.BlockHound;
import reactor.blockhound.BlockingOperationError;

/** Runs {@link Stock} under BlockHound, which it installs unless a flag has. Then it blocks a loop itself. */
final class Hounded {
    private Hounded() {}

    public static void main(String[] args) throws Exception {
        // Netty logs a rebuilt selector on each loop, and on Java 21 the second may park for the handler's lock.
        Logger.getLogger("").setLevel(Level.WARNING);
        // The callback throws as the default one does, but a caught error cannot hide.
        Queue<Error> calls = new ConcurrentLinkedQueue<>();
        BlockHound.install(builder -> builder.blockingMethodCallback(method -> {
            Error call = new BlockingOperationError(method);
            calls.add(call);
            throw call;
        }));
        Stock.main(args);
        calls.forEach(Error::printStackTrace);

        EventLoop loop = new DefaultEventLoop();
        Throwable own = loop.submit(() -> LockSupport.parkNanos(1)).await().cause();
        System.out.println("ownCallReported=" + (own instanceof BlockingOperationError));
        loop.shutdownGracefully(0, 10, TimeUnit.SECONDS).sync();
    }
}
