package io.nettysmc.engine.shm;

import static io.nettysmc.engine.shm.RealEnd.RING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.netty.channel.unix.Socket;
import io.nettysmc.engine.linux.Descriptors;
import io.nettysmc.engine.linux.Disposal;
import io.nettysmc.engine.linux.Linux;
import io.nettysmc.engine.linux.UnixSocket;
import io.nettysmc.engine.loop.Loops;
import io.nettysmc.engine.status.Reason;
import io.nettysmc.engine.status.Refusal;
import io.nettysmc.engine.upgrade.Endpoints;
import io.nettysmc.engine.upgrade.Rollback;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A peer passes the last reference to a socket that lingers for longer than a test may take. This thread turns the
 * loop, so a test ends only if the loop does not wait for it.
 */
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class SlowDescriptorsTest {
    private static final int LINGER_SECONDS = 120;

    @ParameterizedTest(name = "from a client: {0}")
    @ValueSource(booleans = {true, false})
    void inAMessageThatIsRefused(boolean client) throws Exception {
        try (MockPeer peer = new MockPeer(client);
                Sink sink = new Sink()) {
            sink.passLingering(peer.side, MockPeer.accept(1, RING));
            assertThat(peer.real.awaitRefusal()).isEqualTo(Reason.PROTOCOL_ERROR);
            peer.assertPlainTcp();
            sink.assertStillClosing();
        }
    }

    @ParameterizedTest(name = "of {0} bytes")
    @ValueSource(ints = {0, 1})
    void behindAMessageThatEndsTheHandshake(int length) throws Exception {
        try (MockPeer peer = new MockPeer(true);
                Sink sink = new Sink()) {
            peer.side.send(new byte[length]);
            peer.side.send(new byte[0]);
            sink.passLingering(peer.side, new byte[0]);
            peer.real.awaitRefusal();
            peer.assertPlainTcp();
            sink.assertStillClosing();
        }
    }

    @Test
    void behindMoreDescriptorsThanAMessageMayHave() throws Exception {
        try (MockPeer peer = new MockPeer(false);
                Sink sink = new Sink()) {
            int filler = peer.ringsFile();
            sink.passLingering(peer.side, MockPeer.accept(1, RING), filler, filler, filler, filler);
            peer.real.awaitRefusal();
            peer.assertPlainTcp();
            sink.assertStillClosing();
        }
    }

    @ParameterizedTest(name = "from a client: {0}")
    @ValueSource(booleans = {true, false})
    void onTheDoorbell(boolean client) throws Exception {
        try (MockPeer peer = new MockPeer(client).upgrade();
                Sink sink = new Sink()) {
            sink.passLingering(peer.doorbell, new byte[1]);
            peer.real.runUntil(() -> {
                peer.doorbell.ring();
                return Disposal.pending() > 0;
            });
            peer.real.runUntilAsleep();
            sink.assertStillClosing();
        }
    }

    @Test
    void onADoorbellThatHasYetToBeAdmitted() throws Exception {
        try (MockPeer peer = new MockPeer(true);
                Sink sink = new Sink()) {
            long id = peer.awaitInvitation();
            sink.passLingering(peer.connectToLink(id), new byte[1]);
            peer.join(id);
            peer.finish();
            sink.assertStillClosing();
        }
    }

    @Test
    void fromAVisitorWhoWasNeverAccepted() throws Exception {
        String name = "netty-smc-test/" + UUID.randomUUID();
        try (Rollback cleanUp = new Rollback();
                Sink sink = new Sink()) {
            UnixSocket listener = cleanUp.hold(UnixSocket.open(), UnixSocket::close);
            UnixSocket visitor = cleanUp.hold(UnixSocket.open(), UnixSocket::close);
            assertThat(listener.listen(name)).isTrue();
            assertThat(visitor.connect(name)).isEqualTo(UnixSocket.Answer.CONNECTED);
            sink.passLingering(visitor, new byte[1]);

            listener.close();

            assertThat(cleanUp.hold(UnixSocket.open(), UnixSocket::close).listen(name))
                    .as("the name is free")
                    .isTrue();
            sink.assertStillClosing();
        }
    }

    @Test
    void nobodyIsMetWhileTooManyAreClosing() throws Exception {
        try (Sink sink = new Sink()) {
            InetSocketAddress own = (InetSocketAddress) sink.listener.getLocalSocketAddress();
            Meeting meeting = new Meeting(Loops.strict(Loops.DEAF, () -> 0), new Endpoints(own, own, true), null);
            while (Disposal.pending() < Disposal.MAX_PENDING) {
                Disposal.close(sink.lingering());
            }

            assertThatThrownBy(meeting::attend)
                    .isInstanceOfSatisfying(
                            Refusal.class, e -> assertThat(e.reason()).isEqualTo(Reason.OUT_OF_RESOURCES));
            assertThatThrownBy(meeting::visit).isInstanceOf(Refusal.class);
        }
        try (MockPeer peer = new MockPeer(true)) {
            peer.upgrade();
        }
    }

    /** A listener on loopback that reads nothing. Closing it resets its clients, which ends their lingering. */
    private static final class Sink implements AutoCloseable {
        private static final int SMALL = 4096;

        final ServerSocket listener = new ServerSocket();

        Sink() throws IOException {
            Linux.probe();
            listener.setReceiveBufferSize(SMALL);
            listener.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 2 * Disposal.MAX_PENDING);
        }

        int lingering() throws IOException {
            Socket socket = Socket.newSocketStream();
            socket.setSendBufferSize(SMALL);
            socket.setSoLinger(LINGER_SECONDS);
            socket.connect(listener.getLocalSocketAddress());
            ByteBuffer bytes = ByteBuffer.allocateDirect(SMALL);
            while (!socket.finishConnect() || socket.send(bytes, 0, SMALL) > 0) {
                Thread.onSpinWait();
            }
            return socket.intValue();
        }

        void passLingering(UnixSocket through, byte[] message, int... before) throws IOException {
            int[] fds = Arrays.copyOf(before, before.length + 1);
            fds[before.length] = lingering();
            through.send(message, fds);
            Linux.close(fds[before.length]);
        }

        void assertStillClosing() {
            assertThat(Disposal.pending()).as("closes under way").isPositive();
        }

        @Override
        public void close() throws IOException, InterruptedException {
            listener.close();
            Descriptors.awaitDisposal();
        }
    }
}
