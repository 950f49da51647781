package io.nettysmc.engine.rendezvous;

import io.nettysmc.engine.linux.ErrnoException;
import io.nettysmc.engine.linux.InetSocket;
import io.nettysmc.engine.linux.Rollback;
import io.nettysmc.engine.status.Reason;
import io.nettysmc.engine.status.Refusal;
import java.io.IOException;
import java.net.Inet6Address;
import java.net.InetSocketAddress;
import java.util.Arrays;

/**
 * Shows that the server's namespace routes the client's address to this client, and not to another container that has
 * the same one. The server sends one datagram there, to the port that the connection has for TCP.
 */
final class AddressCheck {
    private static final int MAX_PER_LOOK = 16;

    private final InetSocket socket;
    private final byte[] expected;

    private AddressCheck(InetSocket socket, byte[] expected) {
        this.socket = socket;
        this.expected = expected;
    }

    /** The client's side. */
    static AddressCheck expect(Endpoints ends, byte[] datagram) throws IOException {
        try (Rollback rollback = new Rollback()) {
            InetSocket socket = rollback.hold(open(ends), InetSocket::close);
            socket.bind(ends.local());
            AddressCheck check = new AddressCheck(socket, datagram);
            rollback.commit();
            return check;
        } catch (ErrnoException e) {
            throw e.errno() != ErrnoException.EADDRINUSE
                    ? e
                    : new Refusal(
                            Reason.PEER_UNPROVEN,
                            "The UDP port with the client's port number has another owner, so the server cannot check"
                                    + " the client's address. A new connection gets another port.");
        }
    }

    /** The server's side. */
    static void send(Endpoints ends, byte[] datagram) throws IOException {
        InetSocket socket = open(ends);
        try {
            socket.bind(new InetSocketAddress(ends.local().getAddress(), 0));
            socket.connect(ends.remote());
            socket.send(datagram);
        } catch (ErrnoException ignored) {
            // A firewall has refused it, which the client reports as it does a loss.
        } finally {
            socket.close();
        }
    }

    private static InetSocket open(Endpoints ends) throws IOException {
        return InetSocket.openUdp(ends.local().getAddress() instanceof Inet6Address);
    }

    int fd() {
        return socket.fd();
    }

    /** Takes the datagrams that wait, and returns whether the server's was among them. */
    boolean receive() throws IOException {
        byte[] received = new byte[expected.length];
        int length;
        for (int i = 0; i < MAX_PER_LOOK && (length = socket.receive(received)) != 0; i++) {
            if (length == expected.length && Arrays.equals(received, expected)) {
                return true;
            }
        }
        return false;
    }

    void close() {
        socket.close();
    }
}
