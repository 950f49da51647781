package app;

import java.lang.reflect.Field;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.BeforeTestExecutionCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * Makes Kafka's {@code EchoServer} close its sockets only once its threads are reading again. If nobody reads an
 * {@code SSLSocket} that has a time-out, its close waits that long for the peer, which the closing thread drives too.
 * Kafka's tests rely on the echoing thread being back in its read before the client has taken the answer.
 */
public final class ReadersFirst implements BeforeTestExecutionCallback {
    private static final String PACKAGE = "org.apache.kafka.common.network.";

    /** A thread that is blocked in a write never comes to read. */
    private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(2);

    @Override
    public void beforeTestExecution(ExtensionContext context) throws ReflectiveOperationException {
        Object test = context.getRequiredTestInstance();
        if (Class.forName(PACKAGE + "SelectorTest").isInstance(test)) {
            Object server = field("SelectorTest", "server", test);
            List<Thread> threads = field("EchoServer", "threads", server);
            List<Socket> sockets = field("EchoServer", "sockets", server);
            // The server closes these in order.
            sockets.add(0, new Socket() {
                @Override
                public void close() {
                    awaitReading(threads);
                }
            });
        }
    }

    private static void awaitReading(List<Thread> threads) {
        long start = System.nanoTime();
        for (Thread thread : List.copyOf(threads)) {
            while (thread.isAlive() && !isReading(thread) && System.nanoTime() - start < PATIENCE_NANOS) {
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(1));
            }
        }
    }

    private static boolean isReading(Thread thread) {
        return Stream.of(thread.getStackTrace())
                .anyMatch(frame -> frame.getClassName().equals("sun.nio.ch.NioSocketImpl")
                        && frame.getMethodName().equals("read"));
    }

    @SuppressWarnings("unchecked")
    private static <T> T field(String type, String name, Object owner) throws ReflectiveOperationException {
        Field field = Class.forName(PACKAGE + type).getDeclaredField(name);
        field.setAccessible(true);
        return (T) field.get(owner);
    }
}
