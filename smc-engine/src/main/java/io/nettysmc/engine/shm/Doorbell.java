package io.nettysmc.engine.shm;

import io.nettysmc.engine.linux.UnixSocket;
import io.nettysmc.engine.loop.Selector;
import io.nettysmc.engine.status.Reason;
import io.nettysmc.engine.status.Refusal;
import io.nettysmc.engine.upgrade.Rollback;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * A link's socket. A byte wakes the other loop, and the end tells that it has gone. The server listens at the link's
 * name and the client connects, so that each makes its own end: a peer that held a copy of ours could block our reads.
 */
final class Doorbell {
    /** It is edge-triggered and rung once per sleep, so its bytes need to be dropped only now and then. */
    private static final int SLEEPS_PER_DRAIN = 32;

    private final Selector selector;
    private final UnixSocket.Credentials peer;
    private final Runnable onEnd;

    /** At the server, the listener until the client has been admitted. */
    private UnixSocket socket;

    private Selector.@Nullable Watch watch;
    private int sleepsSinceDrain;

    Doorbell(Selector selector, UnixSocket.Credentials peer, Runnable onEnd) throws IOException {
        this.selector = selector;
        this.peer = peer;
        this.onEnd = onEnd;
        this.socket = UnixSocket.openStream();
    }

    static String name(long linkId) {
        return "netty-smc/link/" + Long.toHexString(linkId);
    }

    void listen(long linkId) throws IOException {
        if (!socket.listen(name(linkId))) {
            throw nameTaken();
        }
    }

    void connect(long linkId) throws IOException {
        UnixSocket.Answer answer = socket.connect(name(linkId));
        if (answer == UnixSocket.Answer.NOBODY) {
            throw ShmLink.gone();
        }
        if (answer == UnixSocket.Answer.CROWDED || !socket.peerCredentials().equals(peer)) {
            throw nameTaken();
        }
        watch(socket);
    }

    private static Refusal nameTaken() {
        return new Refusal(
                Reason.PEER_UNPROVEN, "Another process holds or crowds the link's name. It was given nothing.");
    }

    /** Returns whether the client is connected, having admitted it if it was waiting. Others are turned away. */
    boolean admit() throws IOException {
        for (int i = 0; watch == null && i < UnixSocket.MAX_VISITORS; i++) {
            UnixSocket visitor = socket.accept();
            if (visitor == null) {
                break;
            }
            try (Rollback rollback = new Rollback()) {
                rollback.hold(visitor, UnixSocket::close);
                // The client may have come for an earlier handshake, and have left again.
                if (visitor.peerCredentials().equals(peer) && visitor.drain() != UnixSocket.END) {
                    watch(visitor);
                    rollback.commit();
                    socket.close();
                    socket = visitor;
                }
            }
        }
        return watch != null;
    }

    private void watch(UnixSocket connected) throws IOException {
        watch = selector.watch(
                connected.fd(), Selector.READABLE | Selector.PEER_SHUT_DOWN | Selector.EDGE_TRIGGERED, this::onEvents);
    }

    void ring() {
        socket.ring();
    }

    void onSleep() {
        sleepsSinceDrain = Math.min(sleepsSinceDrain + 1, SLEEPS_PER_DRAIN);
    }

    private void onEvents(int events) {
        if (events == Selector.READABLE && sleepsSinceDrain < SLEEPS_PER_DRAIN) {
            return;
        }
        sleepsSinceDrain = 0;
        // At the end there may be bytes before it, and no further event.
        if (socket.drain() == UnixSocket.END || (events != Selector.READABLE && socket.drain() != 0)) {
            onEnd.run();
        }
    }

    void close() {
        if (watch != null) {
            watch.cancel();
        }
        socket.close();
    }
}
