package app.sockets;

/** The calls by which a program can read or write a socket. */
public enum Way {
    /** The streams of a socket, or of a channel's adaptor. */
    STREAM,
    /** The same, with a time-out that does not expire. */
    TIMED_STREAM,
    HEAP_BUFFER,
    DIRECT_BUFFER,
    /** A scattering read, or a gathering write. */
    BUFFERS,
    /** {@code transferFrom} or {@code transferTo}. */
    FILE;

    public boolean isStream() {
        return this == STREAM || this == TIMED_STREAM;
    }
}
