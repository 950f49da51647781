package io.nettysmc.engine.rendezvous;

import io.nettysmc.engine.linux.SocketOwners;
import java.io.IOException;
import java.net.InetSocketAddress;

/** A connection's addresses, and its role: the end that connected proposes, and the end that accepted decides. */
public record Endpoints(InetSocketAddress local, InetSocketAddress remote, boolean client) {
    /** As this end sees it. */
    InetSocketAddress clientAddress() {
        return client ? local : remote;
    }

    /** As this end sees it: a client may know only a service's address. */
    InetSocketAddress serverAddress() {
        return client ? remote : local;
    }

    /** The uid of the other end's socket if it is in this network namespace, or else {@link SocketOwners#NOBODY}. */
    public long peerOwner() throws IOException {
        return SocketOwners.ownerOf(/* local= */ remote, /* remote= */ local);
    }
}
