package io.nettysmc.engine.shared;

import io.nettysmc.engine.linux.ErrnoException;
import io.nettysmc.engine.linux.Linux;
import io.nettysmc.engine.loop.FdSelector;
import io.nettysmc.engine.loop.LoopLock;
import io.nettysmc.engine.loop.ThreadWaiter;
import io.nettysmc.engine.loop.Waiter;
import io.nettysmc.engine.shared.SharedSocket.State;
import io.nettysmc.engine.stream.ConnectionReader;
import io.nettysmc.engine.stream.ConnectionWriter;
import java.io.IOException;

/**
 * The reads, writes and readiness of a {@link SharedSocket}, as a kernel's socket has them. Any thread.
 *
 * <p>Reads return 0 if there is nothing yet and -1 at the end, and writes return 0 if there is no room.
 */
public final class SharedStream {
    /** What a call returns once the kernel has the stream again. It has done nothing. */
    public static final int GIVEN_BACK = Integer.MIN_VALUE;

    /** A write that does not block takes about as much as TCP could, since a close may follow before the next. */
    private static final int MAX_BYTES_PER_CALL = 4 * 1024 * 1024;

    private static final int NO_FILE = -1;

    /** A write of what follows the first {@code done} bytes at an address or a position in a file. */
    @FunctionalInterface
    private interface Writer {
        long write(ConnectionWriter target, long source, long done, long left) throws IOException;
    }

    private final SharedSocket owner;
    private final LoopLock lock;
    private final ConnectionReader input;
    private final ConnectionWriter output;

    // Guarded by the lock.
    private boolean knownReadable;
    private boolean inputShut;
    private boolean outputShut;
    private boolean writeUnderWay;

    /** Once it is shut down both ways, how many bytes were unread then. */
    private long unreadAtShutdown = Long.MAX_VALUE;

    /** Whether the application's latest read was a splice, and did not find the end. */
    private boolean splicing;

    SharedStream(SharedSocket owner) {
        this.owner = owner;
        this.lock = owner.loop.lock;
        this.input = owner.socket.reader();
        this.output = owner.socket.writer();
    }

    /** Whether it holds nothing that the kernel does not know of. */
    boolean isAsInKernel() {
        return !inputShut && !writeUnderWay;
    }

    int events(int wanted) {
        if ((wanted & FdSelector.READABLE) != 0 && !knownReadable) {
            knownReadable = inputShut || input.isReadable();
        }
        return wanted
                & ((knownReadable ? FdSelector.READABLE : 0)
                        | (isHungUp(wanted) ? FdSelector.PEER_SHUT_DOWN : 0)
                        | (outputShut || output.isWritable() ? FdSelector.WRITABLE : 0));
    }

    /** Netty splices once more after a hang-up, and drops the rest. So the hang-up waits behind the bytes. */
    private boolean isHungUp(int wanted) {
        return inputShut
                || (input.isHangUpVisible()
                        && !(splicing && ((wanted & FdSelector.READABLE) != 0 || input.hasUnread())));
    }

    /** Linux answers with a reset any bytes that come after a shutdown in both directions. */
    void resetIfBytesAreUnwanted() {
        try {
            if (unreadAtShutdown != Long.MAX_VALUE
                    && owner.state == State.OPEN
                    && input.available() > unreadAtShutdown) {
                input.reset();
            }
        } catch (IOException ignored) {
            // The connection is over already.
        }
    }

    private void checkNotClosed() throws ErrnoException {
        if (owner.state == State.CLOSED) {
            throw new ErrnoException("socket", ErrnoException.EBADF);
        }
    }

    private boolean isUsable() throws IOException {
        checkNotClosed();
        if (owner.failure != null) {
            throw owner.failure;
        }
        return owner.state == State.OPEN && owner.socket.isEstablished();
    }

    /** Reads to an address. {@code forSplice} says that the bytes are on their way to a pipe. */
    public int read(long address, int length, boolean forSplice) throws IOException {
        lock.lock();
        try {
            return owner.state == State.GIVEN_BACK ? GIVEN_BACK : readLocked(address, length, forSplice);
        } finally {
            owner.unlock();
        }
    }

    /** A scattering read. */
    public long read(Ranges places) throws IOException {
        lock.lock();
        try {
            if (owner.state == State.GIVEN_BACK) {
                return GIVEN_BACK;
            }
            long done = 0;
            // The end or an error must wait for the next call, once there are bytes to return.
            for (int i = 0; i < places.count() && (done == 0 || input.available() > 0); i++) {
                int count = readLocked(places.address(i), places.length(i), false);
                if (count < places.length(i)) {
                    return done == 0 ? count : done + Math.max(0, count);
                }
                done += count;
            }
            return done;
        } finally {
            owner.unlock();
        }
    }

    private int readLocked(long address, int length, boolean forSplice) throws IOException {
        knownReadable = false;
        splicing = false;
        boolean reads = length > 0 && isUsable();
        int count = reads ? input.read(address, length) : 0;
        // No thread may have waited for the loop since the bytes came, and 0 must mean that nothing has.
        if (reads && count == 0) {
            input.lookAgain();
            count = input.mayBeReadable() && isUsable() ? input.read(address, length) : 0;
        }
        splicing = forSplice && count >= 0;
        if (forSplice || (count > 0 && (count == length || input.mayBeReadable()))) {
            owner.readiness.onNews(); // Unlike the kernel's, a short read does not show that nothing is left.
        }
        return count == 0 && (inputShut || owner.state == State.CLOSING) ? -1 : count;
    }

    /** How many bytes could be read without waiting, or fewer. */
    public int available() throws IOException {
        lock.lock();
        try {
            if (owner.state == State.GIVEN_BACK) {
                return GIVEN_BACK;
            }
            return owner.failure == null && isUsable() ? (int) Math.min(input.available(), Integer.MAX_VALUE) : 0;
        } finally {
            owner.unlock();
        }
    }

    /**
     * If it {@code blocks}, a write returns early only for an error, a close, a return to the kernel, or a virtual
     * thread's interrupt.
     */
    public long write(long address, int length, boolean blocks) throws IOException {
        return writeAll(
                NO_FILE,
                address,
                length,
                blocks,
                (target, start, done, left) -> target.write(start + done, (int) left));
    }

    /** A gathering write. */
    public long write(Ranges ranges, boolean blocks) throws IOException {
        return writeAll(
                NO_FILE,
                0,
                ranges.length(),
                blocks,
                (target, none, done, left) -> target.write((gather, capacity) -> ranges.addTo(gather, done, left)));
    }

    /** It returns early also at the file's end, and for any thread's interrupt. */
    public long sendFile(int file, long position, long length, boolean blocks) throws IOException {
        return writeAll(
                file,
                position,
                length,
                blocks,
                (target, start, done, left) -> target.sendFile(file, start + done, left));
    }

    private long writeAll(int file, long source, long length, boolean blocks, Writer writer) throws IOException {
        long done = 0;
        lock.lock();
        try {
            if (owner.state == State.GIVEN_BACK) {
                return GIVEN_BACK;
            }
            output.countFlush();
            boolean goesOn = true;
            while (goesOn) {
                // A writer that blocks keeps its bytes until they are taken, so it can wait for the ring.
                boolean tries = isWritable() && length > 0 && !(blocks && output.tryDefer(Long.MAX_VALUE));
                long count = tries ? writer.write(output, source, done, length - done) : 0;
                done += count;
                goesOn = done < length
                        && (count > 0 ? blocks || done < MAX_BYTES_PER_CALL : blocks && awaitRoom(file, source + done));
                if (goesOn && blocks) {
                    giveWay();
                }
            }
            return done;
        } catch (IOException e) {
            if (done == 0) {
                throw e;
            }
            output.putBack(e); // As in the kernel, the next call meets the error.
            return done;
        } finally {
            owner.unlock();
        }
    }

    /** While its peer keeps up, a long write never waits, and would keep the loop's other sockets from their calls. */
    private void giveWay() {
        writeUnderWay = true;
        try {
            lock.giveWay();
        } finally {
            writeUnderWay = false;
        }
    }

    private boolean isWritable() throws IOException {
        if (outputShut || owner.state == State.CLOSING) {
            throw new ErrnoException("write", ErrnoException.EPIPE);
        }
        return isUsable();
    }

    /** Returns whether the write is to go on. */
    private boolean awaitRoom(int file, long position) throws IOException {
        if (file != NO_FILE && Linux.endsAt(file, position)) {
            return false;
        }
        boolean interruptible = file != NO_FILE || ThreadWaiter.isVirtual(Thread.currentThread());
        writeUnderWay = true;
        try {
            awaitLocked(FdSelector.WRITABLE, Waiter.FOR_EVER, interruptible);
        } finally {
            writeUnderWay = false;
        }
        return owner.state != State.GIVEN_BACK
                && !(interruptible && Thread.currentThread().isInterrupted());
    }

    /**
     * As poll, for POLLIN or POLLOUT. It returns early if the socket is closing or has been given back, and for a
     * virtual thread's interrupt.
     *
     * @param timeoutNanos negative for none
     */
    public void await(int events, long timeoutNanos) throws IOException {
        lock.lock();
        try {
            boolean virtual = ThreadWaiter.isVirtual(Thread.currentThread());
            awaitLocked(events, timeoutNanos < 0 ? Waiter.FOR_EVER : timeoutNanos, virtual);
        } finally {
            owner.unlock();
        }
    }

    private void awaitLocked(int events, long timeoutNanos, boolean interruptible) throws IOException {
        owner.readiness.await(() -> owner.state.endsWaits() || owner.events(events) != 0, timeoutNanos, interruptible);
    }

    /** Returns false if the kernel has the stream again. */
    public boolean shutdown(boolean ofInput, boolean ofOutput) throws IOException {
        lock.lock();
        try {
            if (owner.state == State.GIVEN_BACK) {
                return false;
            }
            checkNotClosed();
            inputShut |= ofInput;
            if (ofOutput && !outputShut && owner.state != State.EXITED) {
                outputShut = true;
                output.shutdownOutput();
            }
            if (inputShut && outputShut && owner.state == State.OPEN) {
                unreadAtShutdown = input.available();
            }
            return true;
        } finally {
            try {
                owner.readiness.onNews();
            } finally {
                owner.unlock();
            }
        }
    }
}
