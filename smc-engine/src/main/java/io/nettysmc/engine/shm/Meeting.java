package io.nettysmc.engine.shm;

import io.nettysmc.engine.linux.Disposal;
import io.nettysmc.engine.linux.SocketOwners;
import io.nettysmc.engine.linux.UnixSocket;
import io.nettysmc.engine.loop.Loop;
import io.nettysmc.engine.loop.Selector;
import io.nettysmc.engine.loop.Timer;
import io.nettysmc.engine.status.Reason;
import io.nettysmc.engine.status.Refusal;
import io.nettysmc.engine.upgrade.Endpoints;
import io.nettysmc.engine.upgrade.Rollback;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.HexFormat;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Finds the other end of a TCP connection on this host, at an abstract Unix socket named after the connection. The
 * first to come listens, and the second connects. Anybody may take the name, so each end accepts only a process of the
 * user who owns the other end's TCP socket.
 */
final class Meeting {
    /** The name was bound but is not listening yet, or its backlog is full. */
    private static final long RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(5);

    /** Hears the outcome. */
    interface Listener {
        /** Takes over a socket whose other end is proven. */
        void onMet(UnixSocket socket, UnixSocket.Credentials peer) throws IOException;

        void onFailure(IOException cause);
    }

    private final Loop loop;
    private final Endpoints ends;
    private final String name;
    private final Listener listener;
    private final Timer retry = new Timer(this::retry);
    private @Nullable UnixSocket listening;
    private Selector.@Nullable Watch watch;

    Meeting(Loop loop, Endpoints ends, Listener listener) {
        this.loop = loop;
        this.ends = ends;
        this.name = ends.client() ? name(ends.local(), ends.remote()) : name(ends.remote(), ends.local());
        this.listener = listener;
    }

    /** The same in every version, so that ends of different versions meet and can say so. */
    static String name(InetSocketAddress client, InetSocketAddress server) {
        return "netty-smc/" + part(client) + '/' + part(server);
    }

    private static String part(InetSocketAddress address) {
        return HexFormat.of().formatHex(address.getAddress().getAddress()) + ':' + address.getPort();
    }

    /** Joins the peer, or waits for it until {@link #cancel}. */
    void attend() throws IOException {
        checkDisposal();
        UnixSocket socket = UnixSocket.open();
        listening = socket;
        if (socket.listen(name)) {
            watch = loop.selector().watch(socket.fd(), Selector.READABLE, events -> onVisitor(socket));
        } else {
            cancel();
            if (!visit()) {
                loop.schedule(retry, RETRY_NANOS);
            }
        }
    }

    private void retry() {
        try {
            attend();
        } catch (IOException e) {
            listener.onFailure(e);
        }
    }

    /** Joins the peer if it is waiting, and returns whether it was. */
    boolean visit() throws IOException {
        checkDisposal();
        try (Rollback rollback = new Rollback()) {
            UnixSocket socket = rollback.hold(UnixSocket.open(), UnixSocket::close);
            if (socket.connect(name) != UnixSocket.Answer.CONNECTED) {
                return false;
            }
            UnixSocket.Credentials peer = socket.peerCredentials();
            if (!isOwner(peer)) {
                throw new Refusal(
                        Reason.PEER_UNPROVEN,
                        "Another user's process holds the connection's meeting name. It was given nothing.");
            }
            rollback.commit();
            listener.onMet(socket, peer);
            return true;
        }
    }

    private void onVisitor(UnixSocket socket) {
        try (Rollback rollback = new Rollback()) {
            checkDisposal();
            UnixSocket visitor = socket.accept();
            if (visitor == null) {
                return;
            }
            UnixSocket.Credentials peer =
                    rollback.hold(visitor, UnixSocket::close).peerCredentials();
            // A stranger is dropped, and the real peer may still come.
            if (isOwner(peer)) {
                rollback.commit();
                cancel();
                listener.onMet(visitor, peer);
            }
        } catch (IOException e) {
            listener.onFailure(e);
        }
    }

    /** Whoever is met can leave more to close. */
    private static void checkDisposal() throws Refusal {
        if (Disposal.pending() >= Disposal.MAX_PENDING) {
            throw new Refusal(
                    Reason.OUT_OF_RESOURCES,
                    "A process on this host has passed descriptors that will not close, and " + Disposal.MAX_PENDING
                            + " are waiting. End that process.");
        }
    }

    private boolean isOwner(UnixSocket.Credentials visitor) throws IOException {
        long owner = ends.peerOwner();
        if (owner == SocketOwners.NOBODY) {
            throw SocketOwners.canAnswer()
                    ? new Refusal(Reason.PEER_CLOSED, "The other end of the connection has been closed.")
                    : new Refusal(
                            Reason.PEER_UNPROVEN,
                            "The kernel does not say who owns a TCP socket. Load tcp_diag, and allow AF_NETLINK.");
        }
        return owner == Integer.toUnsignedLong(visitor.uid());
    }

    void cancel() {
        retry.cancel();
        if (watch != null) {
            watch.cancel();
            watch = null;
        }
        if (listening != null) {
            listening.close();
            listening = null;
        }
    }
}
