package io.nettysmc.benchmarks.load;

/** The end that answers. It lasts as long as its process. */
public interface Server {
    /** Where clients find it: a port, or the name of a socket or a file. */
    String address();

    /** Gets ready for one round. Between rounds it must use no CPU, since other servers are being measured. */
    default void beginRound() {}

    default void endRound() {}
}
