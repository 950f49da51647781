package io.nettysmc.engine.monitor;

import io.nettysmc.engine.linux.DaemonThreads;
import io.nettysmc.engine.linux.Disposal;
import io.nettysmc.engine.linux.Rollback;
import io.nettysmc.engine.linux.UnixSocket;
import io.nettysmc.engine.status.Log;
import java.io.IOException;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** The thread that answers the status command, one request at a time, and keeps the MXBean registered. */
final class StatusServer {
    private static final long PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
    private static final long STOP_MILLIS = 1000;

    private final UnixSocket listener;
    private final Thread thread;

    /** Set under this object's lock, which keeps the listener open until {@link #stop} has woken the thread. */
    private volatile boolean stopped;

    private StatusServer(UnixSocket listener, int beanDelayMillis) {
        this.listener = listener;
        this.thread = new DaemonThreads("smc-status").newThread(() -> run(beanDelayMillis));
    }

    /** Returns null if it cannot listen, which must not keep the program from running. */
    static @Nullable StatusServer start(int beanDelayMillis) {
        try (Rollback rollback = new Rollback()) {
            UnixSocket listener = rollback.hold(UnixSocket.open(), UnixSocket::close);
            if (!listener.listen(StatusSocket.namePrefix()
                    + Long.toHexString(ThreadLocalRandom.current().nextLong()))) {
                throw new IOException("its socket's name is taken");
            }
            StatusServer server = new StatusServer(listener, beanDelayMillis);
            server.thread.start();
            rollback.commit();
            return server;
        } catch (IOException e) {
            Log.warn("The status command cannot reach this process: " + e.getMessage());
            return null;
        }
    }

    private void run(int beanDelayMillis) {
        Runnable unregister = registerBean(beanDelayMillis);
        while (!stopped) {
            try {
                serveNext();
            } catch (IOException | OutOfMemoryError e) {
                // The command has gone, or descriptors or memory are short. It tells its user, and the next may work.
                LockSupport.parkNanos(PAUSE_NANOS);
            } catch (RuntimeException e) {
                Log.warn("A status request failed.", e);
            }
        }
        synchronized (this) {
            listener.close();
        }
        unregister.run();
    }

    /** Registers the MXBean after the delay, or at the first request, and returns what unregisters it. */
    private Runnable registerBean(int delayMillis) {
        try {
            listener.awaitReadable(delayMillis);
            return StatusBean.register();
        } catch (IOException | LinkageError | RuntimeException | OutOfMemoryError e) {
            Log.debug("There is no status MXBean: " + e);
            return () -> {};
        }
    }

    private void serveNext() throws IOException {
        listener.awaitReadable(-1);
        if (Disposal.pending() >= Disposal.MAX_PENDING) {
            throw new IOException("Strangers' descriptors are still being closed");
        }
        UnixSocket accepted = listener.accept();
        if (accepted != null) {
            try (StatusSocket socket = new StatusSocket(accepted)) {
                if (socket.isOwnUser()) {
                    socket.send(answer(socket.receive()));
                }
            }
        }
    }

    private static String answer(String name) {
        for (Request request : Request.values()) {
            if (request.name().equals(name)) {
                return request.answer();
            }
        }
        return Request.FAILED + "Its release of the transport does not know the request " + name + '.';
    }

    /** Ends the thread, and waits briefly for it. One that is serving a slow command ends by itself. */
    void stop() {
        synchronized (this) {
            stopped = true;
            listener.shutdown();
        }
        try {
            thread.join(STOP_MILLIS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
