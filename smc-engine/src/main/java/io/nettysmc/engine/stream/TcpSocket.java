package io.nettysmc.engine.stream;

import io.nettysmc.engine.linux.ErrnoException;
import io.nettysmc.engine.linux.Gather;
import java.io.IOException;

/** A non-blocking TCP socket: the kernel's, or a simulated one in tests. */
public interface TcpSocket {
    /** The options that the stream uses. It reads the two sizes, and sets the others to 1 or 0. */
    enum Option {
        SEND_BUFFER,
        RECEIVE_BUFFER,
        /** Probes that keep a NAT from forgetting a silent connection. They stay on, once they are. */
        KEEP_ALIVE,
        USER_TIMEOUT_SUSPENDED,
        RESET_ON_CLOSE
    }

    /** Whether a write failed with EPIPE, as after a reset that follows a FIN. That is no error of the input. */
    static boolean isBrokenPipe(IOException error) {
        return ErrnoException.is(error, ErrnoException.EPIPE);
    }

    int fd();

    /** See {@link io.nettysmc.engine.linux.InetSocket#onWitnessed}. */
    default Runnable onWitnessed() {
        return () -> {};
    }

    /** Reads up to {@code limit} bytes to an address. Returns 0 if there are none yet, and -1 at the end. */
    int read(long target, int limit) throws IOException;

    /** Whether {@link #read} would return bytes, the end or an error. It does not clear the error. */
    boolean isReadable();

    /** The number of bytes waiting. It never reports, and so never clears, the socket's error. */
    int available() throws IOException;

    /** Copies waiting bytes without taking them, and returns their number. There must be at least one. */
    int peek(byte[] target) throws IOException;

    /** Writes the prefix, then up to {@code limit} bytes of {@code data}. Returns the total taken, perhaps 0. */
    long write(long prefix, int prefixLength, Gather data, long limit) throws IOException;

    /** As sendfile. Returns 0 if the socket is full, and -1 if the file has no bytes to send. */
    long sendFile(int file, long position, long length) throws IOException;

    /** The number of bytes, and FINs, that the peer's kernel has yet to acknowledge: none after a reset. */
    int unacknowledged() throws IOException;

    /** The number of bytes that were unacknowledged when a reset came. There must have been one. */
    int lostToReset() throws IOException;

    int get(Option option) throws IOException;

    /** It does nothing if the descriptor is closed, which is the only way to fail. */
    void set(Option option, int value);

    /** Fails with ENOTCONN after a reset. */
    void shutdownOutput() throws IOException;

    /** Resets the connection, and keeps the descriptor. */
    void reset();

    void close();
}
