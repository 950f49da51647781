package io.nettysmc.engine.shm;

import static io.nettysmc.engine.shm.RealEnd.RING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.nettysmc.engine.linux.Linux;
import io.nettysmc.engine.linux.Rollback;
import io.nettysmc.engine.linux.SharedFile;
import io.nettysmc.engine.linux.UnixSocket;
import io.nettysmc.engine.loop.Loops;
import io.nettysmc.engine.rendezvous.PeerProcess;
import io.nettysmc.engine.status.Reason;
import io.nettysmc.engine.status.Refusal;
import io.nettysmc.engine.upgrade.Budget;
import java.io.IOException;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** How two loops come to share a link, and what keeps them from it. */
class FirstContactTest {
    private static final PeerProcess ANOTHER_PROCESS = PeerProcess.inThisNamespace(
            new UnixSocket.Credentials(MockPeer.THIS_PROCESS.pid() + 1, MockPeer.THIS_PROCESS.uid()));

    @BeforeAll
    static void load() throws IOException {
        Linux.probe();
    }

    @Test
    void aClientThatProposesAgainWithoutJoiningGetsNoRings() throws Exception {
        try (MockPeer peer = new MockPeer(true)) {
            peer.awaitInvitation();
            peer.side.send(MockPeer.proposal(RING));
            assertThat(peer.receive(ShmMessage.Type.DECLINE).reason()).isEqualTo(Reason.RINGS_RELEASED);
            peer.assertPlainTcp();
        }
    }

    @Test
    void aDoorbellThatTheClientHasClosedIsPassedOver() throws Exception {
        try (MockPeer peer = new MockPeer(true)) {
            long id = peer.awaitInvitation();
            peer.enterLink(id).close();
            peer.join(id);
            peer.finish().sendByRing("ping");
            peer.real.runUntil(() -> peer.real.received.length() == 4);
            assertThat(peer.real.received).hasToString("ping");
        }
    }

    @Test
    void anAcceptForALinkThatWasNeverJoined() throws Exception {
        try (MockPeer peer = new MockPeer(false)) {
            peer.side.send(MockPeer.accept(peer.linkId, RING), peer.ringsFile());
            assertThat(peer.real.awaitRefusal()).isEqualTo(Reason.RINGS_RELEASED);
            peer.assertPlainTcp();
        }
    }

    @Test
    void anInvitationToALinkThatNobodyListensFor() throws Exception {
        try (MockPeer peer = new MockPeer(false)) {
            sendInvitation(peer);
            assertThat(peer.real.awaitRefusal()).isEqualTo(Reason.RINGS_RELEASED);
            peer.assertPlainTcp();
        }
    }

    @Test
    void anInvitationToALinkWhoseNameIsCrowded() throws Exception {
        try (MockPeer peer = new MockPeer(false)) {
            peer.listenForLink();
            for (int i = 0; i < UnixSocket.MAX_WAITING; i++) {
                peer.connectToLink(peer.linkId);
            }
            sendInvitation(peer);
            assertThat(peer.real.awaitRefusal()).isEqualTo(Reason.PEER_UNPROVEN);
            peer.assertPlainTcp();
        }
    }

    @Test
    void aSecondInvitation() throws Exception {
        try (MockPeer peer = new MockPeer(false)) {
            peer.invite();
            sendInvitation(peer);
            assertThat(peer.real.awaitRefusal()).isEqualTo(Reason.PROTOCOL_ERROR);
            peer.assertPlainTcp();
        }
    }

    private static void sendInvitation(MockPeer peer) throws IOException {
        peer.side.send(ShmMessage.invitation(peer.linkId).encode(), peer.own(SharedFile.create(Mailbox.FILE_SIZE)));
    }

    /** It has the very credentials of the peer, as any process of its user has whose pid is hidden. */
    @ParameterizedTest(name = "with {0} bytes")
    @ValueSource(ints = {0, 7, 8})
    void aServerTurnsAwayWhoeverLacksThePassword(int length) throws Exception {
        try (MockPeer peer = new MockPeer(true)) {
            long id = peer.awaitInvitation();
            UnixSocket stranger = peer.connectToLink(id);
            stranger.send(new byte[length]);
            peer.join(id);
            assertThat(stranger.drain()).isEqualTo(UnixSocket.END);
            peer.finish().sendByRing("ping");
            peer.real.runUntil(() -> peer.real.received.length() == 4);
        }
    }

    @Test
    void aClientRefusesAnotherProcessThatHoldsTheName() throws Exception {
        long id = ThreadLocalRandom.current().nextLong();
        try (Rollback cleanUp = new Rollback()) {
            UnixSocket listener = cleanUp.hold(UnixSocket.openStream(), UnixSocket::close);
            assertThat(listener.listen(Doorbell.name(id))).isTrue();
            Doorbell doorbell = cleanUp.hold(
                    new Doorbell(Loops.strict(Loops.DEAF, () -> 0), Loops.NOBODY, ANOTHER_PROCESS, id, () -> {}),
                    Doorbell::close);

            assertThatThrownBy(() -> doorbell.connect(1))
                    .isInstanceOfSatisfying(
                            Refusal.class, e -> assertThat(e.reason()).isEqualTo(Reason.PEER_UNPROVEN));
        }
    }

    @Test
    void aLinkIsNotIdleWhileAHandshakeWaitsForIt() throws Exception {
        long idle = RealEnd.LIMITS.linkIdleNanos();
        AtomicLong now = new AtomicLong();
        ShmFabric fabric = new ShmFabric(Loops.strict(Loops.DEAF, now::get), new Budget(RealEnd.LIMITS));
        ShmLink link = fabric.serverLink(PeerProcess.inThisNamespace(MockPeer.THIS_PROCESS), 1);

        link.beginHandshake();
        fabric.loop.work().runTimers(now.addAndGet(idle));
        assertThat(fabric.isBusy()).isTrue();

        link.endHandshake();
        fabric.loop.work().runTimers(now.addAndGet(idle));
        assertThat(fabric.isBusy()).isFalse();
    }

    @Test
    void aLinkWhoseFirstContactFailsIsNotKeptUntilIdle() throws Exception {
        try (MockPeer peer = new MockPeer(true)) {
            peer.awaitInvitation();
            assertThat(peer.real.hasLinks()).isTrue();
            peer.side.send(ShmMessage.decline(Reason.OUT_OF_RESOURCES).encode());
            assertThat(peer.real.awaitRefusal()).isEqualTo(Reason.OUT_OF_RESOURCES);
            peer.real.runUntilAsleep();
            assertThat(peer.real.hasLinks()).isFalse();
        }
    }
}
