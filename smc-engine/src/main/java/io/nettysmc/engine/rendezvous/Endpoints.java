package io.nettysmc.engine.rendezvous;

import io.nettysmc.engine.linux.SocketOwners;
import java.io.IOException;
import java.net.Inet6Address;
import java.net.InetSocketAddress;

/** A connection's addresses, and its role: the end that connected proposes, and the end that accepted decides. */
public record Endpoints(InetSocketAddress local, InetSocketAddress remote, boolean client) {
    /** As {@code host:port}, with an IPv6 host in brackets. */
    public static String describe(InetSocketAddress address) {
        String host = address.getAddress().getHostAddress();
        return (address.getAddress() instanceof Inet6Address ? '[' + host + ']' : host) + ':' + address.getPort();
    }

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
