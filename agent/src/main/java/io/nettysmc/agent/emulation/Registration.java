package io.nettysmc.agent.emulation;

import io.nettysmc.engine.SmcLoop;
import io.nettysmc.engine.SmcSocket;
import io.nettysmc.engine.linux.ErrnoException;
import io.nettysmc.engine.linux.ForeignEpoll;
import io.nettysmc.engine.linux.InetSocket;
import io.nettysmc.engine.status.Status;
import io.nettysmc.engine.status.StreamPath;
import java.io.IOException;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * An {@link AdoptedSocket}'s place among the application's epoll instances. Its <b>home</b> is the one on whose loop it
 * is, whose lock guards it, and whose waits report its events. It moves to the one in which the application wants it.
 */
final class Registration {
    /** Made beforehand, since the fault may be a full heap. */
    private static final IOException RESET = new ErrnoException("socket", ErrnoException.ECONNRESET);

    /** Whether the socket has yet to join its home's loop, is on it, or is leaving it. */
    private enum Place {
        ARRIVING,
        ATTACHED,
        DETACHING,
        /** The kernel has it again. Only a call that was waiting for the lock still gets here. */
        KERNEL
    }

    final int fd;

    /** Whether its home's next wait asks it for events. */
    boolean listed;

    private final InetSocket kernel;
    private final SmcSocket socket;
    private final IntUnaryOperator readiness;
    private final Listener listener = new Listener();
    private volatile AppEpoll home;

    /** The epoll instance in which the application wants it, and for what. */
    private volatile AppEpoll target;

    private volatile int mask;
    private volatile @Nullable IOException failure;

    // Guarded by the home's lock.
    private Place place = Place.ARRIVING;
    private boolean retained;

    /** Whether it has news for an application that asks only for edges. */
    private boolean edge = true;

    /** {@code readiness} tells which of some events the socket has. */
    Registration(InetSocket kernel, SmcSocket socket, AppEpoll epoll, int mask, IntUnaryOperator readiness) {
        this.fd = kernel.fd();
        this.kernel = kernel;
        this.socket = socket;
        this.home = epoll;
        this.target = epoll;
        this.mask = mask;
        this.readiness = readiness;
    }

    void takeFromKernel() throws IOException {
        AppEpoll first = home;
        first.lock();
        try {
            attach();
            first.removeFromKernel(fd);
        } catch (Throwable e) {
            leaveHome();
            socket.detach(() -> {});
            throw e;
        } finally {
            first.unlock();
        }
    }

    /** Under the home's lock, once the stream is plain. */
    void giveToKernel() throws IOException {
        addToKernel(target, mask);
        socket.disown();
        place = Place.KERNEL;
        leaveHome();
    }

    boolean isKernels() {
        return place == Place.KERNEL;
    }

    /** Under the home's lock. */
    void close(Runnable then) {
        if (failure != null) {
            disconnect();
        }
        socket.close(then);
        leaveHome();
    }

    private void attach() throws IOException {
        SmcLoop loop = home.retain(this);
        retained = true;
        place = Place.ATTACHED;
        socket.attach(loop, listener);
        list();
    }

    private void leaveHome() {
        retained = false;
        home.release(this);
    }

    /** See {@link AppEpoll#help}. */
    void help() {
        home.help();
    }

    void checkNotFailed() throws IOException {
        IOException failed = failure;
        if (failed != null) {
            throw failed;
        }
    }

    boolean hasFailed() {
        return failure != null;
    }

    boolean isWantedIn(@Nullable AppEpoll epoll) {
        return target == epoll;
    }

    /** Locks the home, which changes only under its own lock, and returns it. If this throws, it holds no lock. */
    AppEpoll enter() {
        while (true) {
            AppEpoll current = home;
            current.lock();
            boolean entered = false;
            try {
                if (current == home && place == Place.DETACHING && !socket.isAttached()) {
                    handOver();
                }
                if (current == home) {
                    arrive();
                    entered = true;
                    return current;
                }
            } finally {
                if (!entered) {
                    current.unlock();
                }
            }
        }
    }

    private void arrive() {
        if (place != Place.ARRIVING || socket.isClosed()) {
            return;
        }
        try {
            if (failure == null) {
                attach();
                moveIfDue();
            }
        } catch (Throwable t) {
            reset(t);
        }
        retained = true; // Even off the engine's loop, it has a failure to report.
        list();
    }

    /** Ends the connection after a fault, so that both ends see a reset. It never throws. */
    void fail(Throwable fault) {
        try {
            AppEpoll locked = enter();
            try {
                reset(fault);
            } finally {
                locked.unlock();
            }
        } catch (Throwable t) {
            failure = RESET; // The application's next call meets it, and its close tells the peer.
        }
    }

    /** Under the home's lock. */
    private void reset(Throwable fault) {
        if (!socket.isClosed()) {
            failure = RESET;
            list();
            Fault.RESET.tell(fault);
            disconnect();
        }
    }

    private void disconnect() {
        try {
            kernel.disconnect();
        } catch (IOException | OutOfMemoryError ignored) {
            // The connection is gone already, or the close tries again.
        }
    }

    void list() {
        edge = true;
        if (retained) {
            home.list(this);
        }
    }

    /** The application wants these events in {@code epoll}, to which the socket moves if it is not there. */
    void watch(AppEpoll epoll, int events) throws IOException {
        if (epoll != home) {
            prepare(epoll);
        }
        if (epoll == target) {
            mask = events; // Should the rest throw, the failure is reported as one of these.
        }
        AppEpoll locked = enter();
        try {
            if (isKernels()) {
                epoll.removeFromKernel(fd);
                addToKernel(epoll, events);
                return;
            }
            target = epoll;
            mask = events;
            moveIfDue();
            list();
        } finally {
            locked.unlock();
        }
        for (int turns = 0; turns < 3 && home != epoll; turns++) {
            locked.help(); // A few turns end the move, except on RDMA, where the peer must answer.
        }
    }

    private void addToKernel(AppEpoll epoll, int events) throws IOException {
        if (events != 0) {
            epoll.addToKernel(InetSocket.adoptTcp(fd), events);
        }
    }

    /** Gives the new home a loop now, so that the socket's arrival can end a wait there. */
    private void prepare(AppEpoll epoll) throws IOException {
        epoll.lock();
        try {
            epoll.prepare();
        } finally {
            epoll.unlock();
        }
    }

    private void moveIfDue() {
        if (place == Place.ATTACHED && target != home && !socket.isClosed()) {
            place = Place.DETACHING;
            // The engine is in the middle of its work when it reports, so no other thread may have the socket yet.
            AppEpoll old = home;
            try {
                socket.detach(() -> old.execute(() -> {
                    if (home == old) {
                        handOver();
                    }
                }));
            } catch (Throwable t) {
                target = old; // It will never arrive, and must not be awaited.
                mask = 0;
                throw t;
            }
        }
    }

    private void handOver() {
        if (place == Place.DETACHING && !socket.isAttached() && !socket.isClosed()) {
            leaveHome();
            place = Place.ARRIVING;
            AppEpoll next = target;
            home = next;
            try {
                next.execute(() -> {
                    if (home == next) {
                        arrive();
                    }
                });
            } catch (RejectedExecutionException ignored) {
                // The application has closed that one too, and the next call finds out.
            }
        }
    }

    /** What a wait would report now. Under the home's lock. It never throws, so that no other's event is lost. */
    int events() {
        int wanted = mask;
        if (target != home || (!edge && (wanted & ForeignEpoll.EDGE_TRIGGERED) != 0)) {
            return 0;
        }
        try {
            if (failure == null) {
                return place == Place.ATTACHED ? readiness.applyAsInt(wanted) : 0;
            }
        } catch (Throwable t) {
            reset(t);
        }
        return wanted & (ForeignEpoll.READABLE | ForeignEpoll.WRITABLE | ForeignEpoll.PEER_SHUT_DOWN);
    }

    int takeEvents() {
        int events = events();
        edge = false;
        return events;
    }

    /** Closes a socket on RDMA as the process ends, which the kernel cannot do for it. Under the home's lock. */
    void closeForExit() {
        if (socket.info().status().path() == StreamPath.RDMA) {
            socket.close(() -> {});
        }
    }

    private final class Listener implements SmcSocket.Listener {
        @Override
        public void onEstablished() {
            list();
        }

        @Override
        public void onFailed(IOException cause) {
            failure = cause;
            list();
            Fault.RESET.tell(cause);
        }

        @Override
        public void onPathChanged(Status status) {}

        @Override
        public void onReady() {
            list();
        }
    }
}
