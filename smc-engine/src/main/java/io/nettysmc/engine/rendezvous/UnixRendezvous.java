package io.nettysmc.engine.rendezvous;

import io.nettysmc.engine.linux.SocketOwners;
import io.nettysmc.engine.linux.UnixSocket;
import io.nettysmc.engine.linux.UserIds;
import io.nettysmc.engine.loop.Loop;
import io.nettysmc.engine.loop.Owner;
import io.nettysmc.engine.status.Reason;
import io.nettysmc.engine.status.Refusal;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/**
 * Finds the other end of a TCP connection in this network namespace, at an abstract Unix socket named after the
 * connection. Anybody may take the name, so each end accepts only a process of the user who owns the other end's TCP
 * socket.
 */
public final class UnixRendezvous implements Rendezvous, MeetingPlace.Listener {
    private final Endpoints ends;
    private final Rendezvous.Listener<LocalPeer> listener;
    private final MeetingPlace place;

    private UnixRendezvous(Endpoints ends, Rendezvous.Listener<LocalPeer> listener) {
        this.ends = ends;
        this.listener = listener;
        this.place = new MeetingPlace(new SocketName.Abstract(name(ends.clientAddress(), ends.serverAddress())), this);
    }

    /** See {@link Rendezvous.Factory}. It reaches a peer in this network namespace. */
    public static @Nullable Rendezvous create(Endpoints ends, Rendezvous.Listener<LocalPeer> listener)
            throws IOException {
        InetAddress peer = ends.remote().getAddress();
        boolean here = peer.isLoopbackAddress()
                || peer.equals(ends.local().getAddress())
                || ends.peerOwner() != SocketOwners.NOBODY;
        return here ? new UnixRendezvous(ends, listener) : null;
    }

    /** The same in every version, so that ends of different versions meet and can say so. */
    public static String name(InetSocketAddress client, InetSocketAddress server) {
        return "netty-smc/" + part(client) + '/' + part(server);
    }

    static String part(InetSocketAddress address) {
        return HexFormat.of().formatHex(address.getAddress().getAddress()) + ':' + address.getPort();
    }

    @Override
    public void attach(Loop target) {
        place.moveTo(target);
    }

    @Override
    public void detach() {
        place.moveTo(null);
    }

    @Override
    public void start(boolean required) throws IOException {
        place.reset(required);
        place.listenOrJoin();
    }

    @Override
    public void probe() throws IOException {
        place.tryJoin();
    }

    @Override
    public void cancel() {
        place.cancel();
    }

    @Override
    public @Nullable Refusal hindrance() {
        return place.hindrance();
    }

    @Override
    public Owner owner() {
        return listener.owner();
    }

    @Override
    public void onFailure(IOException cause) {
        listener.onFailure(cause);
    }

    @Override
    public boolean onMet(UnixSocket socket, boolean listened) throws IOException {
        UnixSocket.Credentials peer = socket.peerCredentials();
        if (isOwner(peer)) {
            cancel();
            listener.onPeerProven(new LocalPeer(socket, PeerProcess.inThisNamespace(peer)));
            return true;
        }
        if (!listened) {
            throw new Refusal(
                    Reason.PEER_UNPROVEN,
                    "Another user's process holds the connection's meeting name. It was given nothing.");
        }
        return false; // A stranger is dropped, and the real peer may still come.
    }

    private boolean isOwner(UnixSocket.Credentials process) throws IOException {
        long owner = ends.peerOwner();
        if (owner == SocketOwners.NOBODY) {
            throw SocketOwners.canAnswer()
                    ? new Refusal(Reason.PEER_CLOSED, "The other end of the connection has been closed.")
                    : new Refusal(
                            Reason.PEER_UNPROVEN,
                            "The kernel does not say who owns a TCP socket. Load tcp_diag, and allow AF_NETLINK, which"
                                    + " SELinux calls netlink_tcpdiag_socket. gVisor cannot say, and so has no shared"
                                    + " memory.");
        }
        if (!UserIds.namesOneUser(owner)) {
            throw new Refusal(
                    Reason.PEER_UNPROVEN,
                    "The peer's user is not mapped in this process's user namespace, where all such users look alike."
                            + " Map it, or run both ends as one user.");
        }
        return owner == Integer.toUnsignedLong(process.uid());
    }
}
