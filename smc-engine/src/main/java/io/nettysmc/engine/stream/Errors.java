package io.nettysmc.engine.stream;

import io.nettysmc.engine.linux.ErrnoException;
import io.nettysmc.engine.status.Refusal;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * A connection's errors, from when they are met until the application has seen them. TCP reports a reset once, to the
 * read or write that comes first; later reads find the end, and later writes a broken pipe. With rings, no one socket
 * sees all those calls, and the engine's own calls may take the socket's error first.
 */
final class Errors {
    /** Why this end has reset the connection. Every write reports it. */
    private @Nullable IOException failure;

    /** For the read that reaches the end of the input. */
    private @Nullable IOException forRead;

    /** For the next write. */
    private @Nullable IOException forWrite;

    private boolean readFailed;
    private boolean writeSawReset;

    @Nullable
    IOException failure() {
        return failure;
    }

    void setFailure(IOException cause) {
        failure = cause;
    }

    @Nullable
    IOException forRead() {
        return forRead;
    }

    void keepForRead(IOException cause) {
        forRead = cause;
    }

    /** Throws what was kept for a read, the first time that it is called. */
    void checkReadable() throws IOException {
        IOException kept = forRead;
        if (kept != null) {
            forRead = null;
            throw kept;
        }
    }

    /** Throws {@code cause}, or returns if a write has reported it, and the read should find the end instead. */
    void onReadFailed(IOException cause) throws IOException {
        readFailed = true;
        if (!writeSawReset || cause instanceof Refusal) {
            throw cause;
        }
    }

    void keepForWrite(IOException cause) {
        forWrite = cause;
    }

    /** Whether {@link #checkWritable} would throw, given that the output has not failed. */
    boolean stopsWrites() {
        return readFailed || forWrite != null;
    }

    void checkWritable() throws IOException {
        if (failure != null) {
            throw failure;
        }
        if (readFailed) {
            throw new ErrnoException("write", ErrnoException.EPIPE);
        }
        IOException kept = forWrite;
        if (kept != null) {
            forWrite = null;
            throw kept;
        }
    }

    /** Returns whether a write has reported a reset, and forgets that. */
    boolean takeBackReset() {
        boolean reported = writeSawReset;
        writeSawReset = false;
        return reported;
    }

    /** Returns what the caller is to throw. The socket has only a broken pipe left if the engine has read its error. */
    IOException onWriteFailed(IOException cause) {
        IOException unreported = writeSawReset || readFailed ? null : forRead;
        IOException error = unreported != null && TcpSocket.isBrokenPipe(cause) ? unreported : cause;
        writeSawReset |= !TcpSocket.isBrokenPipe(error);
        return error;
    }
}
