package io.nettysmc.engine.shm;

import io.nettysmc.engine.linux.Linux;
import io.nettysmc.engine.linux.Rollback;
import io.nettysmc.engine.linux.UnixSocket;
import io.nettysmc.engine.loop.FaultScope;
import io.nettysmc.engine.loop.FdSelector;
import io.nettysmc.engine.loop.Loop;
import io.nettysmc.engine.rendezvous.PeerProcess;
import io.nettysmc.engine.rendezvous.SocketName;
import io.nettysmc.engine.status.Reason;
import io.nettysmc.engine.status.Refusal;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * A link's socket. A byte on it wakes the other loop, and its closing shows that the peer has gone. The server listens
 * at the link's name and the client connects, so that each makes its own end: a peer that held a copy of ours could
 * block our reads. Anybody can find the name, so the client's first bytes are a password.
 *
 * <p>It belongs to the link's loop, but for {@link #ring}, and for a {@link #close} that follows {@link #stopHearing}.
 */
final class Doorbell {
    /** It is edge-triggered and rung once per sleep, so its bytes need to be dropped only now and then. */
    private static final int SLEEPS_PER_DRAIN = 32;

    private final Loop loop;
    private final FaultScope scope;
    private final UnixSocket.Credentials peer;
    private final SocketName name;
    private final Runnable onEnd;

    /** At the server, the listener until the client has been admitted. */
    private UnixSocket socket;

    private FdSelector.@Nullable Watch watch;
    /** At the server, what the client must send first. */
    private long password;

    private int sleepsSinceDrain;

    Doorbell(Loop loop, FaultScope scope, PeerProcess peer, long linkId, Runnable onEnd) throws IOException {
        this.loop = loop;
        this.scope = scope;
        this.peer = peer.credentials();
        this.name = peer.socketName(name(linkId));
        this.onEnd = onEnd;
        this.socket = UnixSocket.openStream();
    }

    static String name(long linkId) {
        return "netty-smc/link/" + Long.toHexString(linkId);
    }

    /** Returns the secret that the client needs. */
    long listen() throws IOException {
        if (!name.listen(socket)) {
            throw nameTaken();
        }
        long secret = Linux.random();
        password = name.password(secret);
        return secret;
    }

    void connect(long secret) throws IOException {
        UnixSocket.Answer answer = name.connect(socket);
        if (answer == UnixSocket.Answer.NOBODY) {
            throw ShmLink.gone();
        }
        if (answer == UnixSocket.Answer.BACKLOG_FULL
                || !socket.peerCredentials().isSameAs(peer)) {
            throw nameTaken();
        }
        socket.send(
                ByteBuffer.allocate(Long.BYTES).putLong(name.password(secret)).array());
        watch(socket);
    }

    private static Refusal nameTaken() {
        return new Refusal(
                Reason.PEER_UNPROVEN, "Another process holds or crowds the link's name. It was given nothing.");
    }

    /** Returns whether the client is connected, having admitted it if it was waiting. Others are turned away. */
    boolean admit() throws IOException {
        for (int i = 0; watch == null && i < UnixSocket.MAX_WAITING; i++) {
            try (Rollback rollback = new Rollback()) {
                UnixSocket accepted = socket.accept();
                if (accepted == null) {
                    break;
                }
                rollback.hold(accepted, UnixSocket::close);
                // The client may have come for an earlier handshake, and have left again.
                if (hasPassword(accepted) && accepted.drain() != UnixSocket.END) {
                    watch(accepted);
                    rollback.commit();
                    name.release();
                    socket.close();
                    socket = accepted;
                }
            }
        }
        return watch != null;
    }

    private boolean hasPassword(UnixSocket visitor) throws IOException {
        byte[] bytes = new byte[Long.BYTES];
        return visitor.receive(bytes) == bytes.length && ByteBuffer.wrap(bytes).getLong() == password;
    }

    private void watch(UnixSocket connected) throws IOException {
        watch = loop.watch(
                connected.fd(),
                FdSelector.READABLE | FdSelector.PEER_SHUT_DOWN | FdSelector.EDGE_TRIGGERED,
                scope,
                this::onEvents);
    }

    /** Returns false if the kernel lacked the means just now. */
    boolean ring() {
        return socket.sendByte();
    }

    void onSleep() {
        sleepsSinceDrain = Math.min(sleepsSinceDrain + 1, SLEEPS_PER_DRAIN);
    }

    private void onEvents(int events) {
        if (events == FdSelector.READABLE && sleepsSinceDrain < SLEEPS_PER_DRAIN) {
            return;
        }
        sleepsSinceDrain = 0;
        if (events != FdSelector.READABLE || socket.drain() == UnixSocket.END) {
            onEnd.run();
        }
    }

    void stopHearing() {
        if (watch != null) {
            watch.cancel();
            watch = null;
        }
        name.release();
    }

    void close() {
        stopHearing();
        socket.close();
    }
}
