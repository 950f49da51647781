package io.nettysmc.agent.emulation;

import io.nettysmc.engine.SmcLoop;
import io.nettysmc.engine.SmcSocket;
import io.nettysmc.engine.linux.ErrnoException;
import io.nettysmc.engine.loop.FdSelector;
import io.nettysmc.engine.status.Status;
import io.nettysmc.engine.status.StreamPath;
import java.io.IOException;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * A socket of the application's that the engine has taken over, with the calls and the readiness of a kernel's. Any
 * thread may make a call, which takes the lock of its <b>home</b>: the epoll instance on whose loop it is.
 *
 * <p>Reads return 0 if there is nothing yet and -1 at the end, and writes return 0 if there is no room.
 */
public final class AdoptedSocket {
    private static final long PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

    /** One call takes about as much as TCP could, since a close may follow before the next. */
    private static final int MAX_BYTES_PER_CALL = 4 * 1024 * 1024;

    private static final AtomicBoolean FAILURE_TOLD = new AtomicBoolean();

    /** Whether the socket is on its home's loop, is leaving it, or has yet to join it. */
    private enum Place {
        ATTACHED,
        DETACHING,
        ARRIVING
    }

    /** A write of what follows the first {@code done} bytes at an address or a position in a file. */
    @FunctionalInterface
    private interface Writer {
        long write(SmcSocket socket, long source, long done, long left) throws IOException;
    }

    final int fd;

    /** Whether its home's next wait asks it for events. */
    boolean listed;

    private final SmcSocket socket;
    private final Listener listener = new Listener();
    private volatile AppEpoll home;

    /** The epoll instance in which the application wants it, and for what. */
    private volatile AppEpoll target;

    private volatile int mask;

    // Guarded by the home's lock.
    private Place place = Place.ARRIVING;
    private boolean retained;
    private boolean knownReadable;

    /** Whether it has news for an application that asks only for edges. */
    private boolean edge = true;

    private boolean inputShut;
    private boolean outputShut;
    private @Nullable IOException failure;
    private @Nullable SpliceBuffer spliced;

    private AdoptedSocket(int fd, SmcSocket socket, AppEpoll epoll, int mask) {
        this.fd = fd;
        this.socket = socket;
        this.home = epoll;
        this.target = epoll;
        this.mask = mask;
    }

    /** Moves the socket from the kernel's epoll instance to the engine's loop. If this throws, nothing has changed. */
    static AdoptedSocket adopt(int fd, SmcSocket socket, AppEpoll epoll, int mask) throws IOException {
        AdoptedSocket adopted = new AdoptedSocket(fd, socket, epoll, mask);
        epoll.lock();
        try {
            adopted.attach();
            epoll.removeFromKernel(fd);
            return adopted;
        } catch (IOException | OutOfMemoryError e) {
            socket.detach(() -> {});
            adopted.leaveHome();
            throw e;
        } finally {
            epoll.unlock();
        }
    }

    private void attach() throws IOException {
        SmcLoop loop = home.retain(this);
        retained = true;
        place = Place.ATTACHED;
        socket.attach(loop, listener);
        list();
    }

    private void leaveHome() {
        if (retained) {
            retained = false;
            home.release(this);
        }
    }

    /** Locks the home, which changes only under its own lock, and returns it. */
    private AppEpoll enter() {
        while (true) {
            AppEpoll current = home;
            current.lock();
            if (current == home && place == Place.DETACHING && !socket.isAttached()) {
                handOver();
            }
            if (current == home) {
                arrive();
                return current;
            }
            current.unlock();
        }
    }

    private void arrive() {
        if (place == Place.ARRIVING && !socket.isClosed() && failure == null) {
            try {
                attach();
            } catch (IOException e) {
                listener.onFailed(e);
            }
        }
    }

    private void list() {
        edge = true;
        if (retained) {
            home.list(this);
        }
    }

    /** The application wants these events in {@code epoll}, to which the socket moves if it is not there. */
    void watch(AppEpoll epoll, int events) {
        if (epoll != home) {
            prepare(epoll);
        }
        AppEpoll locked = enter();
        try {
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

    /** Gives the new home a loop now, so that the socket's arrival can end a wait there. */
    private void prepare(AppEpoll epoll) {
        epoll.lock();
        try {
            epoll.prepare();
        } catch (IOException e) {
            Messages.say("a socket cannot follow its channel to another loop: " + e.getMessage());
        } finally {
            epoll.unlock();
        }
    }

    private void moveIfDue() {
        if (place == Place.ATTACHED && target != home && !socket.isClosed()) {
            place = Place.DETACHING;
            // The engine is in the middle of its work when it reports, so no other thread may have the socket yet.
            AppEpoll old = home;
            socket.detach(() -> old.execute(() -> {
                if (home == old) {
                    handOver();
                }
            }));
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
                        moveIfDue();
                    }
                });
            } catch (RejectedExecutionException ignored) {
                // The application has closed that one too, and the next call finds out.
            }
        }
    }

    /** What a wait would report now. Under the home's lock. */
    int events() {
        int wanted = mask;
        if (place != Place.ATTACHED || target != home || (!edge && (wanted & FdSelector.EDGE_TRIGGERED) != 0)) {
            return 0;
        }
        if (failure != null) {
            return wanted & (FdSelector.READABLE | FdSelector.WRITABLE | FdSelector.PEER_SHUT_DOWN);
        }
        if (!socket.isEstablished()) {
            return 0;
        }
        boolean hungUp = inputShut || socket.isInputEnding();
        if ((wanted & FdSelector.READABLE) != 0 && !knownReadable) {
            knownReadable = inputShut || socket.isReadable();
        }
        return wanted
                & ((knownReadable ? FdSelector.READABLE : 0)
                        | (hungUp ? FdSelector.PEER_SHUT_DOWN : 0)
                        | (outputShut || socket.isWritable() ? FdSelector.WRITABLE : 0));
    }

    int takeEvents() {
        int events = events();
        edge = false;
        return events;
    }

    private boolean isUsable() throws IOException {
        if (socket.isClosed()) {
            throw new ErrnoException("socket", ErrnoException.EBADF);
        }
        if (failure != null) {
            throw failure;
        }
        return socket.isEstablished();
    }

    public int read(long address, int length) throws IOException {
        AppEpoll locked = enter();
        try {
            knownReadable = false;
            int count = length == 0 || !isUsable() ? 0 : socket.read(address, length);
            if (count > 0 && (count == length || socket.mayBeReadable())) {
                list(); // Unlike the kernel's, a short read does not show that nothing is left.
            }
            return count == 0 && inputShut ? -1 : count;
        } finally {
            locked.unlock();
        }
    }

    public long write(long address, int length) throws IOException {
        return writeAll(address, length, (target, start, done, left) -> target.write(start + done, (int) left, left));
    }

    /** A gathering write. */
    public long write(Ranges ranges) throws IOException {
        return writeAll(
                0,
                ranges.length(),
                (target, none, done, left) ->
                        target.write((gather, capacity) -> ranges.addTo(gather, done, left), left));
    }

    public long sendFile(int file, long position, long length) throws IOException {
        return writeAll(
                position, length, (target, start, done, left) -> target.sendFile(file, start + done, left, left));
    }

    private long writeAll(long source, long length, Writer writer) throws IOException {
        AppEpoll locked = enter();
        long done = 0;
        try {
            if (outputShut) {
                throw new ErrnoException("write", ErrnoException.EPIPE);
            }
            if (isUsable()) {
                socket.countFlush();
                long count;
                while (done < Math.min(length, MAX_BYTES_PER_CALL)
                        && (count = writer.write(socket, source, done, length - done)) > 0) {
                    done += count;
                }
            }
            return done;
        } catch (IOException e) {
            if (done == 0) {
                throw e;
            }
            return done; // As in the kernel, the next call meets the error.
        } finally {
            locked.unlock();
        }
    }

    public synchronized SpliceBuffer spliceBuffer() {
        if (spliced == null) {
            spliced = new SpliceBuffer(this);
        }
        return spliced;
    }

    public void shutdown(boolean input, boolean output) throws IOException {
        AppEpoll locked = enter();
        try {
            inputShut |= input;
            if (output && !outputShut) {
                outputShut = true;
                socket.shutdownOutput();
            }
            list();
        } finally {
            locked.unlock();
        }
    }

    /** An option has changed that bears on bytes which are waiting. */
    void onOptionChanged() {
        AppEpoll locked = enter();
        try {
            socket.wake();
        } finally {
            locked.unlock();
        }
    }

    /** Turns the loop and sleeps briefly, for a thread that blocks on this socket and then tries again. */
    public void pause() {
        home.help();
        LockSupport.parkNanos(PAUSE_NANOS);
    }

    /** Closes a socket on RDMA as the process ends, which the kernel cannot do for it. Under the home's lock. */
    void closeForExit() {
        if (socket.status().path() == StreamPath.RDMA) {
            socket.close(() -> {});
        }
    }

    /** With SO_LINGER it waits, as the kernel does. */
    void close() {
        AtomicBoolean closed = new AtomicBoolean();
        boolean lingers = socket.settings().linger > 0;
        AppEpoll locked = enter();
        try {
            if (lingers) {
                stopKernelLingering();
            }
            socket.close(() -> closed.set(true));
            leaveHome();
        } finally {
            locked.unlock();
        }
        while (lingers && !closed.get()) {
            pause();
        }
    }

    private void stopKernelLingering() {
        try {
            socket.options().setResetOnClose(false);
        } catch (IOException ignored) {
            // It fails only for a closed descriptor.
        }
    }

    private final class Listener implements SmcSocket.Listener {
        @Override
        public void onEstablished() {
            list();
        }

        @Override
        public void onFailed(IOException cause) {
            if (!FAILURE_TOLD.getAndSet(true)) {
                Messages.say("a connection has failed, which the program sees as a reset. This is said once: "
                        + cause.getMessage());
            }
            failure = cause;
            list();
        }

        @Override
        public void onPathChanged(Status status) {}

        @Override
        public void onReady() {
            list();
        }
    }
}
