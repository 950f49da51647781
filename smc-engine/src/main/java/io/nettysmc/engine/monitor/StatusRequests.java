package io.nettysmc.engine.monitor;

import io.nettysmc.engine.linux.DaemonThreads;
import io.nettysmc.engine.status.Log;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.ThreadFactory;

/** Serves each command on a thread of its own, so that a slow one holds up no other. */
final class StatusRequests {
    /** A further command takes the place of the oldest. */
    private static final int MAX_OPEN = 16;

    private final Monitor monitor;
    private final ThreadFactory threads = new DaemonThreads("smc-status-request");

    /** A socket leaves this before it is closed, so one that is found here under the lock may be hung up. */
    private final Queue<StatusSocket> open = new ArrayDeque<>(MAX_OPEN);

    StatusRequests(Monitor monitor) {
        this.monitor = monitor;
    }

    /** Takes the socket over. */
    void start(StatusSocket socket) {
        synchronized (open) {
            if (open.size() == MAX_OPEN) {
                open.remove().hangUp();
            }
            open.add(socket);
        }
        try {
            threads.newThread(() -> serve(socket)).start();
        } catch (OutOfMemoryError e) {
            serve(socket); // A process that can start no more threads may need its kill switch all the more.
        }
    }

    void hangUpAll() {
        synchronized (open) {
            open.forEach(StatusSocket::hangUp);
        }
    }

    private void serve(StatusSocket socket) {
        try {
            socket.sendAnswer(Request.answer(socket.receiveRequest(), monitor, socket));
        } catch (IOException | OutOfMemoryError ignored) {
            // The command has gone or is too slow, or memory is short. It tells its user.
        } catch (RuntimeException | LinkageError e) {
            Log.warn("A status request failed.", e);
        } finally {
            synchronized (open) {
                open.remove(socket);
            }
            socket.close();
        }
    }
}
