package io.nettysmc.engine.stream;

import java.io.IOException;

/** Finds the place where the incoming TCP stream turns from plain bytes to records. */
public interface InputBoundary {
    /** What {@link #plainBytes} returns once the next byte begins a record. */
    long REACHED = -1;

    /** See {@link #offset}. */
    long UNKNOWN = -1;

    /**
     * Returns how many bytes may be read as plain from {@code offset}, which is the number read so far; 0 to wait for
     * more input; or {@link #REACHED}.
     *
     * @param ended whether nothing more will arrive
     */
    long plainBytes(TcpSocket socket, long offset, boolean ended) throws IOException;

    /** The number of plain bytes before it, if it is sure to come and takes no bytes itself, or {@link #UNKNOWN}. */
    default long offset() {
        return UNKNOWN;
    }

    /** Whether it is certain that this boundary will never come. */
    boolean isVoid();
}
