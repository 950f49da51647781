package io.nettysmc.engine.connection;

import io.netty.buffer.ByteBuf;
import io.netty.channel.DefaultFileRegion;
import io.netty.channel.unix.Errors;
import java.io.IOException;
import java.nio.channels.FileChannel;
import org.jspecify.annotations.Nullable;

/** A non-blocking TCP socket: the kernel's, or a simulated one in tests. */
public interface TcpSocket {
    /** Whether a write failed in the way that says nothing about the input: a reset after the peer's FIN shows so. */
    static boolean isBrokenPipe(IOException error) {
        return error instanceof Errors.NativeIoException e && e.expectedErr() == Errors.ERRNO_EPIPE_NEGATIVE;
    }

    int fd();

    /** Appends up to {@code limit} bytes to a direct buffer. Returns 0 if there are none yet, and -1 at the end. */
    int read(ByteBuf target, int limit) throws IOException;

    /** The number of bytes waiting. It never reports, and so never clears, the socket's error. */
    int available() throws IOException;

    /** Copies waiting bytes without taking them, and returns their number. There must be at least one. */
    int peek(byte[] target) throws IOException;

    /** Writes {@code prefix}, then up to {@code limit} bytes of {@code data}. Returns the total taken, perhaps 0. */
    long write(@Nullable ByteBuf prefix, Gather data, long limit) throws IOException;

    /** As sendfile. Returns 0 if the socket is full or the file has ended. */
    long sendFile(DefaultFileRegion region, FileChannel file, long limit) throws IOException;

    /** The number of bytes, and FINs, that the peer's kernel has yet to acknowledge: none after a reset. */
    int unacknowledged() throws IOException;

    /** The number of bytes that were unacknowledged when a reset came. There must have been one. */
    int lostToReset() throws IOException;

    void enableKeepAlive() throws IOException;

    void shutdownOutput() throws IOException;

    /** Resets the connection, and keeps the descriptor. */
    void reset();

    void close() throws IOException;
}
