package io.nettysmc.agent.emulation;

/** The calls that use a socket's stream. */
public enum Call {
    READ,
    WRITE,
    /** A thread blocks until the socket is readable. */
    POLL_IN,
    /** A thread blocks until the socket is writable, or has connected. */
    POLL_OUT;

    boolean isInput() {
        return this == READ || this == POLL_IN;
    }
}
