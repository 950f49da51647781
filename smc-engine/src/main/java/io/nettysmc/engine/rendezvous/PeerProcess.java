package io.nettysmc.engine.rendezvous;

import io.nettysmc.engine.linux.UnixSocket;
import org.jspecify.annotations.Nullable;

/**
 * A proven peer's process on this host.
 *
 * @param account whose share of the limits it draws on
 * @param directory where to meet it again, or null if it is in this network namespace
 */
public record PeerProcess(
        UnixSocket.Credentials credentials,
        Object account,
        @Nullable SharedDirectory directory) {
    /** Its account is its user, who can start any number of processes, and whose pids may be hidden. */
    public static PeerProcess inThisNamespace(UnixSocket.Credentials credentials) {
        return new PeerProcess(credentials, credentials.uid(), null);
    }

    /** A name that both processes can reach. */
    public SocketName socketName(String name) {
        return directory == null ? new SocketName.Abstract(name) : directory.entry(name);
    }
}
