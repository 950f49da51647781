package io.nettysmc.engine.shm;

import static io.nettysmc.engine.shm.RealEnd.RING;
import static org.assertj.core.api.Assertions.assertThat;

import io.nettysmc.engine.linux.Descriptors;
import io.nettysmc.engine.linux.Disposal;
import io.nettysmc.engine.linux.InetSocket;
import io.nettysmc.engine.linux.Linux;
import io.nettysmc.engine.linux.Rollback;
import io.nettysmc.engine.linux.SocketOptions;
import io.nettysmc.engine.linux.UnixSocket;
import io.nettysmc.engine.loop.FaultScope;
import io.nettysmc.engine.loop.Loops;
import io.nettysmc.engine.rendezvous.Endpoints;
import io.nettysmc.engine.rendezvous.LocalPeer;
import io.nettysmc.engine.rendezvous.MockPossession;
import io.nettysmc.engine.rendezvous.NamespaceChannel;
import io.nettysmc.engine.rendezvous.Rendezvous;
import io.nettysmc.engine.status.Reason;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.UUID;
import java.util.concurrent.CountDownLatch;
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
            // An empty message cannot be told from the end.
            assertThat(peer.real.awaitRefusal()).isEqualTo(length == 0 ? Reason.RINGS_RELEASED : Reason.PROTOCOL_ERROR);
            peer.assertPlainTcp();
            sink.assertStillClosing();
        }
    }

    @Test
    void inPlaceOfAWitness() throws Exception {
        try (MockPeer peer = MockPeer.unproven(true);
                Sink sink = new Sink()) {
            MockPossession.name(peer.side);
            sink.passLingering(peer.side, MockPossession.message(true, true));
            peer.nextOfMeeting();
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
            assertThat(peer.real.awaitRefusal()).isEqualTo(Reason.OUT_OF_RESOURCES);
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
                peer.doorbell.sendByte();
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
            UnixSocket accepted = cleanUp.hold(UnixSocket.open(), UnixSocket::close);
            assertThat(listener.listen(name)).isTrue();
            assertThat(accepted.connect(name)).isEqualTo(UnixSocket.Answer.CONNECTED);
            sink.passLingering(accepted, new byte[1]);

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
            Rendezvous rendezvous = NamespaceChannel.rendezvous(null, new Endpoints(own, own, true), new NobodyComes());
            while (Disposal.pending() < Disposal.MAX_PENDING) {
                Disposal.close(sink.lingering());
            }

            rendezvous.moveTo(Loops.strict(Loops.DEAF, () -> 0));
            rendezvous.start(false);
            UnixSocket visitor = UnixSocket.open();
            assertThat(visitor.connect(NamespaceChannel.name(own, own))).isEqualTo(UnixSocket.Answer.NOBODY);
            visitor.close();
            while (rendezvous.whyNotMet().reason() == Reason.TOO_MANY_UPGRADES) {
                Thread.sleep(1); // At first it cannot tell them from a burst.
            }
            assertThat(rendezvous.whyNotMet().reason()).isEqualTo(Reason.OUT_OF_RESOURCES);
            assertThat(rendezvous.whyNotMet()).hasMessageContaining("will not close");
            rendezvous.cancel();
        }
        try (MockPeer peer = new MockPeer(true)) {
            peer.upgrade();
        }
    }

    /** The check of a proof needs the same threads. */
    @Test
    void aQuickTaskDoesNotWaitForThem() throws Exception {
        try (Sink sink = new Sink()) {
            for (int i = 0; i < 20; i++) {
                Disposal.close(sink.lingering());
            }
            CountDownLatch ran = new CountDownLatch(1);
            Disposal.run(ran::countDown);
            ran.await();
            assertThat(Disposal.pending()).isGreaterThanOrEqualTo(20);
        }
    }

    private record NobodyComes() implements Rendezvous.Listener<LocalPeer> {
        @Override
        public FaultScope scope() {
            return Loops.NOBODY;
        }

        @Override
        public Runnable permitToWait(int fd) {
            return () -> {};
        }

        @Override
        public void onPeerFound() {
            throw new AssertionError("A peer was found");
        }

        @Override
        public void onPeerProven(LocalPeer peer) {
            onPeerFound();
        }

        @Override
        public void onFailure(IOException cause) {
            throw new AssertionError(cause);
        }
    }

    /** A listener on loopback that reads nothing. Closing it resets its clients, which ends their lingering. */
    private static final class Sink implements AutoCloseable {
        private static final int SO_LINGER = 13;
        private static final int SMALL = 4096;

        final ServerSocket listener = new ServerSocket();

        Sink() throws IOException {
            Linux.probe();
            listener.setReceiveBufferSize(SMALL);
            listener.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 2 * Disposal.MAX_PENDING);
        }

        int lingering() throws IOException {
            InetSocket socket = InetSocket.openTcp(false);
            ByteBuffer linger = ByteBuffer.allocate(8)
                    .order(ByteOrder.nativeOrder())
                    .putInt(1)
                    .putInt(LINGER_SECONDS);
            socket.options().set(SocketOptions.SOL_SOCKET, SocketOptions.SO_SNDBUF, SMALL);
            socket.options().setBytes(SocketOptions.SOL_SOCKET, SO_LINGER, linger.flip());
            socket.connect((InetSocketAddress) listener.getLocalSocketAddress());
            while (socket.remoteAddress() == null || socket.send(new byte[SMALL]) > 0) {
                socket.finishConnect();
            }
            return socket.fd();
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
