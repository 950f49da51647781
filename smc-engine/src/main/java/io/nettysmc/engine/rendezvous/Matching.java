package io.nettysmc.engine.rendezvous;

import io.nettysmc.engine.linux.SocketOwners;
import io.nettysmc.engine.linux.TcpInfo;
import io.nettysmc.engine.status.Reason;
import io.nettysmc.engine.status.Refusal;
import io.nettysmc.engine.stream.Connection;
import java.io.IOException;

/**
 * The checks that keep a token from a peer that does not expect one. A name in the shared directory says only that two
 * ends agree on the client's address and port, as ends of different connections may. These checks guard against such
 * accidents. They do not stop a liar, who can spoil the connection, and is kept from its bytes by {@link Proofs}.
 */
final class Matching {
    /** This refusal and the next end only one meeting: the real peer may still come to the same name. */
    static final Refusal OTHER_CONNECTION = new Refusal(
            Reason.PEER_UNPROVEN,
            "The end that was met in the shared directory belongs to another connection, whose client has the same"
                    + " address and port. Give each network a directory of its own.");

    static final Refusal NO_DATAGRAM = new Refusal(
            Reason.PEER_UNPROVEN,
            "The server's datagram did not reach the client's address. Either another container has that address"
                    + " too, or a firewall drops it: let the server send UDP to its clients' ports.");

    private static final Refusal PORT_LENT = new Refusal(
            Reason.PEER_UNPROVEN,
            "The server is behind a service address, and the kernel does not confirm that this is the only connection"
                    + " from the client's port. It may have lent the port twice, or lack tcp_diag.");
    private static final Refusal HALF_CLOSED =
            new Refusal(Reason.PEER_CLOSED, "The connection was half closed before its ends had proven each other.");

    private Matching() {}

    /** Whether the two are a client and a server, at one socket. */
    static boolean areOpposite(MeetingMessage.Hello own, MeetingMessage.Hello peer) {
        return own.client() != peer.client() && own.file().equals(peer.file());
    }

    /**
     * The client's check. If the ends disagree on the server's address, only the client's address identifies the
     * connection, so no other connection may share it.
     */
    static void checkPort(Endpoints ends, MeetingMessage.Hello own, MeetingMessage.Hello peer) throws IOException {
        if (own.server() != peer.server() && !SocketOwners.hasOneConnection(ends.local())) {
            throw PORT_LENT;
        }
    }

    /** The counts of a connection that is open both ways, as tokens and proofs need it. */
    static TcpInfo countsOf(Connection connection) throws IOException {
        TcpInfo counts = connection.tcpInfo();
        if (!counts.established()) {
            throw HALF_CLOSED;
        }
        return counts;
    }

    /** What the server sends for the {@link AddressCheck}. */
    static byte[] datagram(MeetingMessage.Hello client, MeetingMessage.Hello server) {
        return Secrets.sha256(client.encode(), server.encode());
    }
}
