package io.nettysmc.engine.rendezvous;

import static java.util.Objects.requireNonNull;

import io.nettysmc.engine.linux.InetSocket;
import io.nettysmc.engine.linux.Rollback;
import io.nettysmc.engine.loop.Loop;
import io.nettysmc.engine.loop.LoopTimer;
import io.nettysmc.engine.loop.Owner;
import io.nettysmc.engine.status.Reason;
import io.nettysmc.engine.status.Refusal;
import io.nettysmc.engine.stream.Connection;
import java.io.IOException;
import java.net.Inet6Address;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Finds the other end of a TCP connection by UDP, and proves it once and for all by a {@link TokenExchange}. */
public final class UdpRendezvous implements Rendezvous, UdpSideChannel.Listener {
    private static final int FIRST_REGISTERED_PORT = 1024;
    private static final long PROBE_NANOS = TimeUnit.MILLISECONDS.toNanos(250);
    private static final long RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private final Endpoints ends;
    private final Rendezvous.Listener<StreamPeer> listener;
    private final LoopTimer probeTimer;
    private final Tokens tokens;
    private final LoopTimer retry;
    private final DescriptorPermit permit;
    private @Nullable Loop loop;

    private @Nullable UdpSideChannel sideChannel;

    /** Whether to report once the tokens have passed. That may be long after the attempt has been cancelled. */
    private boolean reportDue;

    private UdpRendezvous(Connection connection, Endpoints ends, Rendezvous.Listener<StreamPeer> listener) {
        this.ends = ends;
        this.listener = listener;
        this.probeTimer = new LoopTimer(owner(), this::cancel);
        this.tokens = new Tokens(connection, ends.client());
        this.retry = new LoopTimer(owner(), this::retry);
        this.permit = new DescriptorPermit(owner(), this::giveWay);
    }

    /** Reaches any peer but one on a loopback address, and ports below 1024 only with {@code wellKnownPorts}. */
    public static Factory<StreamPeer> factory(boolean wellKnownPorts) {
        return (connection, ends, listener) -> {
            if (ends.remote().getAddress().isLoopbackAddress()) {
                return null;
            }
            if ((ends.client() ? ends.remote() : ends.local()).getPort() < FIRST_REGISTERED_PORT && !wellKnownPorts) {
                throw new Refusal(
                        Reason.NO_FABRIC,
                        "The server's port is below 1024, where a UDP service may listen too."
                                + " Set rdmaOnWellKnownPorts.");
            }
            return new UdpRendezvous(connection, ends, listener);
        };
    }

    @Override
    public void attach(Loop target) {
        loop = target;
        tokens.attach(target);
    }

    @Override
    public void detach() {
        tokens.detach();
        loop = null;
    }

    @Override
    public void start(boolean required) throws IOException {
        reportDue = true;
        if (tokens.havePassed()) {
            onWoken();
        } else {
            probeTimer.cancel();
            UdpSideChannel opened = openSideChannel(required);
            if (opened != null) {
                opened.call(required);
            } else {
                requireNonNull(loop).schedule(retry, RETRY_NANOS);
            }
        }
    }

    private void retry() {
        try {
            start(false);
        } catch (IOException e) {
            listener.onFailure(e);
        }
    }

    /** Gives the descriptor up, unless the peer has answered: that exchange is about to end by itself. */
    private void giveWay() {
        if (!tokens.exchange().isPeerHeard()) {
            boolean probing = probeTimer.isScheduled();
            cancel();
            if (!probing) {
                requireNonNull(loop).schedule(retry, RETRY_NANOS);
            }
        }
    }

    @Override
    public @Nullable Refusal hindrance() {
        return sideChannel == null ? permit.refusal() : null;
    }

    @Override
    public Owner owner() {
        return listener.owner();
    }

    @Override
    public void probe() throws IOException {
        if (sideChannel == null && !tokens.havePassed() && openSideChannel(false) != null) {
            requireNonNull(loop).schedule(probeTimer, PROBE_NANOS);
        }
    }

    /** Returns null if the descriptor cannot be spared. */
    private @Nullable UdpSideChannel openSideChannel(boolean required) throws IOException {
        if (sideChannel != null) {
            return sideChannel;
        }
        try (Rollback rollback = new Rollback()) {
            InetSocket socket = rollback.hold(
                    InetSocket.openUdp(ends.local().getAddress() instanceof Inet6Address), InetSocket::close);
            if (required
                    || rollback.hold(permit, DescriptorPermit::release).tryAcquire(requireNonNull(loop), socket.fd())) {
                sideChannel = new UdpSideChannel(requireNonNull(loop), socket, ends, tokens.exchange(), this);
                rollback.commit();
            }
        }
        return sideChannel;
    }

    @Override
    public void onPeerHeard() throws IOException {
        probeTimer.cancel();
        reportDue = true;
        listener.onPeerFound();
    }

    @Override
    public void onFailure(IOException cause) {
        listener.onFailure(cause);
    }

    @Override
    public void onWoken() throws IOException {
        if (loop != null && tokens.havePassed()) {
            cancel();
            if (reportDue) {
                reportDue = false;
                listener.onPeerProven(new StreamPeer(ends.remote().getAddress()));
            }
        }
    }

    @Override
    public void cancel() {
        probeTimer.cancel();
        retry.cancel();
        permit.release();
        if (sideChannel != null) {
            sideChannel.close();
            sideChannel = null;
        }
    }
}
