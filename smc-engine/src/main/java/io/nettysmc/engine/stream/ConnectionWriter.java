package io.nettysmc.engine.stream;

import io.nettysmc.engine.linux.ErrnoException;
import io.nettysmc.engine.linux.Gather;
import io.nettysmc.engine.linux.Linux;
import io.nettysmc.engine.linux.Memory;
import io.nettysmc.engine.ring.Snapshot;
import io.nettysmc.engine.status.Counter;
import java.io.IOException;

/**
 * The application's writes to one {@link Connection}. As on TCP, each takes bytes or refuses them, and never waits.
 * What it took arrives, even after a close. What it refused the peer never sees, and any bytes may be offered next.
 */
public final class ConnectionWriter {
    private final Connection connection;
    private final Sender sender;
    private final TcpOutput output;
    private final OutputEnd outputEnd;
    private final Errors errors;
    private boolean refused;

    ConnectionWriter(Connection connection, Sender sender, OutputEnd outputEnd, Errors errors) {
        this.connection = connection;
        this.sender = sender;
        this.output = connection.tcpPath().output();
        this.outputEnd = outputEnd;
        this.errors = errors;
    }

    /** False from a write that found no room until the application is next told that it may try. */
    public boolean isWritable() {
        return !refused;
    }

    void onReady() {
        refused = false;
    }

    /**
     * Returns whether the caller should keep its {@code pending} bytes until it is next told that it may try, because
     * they are corked or the ring may soon have room. That is faster than the detour by TCP which a write would make.
     * Only a caller that writes what it has kept after {@link #beginClosing} may ask.
     */
    public boolean tryDefer(long pending) {
        try {
            refused = !output.isFinished() && !errors.stopsWrites() && sender.tryDefer(pending, connection.context());
            if (refused) {
                connection.updateUserTimeout();
            }
        } catch (RuntimeException | Error | IOException e) {
            refused = false;
            keepForNextWrite(e);
        }
        return refused;
    }

    /** Writes from an address. */
    public long write(long address, int length) throws IOException {
        int count = writeAtOnce(address, length);
        if (count != Sender.NOT_TRIED) {
            refused = false;
            return count;
        }
        return prepare() == 0 ? 0 : send(gather().add(address, length));
    }

    /** Writes from several places. */
    public long write(Gather.Source source) throws IOException {
        long capacity = prepare();
        if (capacity == 0) {
            return 0;
        }
        Gather data = gather();
        source.gather(data, capacity);
        return send(data);
    }

    /** Writes from a file. It also returns 0 if the file ends at {@code position}. */
    public long sendFile(int file, long position, long length) throws IOException {
        long capacity = prepare();
        if (capacity == 0) {
            return 0;
        }
        if (sender.isPlain()) {
            return sendWithoutCopy(file, position, length);
        }
        Memory chunk = connection.context().fileChunk();
        int count = Linux.read(file, position, chunk, (int) Math.min(Math.min(capacity, length), chunk.size()));
        return count == 0 ? 0 : send(gather().add(chunk.address(), count));
    }

    /** Writes only if there is nothing to decide. Otherwise it returns 0, and the next write reports any error. */
    public int tryWrite(long address, int length) {
        return Math.max(0, writeAtOnce(address, length));
    }

    /** As {@link Sender#tryWrite}, but an error is left for {@link #prepare} to throw. */
    private int writeAtOnce(long address, int length) {
        if (output.isFinished() || errors.stopsWrites()) {
            return Sender.NOT_TRIED;
        }
        try {
            return (int) afterWrite(sender.tryWrite(address, length, connection.context()));
        } catch (RuntimeException | Error | IOException e) {
            keepForNextWrite(e);
            return Sender.NOT_TRIED;
        }
    }

    private void keepForNextWrite(Throwable cause) {
        errors.keepForWrite(failed(cause));
    }

    /** Returns what the write is to throw. All but the socket's errors are faults, which end the connection. */
    private IOException failed(Throwable cause) {
        return cause instanceof IOException error ? errors.onWriteFailed(error) : connection.abortInCall(cause);
    }

    /** Chooses the path, and returns how many bytes it could take. After 0, a wake-up follows when that may change. */
    private long prepare() throws IOException {
        try {
            errors.checkWritable();
            long room = sender.prepare(connection.context());
            refused = room == 0;
            if (refused) {
                connection.updateUserTimeout();
            }
            return room;
        } catch (RuntimeException | Error | IOException e) {
            throw failed(e);
        }
    }

    private Gather gather() {
        return connection.context().gather.clear();
    }

    private long send(Gather data) throws IOException {
        try {
            return afterWrite(sender.write(data, connection.context()));
        } catch (RuntimeException | Error | IOException e) {
            throw failed(e);
        }
    }

    private long sendWithoutCopy(int file, long position, long length) throws IOException {
        try {
            return afterWrite(sender.sendFile(file, position, length, connection.context()));
        } catch (RuntimeException | Error | IOException e) {
            throw failed(e);
        }
    }

    private long afterWrite(long count) {
        connection.onTransfer(count);
        connection.updateUserTimeout();
        if ((output.hasControl() && output.isWritable())
                || (count > 0 && connection.tcpPath().returnToPlain().isUnderWay())) {
            connection.wake();
        }
        return count;
    }

    /** As {@link ConnectionReader#skip}. */
    public void skip(long bytes, long numWrites) {
        sender.skip(bytes);
        connection.countTransfers(numWrites);
    }

    /** Leaves what a write has just thrown to the next read or write, since the application is not told of it. */
    public void putBack(IOException cause) {
        if (errors.takeBackReset()) {
            connection.onUnseenError(cause);
        }
    }

    /** Counts a flush by the application, for the meters. */
    public void countFlush() {
        connection.context().counters.increment(Counter.FLUSHES);
    }

    /**
     * Says that the output is about to close, so that writes no longer wait for a cork or a ring. Returns whether that
     * may let in bytes that were refused: on TCP alone they would be in the kernel by now.
     */
    public boolean beginClosing() {
        sender.beginClosing();
        return !sender.isPlain();
    }

    /**
     * Ends the output after all that was accepted. A second call does nothing. After a reset it fails with ENOTCONN.
     */
    public void shutdownOutput() throws IOException {
        if (outputEnd.hasBegun()) {
            return;
        }
        try {
            endOutput();
        } catch (RuntimeException | Error e) {
            throw connection.abortInCall(e);
        }
    }

    private void endOutput() throws IOException {
        if (!connection.isBroken()) {
            connection.ringPath().raise(Snapshot.DONE_WRITING);
        }
        outputEnd.begin();
        connection.tcpPath().returnToPlain().onOutputEnding();
        if (output.isFinished()) {
            throw new ErrnoException("shutdown", ErrnoException.ENOTCONN);
        }
        try {
            outputEnd.step(connection.context(), !connection.isOpen());
        } catch (IOException e) {
            if (ErrnoException.is(e, ErrnoException.ENOTCONN)) {
                throw e;
            }
            connection.onUnseenError(e); // The END record found it reset.
            throw (IOException) new ErrnoException("shutdown", ErrnoException.ENOTCONN).initCause(e);
        }
    }
}
