package io.nettysmc.engine.shm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Named.named;

import io.nettysmc.engine.linux.Descriptors;
import io.nettysmc.engine.linux.EpollWitness;
import io.nettysmc.engine.linux.Linux;
import io.nettysmc.engine.linux.PrivateFields;
import io.nettysmc.engine.linux.TcpSockets;
import io.nettysmc.engine.rendezvous.MockPossession;
import io.nettysmc.engine.status.Reason;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Whoever cannot show that it holds the other end's socket gets no handshake, though it is this very process. */
class BadMeetingTest {
    private static final long SEARCH_NANOS = TimeUnit.MINUTES.toNanos(1);

    /** Makes the descriptors of a first message, given the data that a true witness would have. */
    private interface Forgery {
        int[] make(MockPeer peer, long data) throws IOException;
    }

    static Stream<Named<Forgery>> forgeries() {
        return Stream.of(
                named("no descriptor", (peer, data) -> new int[0]),
                named("a file", (peer, data) -> new int[] {peer.ringsFile()}),
                named("another socket's witness", (peer, data) -> new int[] {peer.witness(peer.side.fd(), data)}),
                named("a witness for another name", (peer, data) -> new int[] {peer.witness(peer.tcpFd, data + 2)}),
                named("a listener's witness", (peer, data) -> new int[] {peer.witness(peer.tcpFd, data | 1)}),
                named("two witnesses", (peer, data) ->
                        new int[] {peer.witness(peer.tcpFd, data), peer.witness(peer.tcpFd, data)}));
    }

    @ParameterizedTest
    @MethodSource("forgeries")
    void aForgedProof(Forgery forgery) throws Exception {
        try (MockPeer peer = MockPeer.unproven(true)) {
            peer.side.send(MockPossession.message(true, true), forgery.make(peer, MockPossession.name(peer.side)));
            assertTurnedAway(peer);
        }
    }

    @Test
    void aVisitorWithNoName() throws Exception {
        try (MockPeer peer = MockPeer.unproven(true)) {
            peer.side.send(MockPossession.message(true, true), peer.witness(peer.tcpFd, 0));
            assertTurnedAway(peer);
        }
    }

    /** Asked for a connection that has gone, the kernel names whoever listens on its port. */
    @Test
    void aListenerOnThePortOfAPeerThatHasGone() throws Exception {
        try (MockPeer peer = MockPeer.unproven(true);
                ServerSocketChannel standIn = ServerSocketChannel.open()) {
            SocketAddress port = peer.tcp.getLocalSocketAddress();
            peer.tcp.setSoLinger(true, 0);
            peer.tcp.close();
            int witness = peer.witness(PrivateFields.descriptorOf(standIn.bind(port)), MockPossession.name(peer.side));
            peer.side.send(MockPossession.message(true, true), witness);
            assertThat(peer.real.awaitRefusal()).isEqualTo(Reason.PEER_CLOSED);
        }
    }

    private static void assertTurnedAway(MockPeer peer) throws Exception {
        for (byte[] message; (message = peer.nextOfMeeting()) != null; ) {
            assertThat(MockPossession.isDone(message)).isFalse();
        }
        peer.real.advance(SEARCH_NANOS);
        assertThat(peer.real.awaitRefusal()).isEqualTo(Reason.PEER_UNPROVEN);
        peer.assertPlainTcp();
    }

    @ParameterizedTest(name = "of {0} bytes")
    @ValueSource(ints = {1, MockPossession.MESSAGE_SIZE, 3000})
    void anotherVersionIsToldOursAndStaysOnTcp(int length) throws Exception {
        try (MockPeer peer = MockPeer.unproven(true)) {
            byte[] ours = MockPossession.message(true, false);
            byte[] later = Arrays.copyOf(ours, length);
            later[0]++;
            peer.side.send(later);
            assertThat(peer.nextOfMeeting()).startsWith(Arrays.copyOf(ours, 4));
            assertThat(peer.real.awaitRefusal()).isEqualTo(Reason.VERSION_MISMATCH);
            peer.assertPlainTcp();
        }
    }

    @ParameterizedTest(name = "of {0} bytes")
    @ValueSource(ints = {1, MockPossession.MESSAGE_SIZE - 1, 3000})
    void aMessageOfTheWrongLength(int length) throws Exception {
        try (MockPeer peer = MockPeer.unproven(true)) {
            peer.side.send(Arrays.copyOf(MockPossession.message(true, false), length));
            assertThat(peer.real.awaitRefusal()).isEqualTo(Reason.PROTOCOL_ERROR);
            peer.assertPlainTcp();
        }
    }

    @Test
    void aWitnessIsRevokedEvenIfItsSocketLivesOnUnderAnotherDescriptor() throws Exception {
        try (MockPeer peer = MockPeer.unproven(true)) {
            int closedEarly = Descriptors.duplicate(peer.tcpFd);
            EpollWitness witness = new EpollWitness(closedEarly, 7, peer.side.fd(), () -> () -> {});
            int passed = peer.own(Descriptors.duplicate(witness.fd()));
            long inode = TcpSockets.inodeOf((InetSocketAddress) peer.tcp.getLocalSocketAddress(), (InetSocketAddress)
                    peer.tcp.getRemoteSocketAddress());
            Linux.close(closedEarly);
            assertThat(EpollWitness.shows(passed, inode, 7)).isTrue();

            witness.revoke(false);
            Descriptors.awaitDisposal();
            assertThat(EpollWitness.shows(passed, inode, 7)).isFalse();
        }
    }

    /** Otherwise whoever was given it could keep it, and show it later under the same name. */
    @Test
    void aWitnessIsRevokedWhenItsMeetingEnds() throws Exception {
        try (MockPeer peer = MockPeer.unproven(true)) {
            long data = MockPossession.name(peer.side);
            peer.side.send(MockPossession.message(true, false), peer.witness(peer.tcpFd, data));
            peer.nextOfMeeting();
            long inode = TcpSockets.inodeOf((InetSocketAddress) peer.tcp.getRemoteSocketAddress(), (InetSocketAddress)
                    peer.tcp.getLocalSocketAddress());
            assertThat(EpollWitness.shows(peer.realWitness, inode, data | 1)).isTrue();

            peer.side.close();
            peer.real.runUntil(() -> !EpollWitness.shows(peer.realWitness, inode, data | 1));
        }
    }
}
