package io.nettysmc.engine.rendezvous;

import static java.util.Objects.requireNonNull;

import io.nettysmc.engine.linux.ErrnoException;
import io.nettysmc.engine.linux.InetSocket;
import io.nettysmc.engine.linux.Rollback;
import io.nettysmc.engine.linux.SocketOptions;
import io.nettysmc.engine.settings.RdmaSettings;
import io.nettysmc.engine.status.Log;
import io.nettysmc.engine.status.Reason;
import io.nettysmc.engine.status.Refusal;
import java.io.IOException;
import java.net.Inet6Address;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The side channel between hosts: a UDP socket with the same addresses and ports as the TCP connection. */
public final class UdpChannel implements SideChannel<StreamPeer> {
    private static final int FIRST_REGISTERED_PORT = 1024;
    /** The most datagrams that are taken in one go. Several come in each turn of a loop that is slow. */
    private static final int MAX_PER_LOOK = 16;

    private final Endpoints ends;
    private final TokenProof proof;
    private final InetSocket socket;
    private final Runnable permit;
    private @Nullable Receiver receiver;

    private UdpChannel(Endpoints ends, TokenProof proof, InetSocket socket, Runnable permit) {
        this.ends = ends;
        this.proof = proof;
        this.socket = socket;
        this.permit = permit;
    }

    /** Reaches any peer but one on a loopback address, where {@code rdma} allows. */
    public static Rendezvous.Factory<StreamPeer> factory(RdmaSettings rdma) {
        return (connection, ends, listener) -> {
            if (ends.remote().getAddress().isLoopbackAddress()) {
                return null;
            }
            if (!rdma.isNamed(connection.settings())) {
                throw new Refusal(Reason.NO_FABRIC, RdmaSettings.NOT_NAMED);
            }
            if (ends.serverAddress().getPort() < FIRST_REGISTERED_PORT && !rdma.wellKnownPorts()) {
                throw new Refusal(
                        Reason.NO_FABRIC,
                        "The server's port is below 1024, where a UDP service may listen too."
                                + " Set rdmaOnWellKnownPorts.");
            }
            TokenExchange tokens = new TokenExchange(connection);
            // Nothing of value follows on this channel, so it has no binding, and its meetings can share their nonces.
            // Ends whose loops are slow then go on from where their last meetings stopped.
            TokenProof proof = new TokenProof(ends, tokens, TokenState.ZERO);
            return new Search<>(connection, ends, visitor -> join(ends, proof, visitor), tokens, listener);
        };
    }

    private static boolean join(Endpoints ends, TokenProof proof, Place.Visitor<StreamPeer> visitor)
            throws IOException {
        try (Rollback rollback = new Rollback()) {
            InetSocket socket = rollback.hold(
                    InetSocket.openUdp(ends.local().getAddress() instanceof Inet6Address), InetSocket::close);
            Runnable permit = visitor.permitToWait(socket.fd());
            if (permit == null) {
                return false;
            }
            UdpChannel channel = new UdpChannel(ends, proof, socket, rollback.hold(permit, Runnable::run));
            channel.connect();
            visitor.onMet(channel, false);
            rollback.commit();
            return true;
        }
    }

    /** SO_REUSEPORT lets a server's connections share the port, and fails if any other user or service holds it. */
    private void connect() throws IOException {
        socket.options().set(SocketOptions.SOL_SOCKET, SocketOptions.SO_REUSEPORT, 1);
        try {
            socket.bind(ends.local());
        } catch (IOException e) {
            String cause = ErrnoException.is(e, ErrnoException.EADDRINUSE)
                    ? "has another owner"
                    : "cannot be bound (" + Log.describe(e) + ')';
            throw new Refusal(
                    Reason.NO_FABRIC,
                    "The UDP port with the connection's port number " + cause + ", so the ends cannot meet.");
        }
        socket.connect(ends.remote());
        // Between bind and connect it may have taken datagrams of the port's other connections.
        int dropped = 0;
        while (dropped < MAX_PER_LOOK && take() != null) {
            dropped++;
        }
    }

    @Override
    public Proof open(Steps steps, Receiver target) throws IOException {
        receiver = target;
        steps.whenReadable(socket.fd(), this::receive);
        return proof;
    }

    @Override
    public boolean isReliable() {
        return false;
    }

    @Override
    public void send(MeetingMessage message, int... fds) {
        try {
            socket.send(message.encode());
        } catch (IOException ignored) {
            // It is as good as lost, and is repeated.
        }
    }

    @Override
    public boolean receive() throws IOException {
        boolean any = false;
        ByteBuffer datagram;
        for (int i = 0; i < MAX_PER_LOOK && socket.isOpen() && (datagram = take()) != null; i++) {
            if (MeetingMessage.isOurs(datagram)) {
                any = true;
                requireNonNull(receiver).onMessage(MeetingMessage.decode(datagram), List.of());
            }
        }
        return any;
    }

    /** Returns null if nothing waits, and for an empty datagram or the ICMP answer of a host where nobody listens. */
    private @Nullable ByteBuffer take() {
        byte[] bytes = new byte[MeetingMessage.SIZE + 1]; // A longer datagram shows.
        try {
            int length = socket.receive(bytes);
            return length > 0 ? ByteBuffer.wrap(bytes, 0, length) : null;
        } catch (IOException e) {
            return null;
        }
    }

    @Override
    public void handOver(Meeting.Listener<StreamPeer> listener) throws IOException {
        listener.onProven(new StreamPeer(ends.remote().getAddress()));
    }

    @Override
    public void close() {
        socket.close();
        permit.run();
    }
}
