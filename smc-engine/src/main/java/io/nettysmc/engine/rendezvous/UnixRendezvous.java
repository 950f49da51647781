package io.nettysmc.engine.rendezvous;

import static java.util.Objects.requireNonNull;

import io.nettysmc.engine.linux.Disposal;
import io.nettysmc.engine.linux.Rollback;
import io.nettysmc.engine.linux.SocketOwners;
import io.nettysmc.engine.linux.UnixSocket;
import io.nettysmc.engine.linux.UserIds;
import io.nettysmc.engine.loop.FdSelector;
import io.nettysmc.engine.loop.Loop;
import io.nettysmc.engine.loop.LoopTimer;
import io.nettysmc.engine.status.Reason;
import io.nettysmc.engine.status.Refusal;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.HexFormat;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Finds the other end of a TCP connection on this host, at an abstract Unix socket named after the connection. The
 * first to come listens, and the second connects. Anybody may take the name, so each end accepts only a process of the
 * user who owns the other end's TCP socket.
 */
public final class UnixRendezvous implements Rendezvous {
    /** An end that can neither listen nor join looks again after this, and then at twice the interval. */
    private static final long FIRST_RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(5);

    private static final long SLOWEST_RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(320);

    private final Endpoints ends;
    private final String name;
    private final Listener<LocalPeer> listener;
    private final LoopTimer retry;
    private final DescriptorPermit permit;
    private boolean required;
    private long retryNanos;
    private @Nullable Loop loop;
    private @Nullable UnixSocket listening;
    private FdSelector.@Nullable Watch watch;

    private UnixRendezvous(Endpoints ends, Listener<LocalPeer> listener) {
        this.ends = ends;
        this.name = ends.client() ? name(ends.local(), ends.remote()) : name(ends.remote(), ends.local());
        this.listener = listener;
        this.retry = new LoopTimer(listener.owner(), this::retry);
        this.permit = new DescriptorPermit(listener.owner(), this::giveWay);
    }

    /** See {@link Rendezvous.Factory}. It reaches a peer in this network namespace. */
    public static @Nullable Rendezvous create(Endpoints ends, Listener<LocalPeer> listener) throws IOException {
        InetAddress peer = ends.remote().getAddress();
        boolean here = peer.isLoopbackAddress()
                || peer.equals(ends.local().getAddress())
                || ends.peerOwner() != SocketOwners.NOBODY;
        return here ? new UnixRendezvous(ends, listener) : null;
    }

    @Override
    public void attach(Loop target) {
        loop = target;
    }

    @Override
    public void detach() {
        loop = null;
    }

    @Override
    public void start(boolean fabricRequired) throws IOException {
        required = fabricRequired;
        retryNanos = FIRST_RETRY_NANOS;
        listenOrJoin();
    }

    @Override
    public @Nullable Refusal hindrance() {
        return required ? null : permit.refusal();
    }

    @Override
    public void probe() throws IOException {
        tryJoin();
    }

    /** The same in every version, so that ends of different versions meet and can say so. */
    public static String name(InetSocketAddress client, InetSocketAddress server) {
        return "netty-smc/" + part(client) + '/' + part(server);
    }

    private static String part(InetSocketAddress address) {
        return HexFormat.of().formatHex(address.getAddress().getAddress()) + ':' + address.getPort();
    }

    /** Joins the peer, or waits for it until {@link #cancel}. */
    private void listenOrJoin() throws IOException {
        checkDisposal();
        UnixSocket socket = UnixSocket.open();
        listening = socket;
        if ((required || permit.tryAcquire(requireNonNull(loop), socket.fd())) && socket.listen(name)) {
            watch = requireNonNull(loop)
                    .watch(socket.fd(), FdSelector.READABLE, listener.owner(), events -> onAcceptable(socket));
        } else {
            cancel();
            if (!tryJoin()) {
                retryLater();
            }
        }
    }

    private void retryLater() {
        requireNonNull(loop).schedule(retry, retryNanos);
        retryNanos = Math.min(2 * retryNanos, SLOWEST_RETRY_NANOS);
    }

    private void giveWay() {
        onAcceptable(requireNonNull(listening));
        if (listening != null) {
            cancel();
            retryLater();
        }
    }

    private void retry() {
        try {
            listenOrJoin();
        } catch (IOException e) {
            listener.onFailure(e);
        }
    }

    /** Joins the peer if it is waiting, and returns whether it was. */
    private boolean tryJoin() throws IOException {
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
            listener.onPeerProven(new LocalPeer(socket, peer));
            rollback.commit();
            return true;
        }
    }

    private void onAcceptable(UnixSocket socket) {
        try (Rollback rollback = new Rollback()) {
            checkDisposal();
            UnixSocket accepted = socket.accept();
            if (accepted == null) {
                return;
            }
            UnixSocket.Credentials peer =
                    rollback.hold(accepted, UnixSocket::close).peerCredentials();
            // A stranger is dropped, and the real peer may still come.
            if (isOwner(peer)) {
                cancel();
                listener.onPeerProven(new LocalPeer(accepted, peer));
                rollback.commit();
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

    private boolean isOwner(UnixSocket.Credentials process) throws IOException {
        long owner = ends.peerOwner();
        if (owner == SocketOwners.NOBODY) {
            throw SocketOwners.canAnswer()
                    ? new Refusal(Reason.PEER_CLOSED, "The other end of the connection has been closed.")
                    : new Refusal(
                            Reason.PEER_UNPROVEN,
                            "The kernel does not say who owns a TCP socket. Load tcp_diag, and allow AF_NETLINK.");
        }
        if (!UserIds.namesOneUser(owner)) {
            throw new Refusal(
                    Reason.PEER_UNPROVEN,
                    "The peer's user is not mapped in this process's user namespace, where all such users look alike."
                            + " Map it, or run both ends as one user.");
        }
        return owner == Integer.toUnsignedLong(process.uid());
    }

    @Override
    public void cancel() {
        retry.cancel();
        permit.release();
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
