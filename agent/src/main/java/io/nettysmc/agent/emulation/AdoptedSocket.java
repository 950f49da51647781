package io.nettysmc.agent.emulation;

import io.nettysmc.engine.SmcLoop;
import io.nettysmc.engine.SmcSocket;
import io.nettysmc.engine.linux.ErrnoException;
import io.nettysmc.engine.linux.InetSocket;
import io.nettysmc.engine.linux.Linux;
import io.nettysmc.engine.linux.SocketOptions;
import io.nettysmc.engine.loop.FdSelector;
import io.nettysmc.engine.status.Status;
import io.nettysmc.engine.status.StreamPath;
import java.io.IOException;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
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

    /** A peer on this host that is awake answers within this time. */
    private static final long FIRST_PAUSE_NANOS = TimeUnit.MICROSECONDS.toNanos(20);

    /** One call takes about as much as TCP could, since a close may follow before the next. */
    private static final int MAX_BYTES_PER_CALL = 4 * 1024 * 1024;

    /** Made beforehand, since the fault may be a full heap. */
    private static final IOException RESET = new ErrnoException("socket", ErrnoException.ECONNRESET);

    /** Whether the socket is on its home's loop, is leaving it, or has yet to join it. */
    private enum Place {
        ATTACHED,
        DETACHING,
        ARRIVING
    }

    /** Who moves the socket's bytes. */
    private enum Custody {
        ENGINE,
        /** It is returning to plain TCP, and to the application it is neither readable nor writable. */
        RETURNING,
        /** The kernel has it again. Only a call that was waiting for the lock still gets here. */
        KERNEL
    }

    /** A write of what follows the first {@code done} bytes at an address or a position in a file. */
    @FunctionalInterface
    private interface Writer {
        long write(SmcSocket socket, long source, long done, long left) throws IOException;
    }

    final int fd;

    /** Whether its home's next wait asks it for events. */
    boolean listed;

    private final InetSocket kernel;
    private final SmcSocket socket;
    private final Listener listener = new Listener();
    private volatile AppEpoll home;

    /** The epoll instance in which the application wants it, and for what. */
    private volatile AppEpoll target;

    private volatile int mask;
    private volatile @Nullable IOException failure;

    // Guarded by the home's lock.
    private Place place = Place.ARRIVING;
    private Custody custody = Custody.ENGINE;
    private boolean retained;
    private boolean knownReadable;

    /** Whether it has news for an application that asks only for edges. */
    private boolean edge = true;

    private boolean inputShut;
    private boolean outputShut;

    /** Whether the application's latest read was a splice, and did not find the end. */
    private boolean splicing;

    private @Nullable SpliceBuffer spliced;

    private AdoptedSocket(InetSocket kernel, SmcSocket socket, AppEpoll epoll, int mask) {
        this.fd = kernel.fd();
        this.kernel = kernel;
        this.socket = socket;
        this.home = epoll;
        this.target = epoll;
        this.mask = mask;
    }

    /** Moves the socket from the kernel's epoll instance to the engine's loop. If this throws, nothing has changed. */
    static AdoptedSocket adopt(InetSocket kernel, SmcSocket socket, AppEpoll epoll, int mask) throws IOException {
        AdoptedSocket adopted = new AdoptedSocket(kernel, socket, epoll, mask);
        epoll.lock();
        try {
            adopted.attach();
            epoll.removeFromKernel(adopted.fd);
            return adopted;
        } catch (Throwable e) {
            adopted.leaveHome();
            socket.detach(() -> {});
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
        retained = false;
        home.release(this);
    }

    boolean holdsDescriptor() {
        return kernel.isOpen();
    }

    boolean hasFailed() {
        return failure != null;
    }

    boolean isWantedIn(@Nullable AppEpoll epoll) {
        return target == epoll;
    }

    /** The options as the application has set them. */
    public SocketOptions options() {
        return socket.options();
    }

    /** SO_LINGER as the application has set it. The engine changes the kernel's for its own ends. */
    public int linger() {
        return socket.settings().linger;
    }

    /** Locks the home, which changes only under its own lock, and returns it. If this throws, it holds no lock. */
    private AppEpoll enter() {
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

    private void list() {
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
            if (custody == Custody.KERNEL) {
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
        if (target != home || (!edge && (wanted & FdSelector.EDGE_TRIGGERED) != 0)) {
            return 0;
        }
        try {
            if (failure == null) {
                return place == Place.ATTACHED ? readiness(wanted) : 0;
            }
        } catch (Throwable t) {
            reset(t);
        }
        return wanted & (FdSelector.READABLE | FdSelector.WRITABLE | FdSelector.PEER_SHUT_DOWN);
    }

    private int readiness(int wanted) {
        if (!socket.isEstablished() || custody != Custody.ENGINE) {
            return 0;
        }
        // Netty splices once more after a hang-up, and drops the rest. So the hang-up waits behind the bytes.
        boolean hungUp = inputShut
                || (socket.isInputEnding()
                        && !(splicing && ((wanted & FdSelector.READABLE) != 0 || socket.hasUnread())));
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

    private void checkOpen() throws ErrnoException {
        if (socket.isClosed()) {
            throw new ErrnoException("socket", ErrnoException.EBADF);
        }
    }

    private boolean isUsable() throws IOException {
        if (custody != Custody.ENGINE) {
            return false;
        }
        checkSound();
        return socket.isEstablished();
    }

    private void checkSound() throws IOException {
        checkOpen();
        IOException failed = failure;
        if (failed != null) {
            throw failed;
        }
    }

    public int read(long address, int length) throws IOException {
        return read(address, length, false);
    }

    int read(long address, int length, boolean forSplice) throws IOException {
        AppEpoll locked = enter();
        try {
            knownReadable = false;
            splicing = false;
            boolean reads = length > 0 && isUsable();
            int count = reads ? socket.read(address, length) : 0;
            // After a hang-up Netty reads only until it gets nothing, so 0 must mean that nothing has arrived.
            if (reads && count == 0 && socket.stepIfReadStopped() && isUsable()) {
                count = socket.read(address, length);
            }
            splicing = forSplice && count >= 0;
            if (forSplice || (count > 0 && (count == length || socket.mayBeReadable()))) {
                list(); // Unlike the kernel's, a short read does not show that nothing is left.
            }
            return count == 0 && inputShut ? -1 : count;
        } finally {
            locked.unlock();
        }
    }

    public long write(long address, int length) throws IOException {
        return writeAll(address, length, (target, start, done, left) -> target.write(start + done, (int) left));
    }

    /** A gathering write. */
    public long write(Ranges ranges) throws IOException {
        return writeAll(
                0,
                ranges.length(),
                (target, none, done, left) ->
                        target.write((gather, capacity) -> ranges.addTo(gather, done, left)));
    }

    public long sendFile(int file, long position, long length) throws IOException {
        return writeAll(
                position, length, (target, start, done, left) -> target.sendFile(file, start + done, left));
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
            if (custody == Custody.KERNEL) {
                if (output) {
                    InetSocket.adoptTcp(fd).shutdownOutput();
                }
                return;
            }
            checkOpen();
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

    /**
     * Returns the stream to plain TCP, and the descriptor to the kernel and the application's epoll instance. It waits
     * for the peer, which may be on the loop of the calling thread, {@code callers}, so it turns that one too. If it
     * throws, the connection has either been reset or is as it was.
     */
    void giveBack(@Nullable AppEpoll callers) throws IOException {
        for (long nanos = FIRST_PAUSE_NANOS; !tryToGiveBack(); nanos = Math.min(2 * nanos, PAUSE_NANOS)) {
            home.help();
            if (callers != null) {
                callers.help();
            }
            LockSupport.parkNanos(nanos);
        }
    }

    private boolean tryToGiveBack() throws IOException {
        AppEpoll locked = enter();
        try {
            if (custody == Custody.KERNEL) {
                return true;
            }
            custody = Custody.ENGINE; // It stays so if anything throws.
            checkSound();
            if (!socket.tryReturnToPlain()) {
                custody = Custody.RETURNING;
                return false;
            }
            addToKernel(target, mask);
            socket.disown();
            custody = Custody.KERNEL;
            leaveHome();
            return true;
        } finally {
            if (custody == Custody.ENGINE) {
                list();
            }
            locked.unlock();
        }
    }

    /** Closes a socket on RDMA as the process ends, which the kernel cannot do for it. Under the home's lock. */
    void closeForExit() {
        if (socket.status().path() == StreamPath.RDMA) {
            socket.close(() -> {});
        }
    }

    /** With SO_LINGER it waits, as the kernel does. {@code then} runs once the descriptor is closed. */
    void close(Runnable then) {
        int linger = linger();
        AppEpoll locked = enter();
        try {
            if (custody == Custody.KERNEL) {
                Linux.close(fd);
                return;
            }
            if (linger > 0) {
                stopKernelLingering();
            }
            if (failure != null) {
                disconnect();
            }
            socket.close(then);
            leaveHome();
        } finally {
            locked.unlock();
        }
        if (linger > 0) {
            long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(linger);
            while (kernel.isOpen() && System.nanoTime() - deadline < 0) {
                pause();
            }
        }
    }

    /** The application will not close it again, so this tries once more, with a reset. It never throws. */
    void closeAfterFault(Throwable fault) {
        fail(fault);
        try {
            socket.settings().linger = 0;
            close(() -> {});
        } catch (Throwable t) {
            Fault.RESET.tell(t);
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
