package io.nettysmc.engine.stream;

import static java.util.Objects.requireNonNull;

import io.nettysmc.engine.linux.ErrnoException;
import io.nettysmc.engine.ring.Rings;
import java.io.IOException;

/** The application's reads of one {@link Connection}. They stop at a control record, and leave it to the next step. */
public final class ConnectionReader {
    private final Connection connection;
    private final Receiver receiver;
    private final TcpInput input;
    private final Errors errors;

    ConnectionReader(Connection connection, Receiver receiver, Errors errors) {
        this.connection = connection;
        this.receiver = receiver;
        this.input = connection.tcpPath().input();
        this.errors = errors;
    }

    /** Whether {@link #read} would return something other than 0. On TCP it may cost a system call. */
    public boolean isReadable() {
        return connection.isBroken() || receiver.isReadable();
    }

    /** As {@link #isReadable}, but it makes no system call, and may wrongly say yes. */
    public boolean mayBeReadable() {
        return connection.isBroken() || receiver.mayBeReadable();
    }

    /** Whether the peer has stopped writing, although its last bytes may still be unread. */
    public boolean isEnding() {
        return input.isEnding() || input.isEnded();
    }

    /** Whether TCP alone would have shown a FIN or a reset by now. A FIN waits behind bytes that find no room. */
    public boolean isHangUpVisible() {
        return isEnding() && (input.isReset() || receiver.fitsReceiveBuffer());
    }

    /** Whether the peer is known to have sent bytes that have not been read. */
    public boolean hasUnread() {
        return receiver.hasUnread();
    }

    /** Whether application bytes wait in the TCP socket. */
    public boolean hasTcpPayload() {
        return receiver.hasTcpPayload();
    }

    /** Takes what has arrived, up to the next control record, so that the queries about unread bytes are up to date. */
    public void catchUp() {
        Rings rings = connection.ringPath().rings();
        if (rings != null) {
            rings.poll();
        }
        receiver.seek(connection.context());
        connection.wakeIfInputWaits();
    }

    /**
     * For a caller that does not wait for the loop's next turn to learn what has come. It looks at the ring and, unless
     * the next byte can only come from there, at the socket. If a control record is in the way, it takes the
     * connection's step now.
     */
    public void lookAgain() {
        Rings rings = connection.ringPath().rings();
        if (rings != null) {
            rings.poll();
        }
        if (rings == null || !rings.state.isUndisturbed() || !receiver.isOnRingAlone()) {
            input.reconsider();
            receiver.seek(connection.context());
        }
        if (connection.isOnLoop() && input.isAtControl()) {
            connection.context().loop.run(connection.tcpPath().scope(), connection::step);
        }
    }

    /** Takes note of reads that have gone straight to the kernel, while the connection was plain and on no loop. */
    public void skip(long bytes, long numReads) {
        receiver.skip(bytes);
        connection.countTransfers(numReads);
    }

    /** How many bytes could be read without waiting, or fewer. It is not 0 if there are any. */
    public long available() throws IOException {
        input.reconsider();
        lookAgain();
        return receiver.available();
    }

    /** Resets the connection, because the application takes no more bytes. */
    public void reset() {
        connection.fail(new ErrnoException("recv", ErrnoException.ECONNRESET));
    }

    /**
     * Reads to an address. Returns the number of bytes: 0 if there are none yet, and -1 at the end. If it
     * {@link #mayBeReadable} after 0, bytes that have arrived may follow on the loop's next turn.
     */
    public int read(long target, int length) throws IOException {
        int count = tryRead(target, length);
        return count > 0 ? count : readFromAnyPath(target, length);
    }

    /** The usual read, if only the ring or only plain TCP has bytes. */
    private int tryRead(long target, int length) throws IOException {
        try {
            int count = connection.isBroken() ? 0 : receiver.tryRead(target, length, connection.context());
            connection.onTransfer(count);
            return count;
        } catch (RuntimeException | Error e) {
            throw connection.abortInCall(e);
        }
    }

    private int readFromAnyPath(long target, int length) throws IOException {
        int count;
        try {
            if (connection.isBroken()) {
                throw requireNonNull(errors.failure());
            }
            count = receiver.read(target, length, connection.context());
        } catch (RuntimeException | Error e) {
            throw connection.abortInCall(e);
        } catch (IOException e) {
            connection.wake(); // A write may be waiting for a window that will never open.
            errors.onReadFailed(e);
            return -1;
        }
        connection.onTransfer(count);
        connection.wakeIfInputWaits();
        return count;
    }
}
