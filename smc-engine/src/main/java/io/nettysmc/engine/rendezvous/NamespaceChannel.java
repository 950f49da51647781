package io.nettysmc.engine.rendezvous;

import io.nettysmc.engine.linux.TcpSockets;
import io.nettysmc.engine.linux.UnixSocket;
import io.nettysmc.engine.stream.Connection;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/** The side channel within one network namespace: an abstract Unix socket, named after the connection. */
public final class NamespaceChannel extends UnixChannel {
    private final Connection connection;
    private final Endpoints ends;
    private final boolean listened;

    private NamespaceChannel(Connection connection, Endpoints ends, UnixSocket socket, boolean listened) {
        super(socket);
        this.connection = connection;
        this.ends = ends;
        this.listened = listened;
    }

    /** A {@link Rendezvous.Factory} that reaches a peer in this network namespace. */
    public static @Nullable Rendezvous rendezvous(
            Connection connection, Endpoints ends, Rendezvous.Listener<LocalPeer> listener) throws IOException {
        if (!reaches(ends)) {
            return null;
        }
        UnixPlace place = new UnixPlace(
                new SocketName.Abstract(name(ends.clientAddress(), ends.serverAddress())),
                (socket, listened) -> new NamespaceChannel(connection, ends, socket, listened));
        return new Search<>(connection, ends, place, null, listener);
    }

    /** Whether the peer is in this network namespace. */
    public static boolean reaches(Endpoints ends) throws IOException {
        InetAddress peer = ends.remote().getAddress();
        return peer.isLoopbackAddress()
                || peer.equals(ends.local().getAddress())
                || ends.peerInode() != TcpSockets.NONE;
    }

    /** The same in every version, so that ends of different versions meet and can say so. */
    public static String name(InetSocketAddress client, InetSocketAddress server) {
        return "netty-smc/" + Endpoints.inHex(client) + '/' + Endpoints.inHex(server);
    }

    @Override
    Proof newProof(Steps steps) throws IOException {
        return new PossessionProof(connection.tcpPath().socket(), ends, socket, listened, steps);
    }

    @Override
    PeerProcess process() throws IOException {
        return PeerProcess.inThisNamespace(socket.peerCredentials());
    }
}
