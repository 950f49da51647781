package io.nettysmc.engine.stream;

import io.nettysmc.engine.linux.ErrnoException;
import io.nettysmc.engine.status.Refusal;
import java.io.IOException;

/**
 * The errors that the application has seen. TCP reports a reset once, to the read or write that comes first; later
 * reads find the end, and later writes a broken pipe. With rings, no one socket sees all those calls.
 */
final class ReportedErrors {
    private boolean readFailed;
    private boolean writeSawReset;

    /** Throws {@code cause}, or returns if a write has reported it, and the read should find the end instead. */
    void onReadFailed(IOException cause) throws IOException {
        readFailed = true;
        if (!writeSawReset || cause instanceof Refusal) {
            throw cause;
        }
    }

    /** Returns {@code cause}, for the caller to throw. */
    IOException onWriteFailed(IOException cause) {
        writeSawReset |= !TcpSocket.isBrokenPipe(cause);
        return cause;
    }

    boolean hasReadFailed() {
        return readFailed;
    }

    void checkWritable() throws IOException {
        if (readFailed) {
            throw new ErrnoException("write", ErrnoException.EPIPE);
        }
    }
}
