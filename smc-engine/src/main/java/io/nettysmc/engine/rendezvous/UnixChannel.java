package io.nettysmc.engine.rendezvous;

import static java.util.Objects.requireNonNull;

import io.nettysmc.engine.linux.Disposal;
import io.nettysmc.engine.linux.Rollback;
import io.nettysmc.engine.linux.UnixSocket;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A side channel on this host: a connected Unix socket, which then carries the shared-memory handshake. */
abstract class UnixChannel implements SideChannel<LocalPeer> {
    final UnixSocket socket;
    private @Nullable Receiver receiver;
    private boolean handedOver;

    UnixChannel(UnixSocket socket) {
        this.socket = socket;
    }

    /** The process at the other end, once it is proven. */
    abstract PeerProcess process() throws IOException;

    abstract Proof newProof(Steps steps) throws IOException;

    @Override
    public Proof open(Steps steps, Receiver target) throws IOException {
        receiver = target;
        steps.whenReadable(socket.fd(), this::receive);
        return newProof(steps);
    }

    @Override
    public final boolean isReliable() {
        return true;
    }

    @Override
    public void send(MeetingMessage message, int... fds) throws IOException {
        socket.send(message.encode(), fds);
    }

    @Override
    public final boolean receive() throws IOException {
        List<Integer> fds = new ArrayList<>();
        try {
            byte[] bytes = new byte[MeetingMessage.SIZE + 1]; // A longer message shows.
            int length = socket.receive(bytes, fds);
            if (length == UnixSocket.END) {
                throw new EOFException();
            }
            if (length > 0) {
                requireNonNull(receiver).onMessage(MeetingMessage.decode(ByteBuffer.wrap(bytes, 0, length)), fds);
            }
            return length > 0;
        } finally {
            fds.forEach(Disposal::close);
        }
    }

    @Override
    public final void handOver(Meeting.Listener<LocalPeer> listener) throws IOException {
        try (Rollback rollback = new Rollback()) {
            rollback.hold(socket, UnixSocket::close);
            handedOver = true;
            listener.onProven(new LocalPeer(socket, process()));
            rollback.commit();
        }
    }

    @Override
    public void close() {
        if (!handedOver) {
            socket.close();
        }
    }
}
