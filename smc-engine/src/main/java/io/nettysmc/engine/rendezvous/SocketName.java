package io.nettysmc.engine.rendezvous;

import io.nettysmc.engine.linux.UnixSocket;
import java.io.IOException;

/** A name at which one process listens on a Unix socket, and another connects. One loop at a time uses it. */
public interface SocketName {
    /** Returns false if the name is taken. */
    boolean listen(UnixSocket socket) throws IOException;

    UnixSocket.Answer connect(UnixSocket socket) throws IOException;

    /**
     * What the end that has connected sends to show that it knows {@code secret}, and the end that listens expects.
     * It is of no use to a stranger who has put a socket of its own at the name.
     */
    long password(long secret);

    /** Gives the name up, if {@link #listen} has taken it. It precedes the closing of that socket. */
    void release();

    /** A name in the network namespace, which ends with its socket. */
    record Abstract(String name) implements SocketName {
        @Override
        public boolean listen(UnixSocket socket) throws IOException {
            return socket.listen(name);
        }

        @Override
        public UnixSocket.Answer connect(UnixSocket socket) throws IOException {
            return socket.connect(name);
        }

        /** Nobody can take the name while its socket listens, and afterwards the secret opens nothing. */
        @Override
        public long password(long secret) {
            return secret;
        }

        @Override
        public void release() {}
    }
}
