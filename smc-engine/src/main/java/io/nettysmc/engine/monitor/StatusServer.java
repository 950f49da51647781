package io.nettysmc.engine.monitor;

import io.nettysmc.engine.linux.DaemonThreads;
import io.nettysmc.engine.linux.Disposal;
import io.nettysmc.engine.linux.Pause;
import io.nettysmc.engine.linux.Rollback;
import io.nettysmc.engine.linux.UnixSocket;
import io.nettysmc.engine.linux.UserIds;
import io.nettysmc.engine.status.Log;
import java.io.IOException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The thread that accepts the status command, and keeps the MXBean registered.
 *
 * <p>It listens on an abstract name, which needs no file. But any user can connect to that, fill its queue, and pass
 * descriptors that {@linkplain Disposal never close}. So at the first visit of any but its own user or root, it
 * moves to a {@link PrivateName} for good.
 */
final class StatusServer {
    static final String THREAD = "smc-status";

    private static final Pause PAUSE = new Pause(TimeUnit.MILLISECONDS.toNanos(100));
    private static final long STOP_MILLIS = 1000;
    private static final int RECHECK_MILLIS = 1000;

    private final Monitor monitor;
    private final boolean mayStartJmx;
    private final StatusRequests requests;
    private final Thread thread;

    /** Only the thread replaces or closes it, under this object's lock. */
    private UnixSocket listener;

    private @Nullable PrivateName privateName;

    /** Null while JMX has not started. */
    private @Nullable Runnable unregisterBean;

    /** Set under this object's lock, which keeps the listener open until {@link #stop} has woken the thread. */
    private volatile boolean stopped;

    private StatusServer(Monitor monitor, UnixSocket listener, boolean mayStartJmx) {
        this.listener = listener;
        this.monitor = monitor;
        this.mayStartJmx = mayStartJmx;
        this.requests = new StatusRequests(monitor);
        this.thread = new DaemonThreads(THREAD).newThread(this::run);
    }

    /** Returns null if it cannot listen, which must not keep the program from running. */
    static @Nullable StatusServer start(Monitor monitor, boolean mayStartJmx) {
        try (Rollback rollback = new Rollback()) {
            UnixSocket listener = rollback.hold(UnixSocket.openStream(), UnixSocket::close);
            if (!listener.listen(StatusName.newAbstract())) {
                throw new IOException("its socket's name is taken");
            }
            StatusServer server = new StatusServer(monitor, listener, mayStartJmx);
            BudgetSharing.joinAndStart(server.thread, monitor.budget);
            rollback.commit();
            return server;
        } catch (IOException | SecurityException e) {
            Log.warn("The status command cannot reach this process: " + Log.describe(e));
            return null;
        }
    }

    private void run() {
        while (!stopped) {
            try {
                boolean again = !tryRegisterBean() || privateName != null;
                listener.awaitReadable(again ? RECHECK_MILLIS : -1);
                replaceLostName();
                acceptNext();
            } catch (IOException | OutOfMemoryError e) {
                // Descriptors or memory are short. The command tells its user, and the next may work.
                pause();
            } catch (RuntimeException e) {
                Log.warn("A status request failed.", e);
            }
        }
        synchronized (this) {
            listener.close();
        }
        if (privateName != null) {
            privateName.remove();
        }
        requests.hangUpAll();
        if (unregisterBean != null) {
            unregisterBean.run();
        }
    }

    /** Returns false if it must be called again. */
    private boolean tryRegisterBean() {
        if (unregisterBean == null) {
            try {
                unregisterBean = BeanRegistration.register(new Reporter(monitor), mayStartJmx);
            } catch (LinkageError | RuntimeException e) {
                unregisterBean = () -> {};
                Log.debug("There is no status MXBean: " + e);
            }
        }
        return unregisterBean != null;
    }

    private static void pause() {
        Thread.interrupted(); // A program may interrupt every thread, and the flag would end each pause at once.
        PAUSE.take();
    }

    private void acceptNext() throws IOException {
        UnixSocket accepted = listener.accept();
        if (accepted == null) {
            return;
        }
        try (Rollback rollback = new Rollback()) {
            rollback.hold(accepted, UnixSocket::close);
            if (mayAsk(accepted.peerCredentials().uid())) {
                StatusSocket socket = new StatusSocket(accepted);
                rollback.commit();
                requests.start(socket);
            } else if (privateName == null) {
                shutOutOtherUsers();
            }
        }
    }

    /**
     * From inside a user namespace, the host's root looks like any user who is not mapped there. Only root gets into
     * the private folder, though.
     */
    private boolean mayAsk(int uid) {
        return UserIds.namesOneUser(uid) ? uid == UserIds.own() || uid == 0 : privateName != null;
    }

    /** Others may clear the folder, as systemd does with a user's files in /dev/shm when that user logs out. */
    private void replaceLostName() throws IOException {
        PrivateName former = privateName;
        if (former != null && !former.exists()) {
            moveToPrivateName();
            former.remove();
        }
    }

    private void shutOutOtherUsers() {
        try {
            moveToPrivateName();
        } catch (IOException e) {
            Log.debug("Another user has connected to the status socket, which cannot move. " + Log.describe(e));
            // Each further visit could cost a descriptor, which the program needs more.
            while (!stopped && Disposal.pending() >= Disposal.MAX_PENDING) {
                pause();
            }
        }
    }

    private void moveToPrivateName() throws IOException {
        UnixSocket former = listener;
        try (Rollback rollback = new Rollback()) {
            UnixSocket next = rollback.hold(UnixSocket.openStream(), UnixSocket::close);
            privateName = PrivateName.listen(next);
            rollback.commit();
            synchronized (this) {
                listener = next;
            }
        }
        former.close();
    }

    /** Ends the thread, and waits briefly for it. */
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
