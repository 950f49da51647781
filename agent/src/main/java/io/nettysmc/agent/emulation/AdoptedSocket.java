package io.nettysmc.agent.emulation;

import io.nettysmc.engine.SmcSocket;
import io.nettysmc.engine.linux.ErrnoException;
import io.nettysmc.engine.linux.ForeignEpoll;
import io.nettysmc.engine.linux.InetSocket;
import io.nettysmc.engine.linux.Linux;
import io.nettysmc.engine.linux.SocketOptions;
import io.nettysmc.engine.stream.ConnectionReader;
import io.nettysmc.engine.stream.ConnectionWriter;
import java.io.IOException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * A socket of the application's that the engine has taken over, with the calls and the readiness of a kernel's. Any
 * thread may make a call, which takes the lock of its {@link Registration}'s home.
 *
 * <p>Reads return 0 if there is nothing yet and -1 at the end, and writes return 0 if there is no room.
 */
public final class AdoptedSocket {
    private static final long PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

    /** A peer on this host that is awake answers within this time. */
    private static final long FIRST_PAUSE_NANOS = TimeUnit.MICROSECONDS.toNanos(20);

    /** One call takes about as much as TCP could, since a close may follow before the next. */
    private static final int MAX_BYTES_PER_CALL = 4 * 1024 * 1024;

    /** A write of what follows the first {@code done} bytes at an address or a position in a file. */
    @FunctionalInterface
    private interface Writer {
        long write(ConnectionWriter target, long source, long done, long left) throws IOException;
    }

    final Registration registration;

    private final InetSocket kernel;
    private final SmcSocket socket;
    private final ConnectionReader input;
    private final ConnectionWriter output;

    // Guarded by the home's lock.
    private boolean knownReadable;
    private boolean inputShut;
    private boolean outputShut;

    /** Whether it is returning to plain TCP. To the application it is then neither readable nor writable. */
    private boolean returning;

    /** Whether the application's latest read was a splice, and did not find the end. */
    private boolean splicing;

    private @Nullable SpliceBuffer spliced;

    /** Moves the socket from the kernel's epoll instance to the engine's loop. If this throws, nothing has changed. */
    AdoptedSocket(InetSocket kernel, SmcSocket socket, AppEpoll epoll, int mask) throws IOException {
        this.kernel = kernel;
        this.socket = socket;
        this.input = socket.reader();
        this.output = socket.writer();
        this.registration = new Registration(kernel, socket, epoll, mask, this::readiness);
        registration.takeFromKernel();
    }

    boolean holdsDescriptor() {
        return kernel.isOpen();
    }

    /** The options as the application has set them. */
    public SocketOptions options() {
        return socket.info().options();
    }

    /** SO_LINGER as the application has set it. The engine changes the kernel's for its own ends. */
    public int linger() {
        return socket.info().settings().linger;
    }

    private int readiness(int wanted) {
        if (!socket.isEstablished() || returning) {
            return 0;
        }
        // Netty splices once more after a hang-up, and drops the rest. So the hang-up waits behind the bytes.
        boolean hungUp = inputShut
                || (input.isHangUpVisible()
                        && !(splicing && ((wanted & ForeignEpoll.READABLE) != 0 || input.hasUnread())));
        if ((wanted & ForeignEpoll.READABLE) != 0 && !knownReadable) {
            knownReadable = inputShut || input.isReadable();
        }
        return wanted
                & ((knownReadable ? ForeignEpoll.READABLE : 0)
                        | (hungUp ? ForeignEpoll.PEER_SHUT_DOWN : 0)
                        | (outputShut || output.isWritable() ? ForeignEpoll.WRITABLE : 0));
    }

    private void checkOpen() throws ErrnoException {
        if (socket.isClosed()) {
            throw new ErrnoException("socket", ErrnoException.EBADF);
        }
    }

    private boolean isUsable() throws IOException {
        if (returning || registration.isKernels()) {
            return false;
        }
        checkOpen();
        registration.checkNotFailed();
        return socket.isEstablished();
    }

    public int read(long address, int length) throws IOException {
        return read(address, length, false);
    }

    int read(long address, int length, boolean forSplice) throws IOException {
        AppEpoll locked = registration.enter();
        try {
            knownReadable = false;
            splicing = false;
            boolean reads = length > 0 && isUsable();
            int count = reads ? input.read(address, length) : 0;
            // After a hang-up Netty reads only until it gets nothing, so 0 must mean that nothing has arrived.
            if (reads && count == 0 && input.stepIfStopped() && isUsable()) {
                count = input.read(address, length);
            }
            splicing = forSplice && count >= 0;
            if (forSplice || (count > 0 && (count == length || input.mayBeReadable()))) {
                registration.list(); // Unlike the kernel's, a short read does not show that nothing is left.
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
                (target, none, done, left) -> target.write((gather, capacity) -> ranges.addTo(gather, done, left)));
    }

    public long sendFile(int file, long position, long length) throws IOException {
        return writeAll(position, length, (target, start, done, left) -> target.sendFile(file, start + done, left));
    }

    private long writeAll(long source, long length, Writer writer) throws IOException {
        AppEpoll locked = registration.enter();
        long done = 0;
        try {
            if (outputShut) {
                throw new ErrnoException("write", ErrnoException.EPIPE);
            }
            if (isUsable()) {
                output.countFlush();
                long count;
                while (done < Math.min(length, MAX_BYTES_PER_CALL)
                        && (count = writer.write(output, source, done, length - done)) > 0) {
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

    public void shutdown(boolean ofInput, boolean ofOutput) throws IOException {
        AppEpoll locked = registration.enter();
        try {
            if (registration.isKernels()) {
                if (ofOutput) {
                    InetSocket.adoptTcp(registration.fd).shutdownOutput();
                }
                return;
            }
            checkOpen();
            inputShut |= ofInput;
            if (ofOutput && !outputShut) {
                outputShut = true;
                output.shutdownOutput();
            }
            registration.list();
        } finally {
            locked.unlock();
        }
    }

    /** An option has changed that bears on bytes which are waiting. */
    void onOptionChanged() {
        AppEpoll locked = registration.enter();
        try {
            socket.wake();
        } finally {
            locked.unlock();
        }
    }

    /** Turns the loop and sleeps briefly, for a thread that blocks on this socket and then tries again. */
    public void pause() {
        registration.help();
        LockSupport.parkNanos(PAUSE_NANOS);
    }

    /**
     * Returns the stream to plain TCP, and the descriptor to the kernel and the application's epoll instance. It waits
     * for the peer, which may be on the loop of the calling thread, {@code callers}, so it turns that one too. If it
     * throws, the connection has either been reset or is as it was.
     */
    void giveBack(@Nullable AppEpoll callers) throws IOException {
        for (long nanos = FIRST_PAUSE_NANOS; !tryToGiveBack(); nanos = Math.min(2 * nanos, PAUSE_NANOS)) {
            registration.help();
            if (callers != null) {
                callers.help();
            }
            LockSupport.parkNanos(nanos);
        }
    }

    private boolean tryToGiveBack() throws IOException {
        AppEpoll locked = registration.enter();
        try {
            if (registration.isKernels()) {
                return true;
            }
            returning = false; // It stays so if anything throws.
            checkOpen();
            registration.checkNotFailed();
            returning = !socket.tryReturnToPlain();
            if (!returning) {
                registration.giveToKernel();
            }
            return !returning;
        } finally {
            if (!returning) {
                registration.list();
            }
            locked.unlock();
        }
    }

    /** With SO_LINGER it waits, as the kernel does. {@code then} runs once the descriptor is closed. */
    void close(Runnable then) {
        int linger = linger();
        AppEpoll locked = registration.enter();
        try {
            if (registration.isKernels()) {
                Linux.close(registration.fd);
                return;
            }
            if (linger > 0) {
                stopKernelLingering();
            }
            registration.close(then);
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
        registration.fail(fault);
        try {
            socket.info().settings().linger = 0;
            close(() -> {});
        } catch (Throwable t) {
            Fault.RESET.tell(t);
        }
    }

    private void stopKernelLingering() {
        try {
            socket.info().options().setResetOnClose(false);
        } catch (IOException ignored) {
            // It fails only for a closed descriptor.
        }
    }
}
