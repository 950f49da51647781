package io.nettysmc.engine.rendezvous;

import io.nettysmc.engine.linux.TcpSockets;
import java.io.IOException;
import java.net.Inet6Address;
import java.net.InetSocketAddress;
import java.util.HexFormat;

/** A connection's addresses, and its role: the end that connected proposes, and the end that accepted decides. */
public record Endpoints(InetSocketAddress local, InetSocketAddress remote, boolean client, Syn syn) {
    /** For a connection whose client has not marked its SYN. */
    public Endpoints(InetSocketAddress local, InetSocketAddress remote, boolean client) {
        this(local, remote, client, new Syn());
    }

    /** As {@code host:port}, with an IPv6 host in brackets. */
    public static String describe(InetSocketAddress address) {
        String host = address.getAddress().getHostAddress();
        return (address.getAddress() instanceof Inet6Address ? '[' + host + ']' : host) + ':' + address.getPort();
    }

    /** As this end sees it. */
    public InetSocketAddress clientAddress() {
        return client ? local : remote;
    }

    /** As this end sees it: a client may know only a service's address. */
    public InetSocketAddress serverAddress() {
        return client ? remote : local;
    }

    long serverChecksum() {
        return Secrets.checksum(inHex(serverAddress()));
    }

    static String inHex(InetSocketAddress address) {
        return HexFormat.of().formatHex(address.getAddress().getAddress()) + ':' + address.getPort();
    }

    /** The inode of the other end's socket if it is in this network namespace, or else {@link TcpSockets#NONE}. */
    long peerInode() throws IOException {
        return TcpSockets.inodeOf(/* local= */ remote, /* remote= */ local);
    }
}
