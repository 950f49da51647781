package io.nettysmc.engine.rdma;

import static java.util.Objects.requireNonNull;

import io.nettysmc.engine.rendezvous.StreamPeer;
import io.nettysmc.engine.settings.Mode;
import io.nettysmc.engine.status.Reason;
import io.nettysmc.engine.status.Refusal;
import io.nettysmc.engine.stream.Connection;
import io.nettysmc.engine.stream.ControlProtocol;
import io.nettysmc.engine.upgrade.Fabric;
import io.nettysmc.engine.upgrade.Negotiation;
import io.nettysmc.engine.upgrade.Negotiator;
import io.nettysmc.engine.verbs.Port;
import io.nettysmc.engine.wire.Clc;
import io.nettysmc.engine.wire.DeclineReason;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The handshake between hosts: a CLC exchange on the TCP stream for each attempt. The ends take strict turns, and each
 * message gets exactly one answer however late, so no message can be taken for part of another attempt. The answer to a
 * Confirm is the server's first CDC, or a Decline.
 */
final class RdmaNegotiator implements Negotiator<StreamPeer> {

    /** The message that is due next. */
    private enum Turn {
        /** No exchange is under way, and the client may propose whenever it likes. */
        PROPOSAL,
        /** The peer waits for this end's answer. */
        OURS,
        ACCEPT,
        CONFIRM,
        FIRST_CDC
    }

    private final Negotiation negotiation;
    private final Connection connection;
    private final boolean client;

    private RdmaFabric fabric;

    private @Nullable Port port;
    private Turn turn = Turn.PROPOSAL;
    private @Nullable Handshake handshake;
    /** The client's conduit, while it waits for the server's first CDC. */
    private @Nullable RdmaConduit unstarted;
    /** Whether the client should propose as soon as it is its turn. */
    private boolean proposalDue;
    /** Counts cancellations, so that a search for the port can tell that it is no longer wanted. */
    private int epoch;

    private interface PortUser {
        void use(Port port) throws IOException;
    }

    RdmaNegotiator(RdmaFabric fabric, Negotiation negotiation) {
        this.fabric = fabric;
        this.negotiation = negotiation;
        this.connection = negotiation.connection();
        this.client = negotiation.endpoints().client();
    }

    @Override
    public void moveTo(Fabric<?> other) {
        fabric = (RdmaFabric) other;
        unstarted = null;
    }

    @Override
    public ControlProtocol controlProtocol() {
        return new ClcRecords(this::onClc, this::onLinkLost);
    }

    @Override
    public void prepare(Step next, Consumer<IOException> onFailure) {
        withPort(onFailure, found -> {
            checkStillOpen();
            next.run();
        });
    }

    @Override
    public void onPeerProven(StreamPeer peer) throws IOException {
        proposalDue = client;
        proposeIfDue();
    }

    private void withPort(Consumer<IOException> onFailure, PortUser user) {
        int started = epoch;
        Consumer<IOException> ifWanted = cause -> {
            if (epoch == started) {
                onFailure.accept(cause);
            }
        };
        fabric.host.ports.find(
                fabric.loop,
                negotiation.scope(),
                fabric.settings,
                negotiation.endpoints(),
                found -> {
                    try {
                        if (epoch == started) {
                            port = found;
                            user.use(found);
                        }
                    } catch (IOException e) {
                        ifWanted.accept(e);
                    }
                },
                ifWanted);
    }

    @Override
    public void onWoken() throws IOException {
        if (unstarted != null) {
            awaitFirstCdc(unstarted);
        } else if (!negotiation.isStopped()) {
            proposeIfDue();
        }
    }

    private void proposeIfDue() throws IOException {
        if (!proposalDue || turn != Turn.PROPOSAL) {
            return;
        }
        proposalDue = false;
        checkStillOpen();
        if (!connection.ringPath().canAttach()) {
            throw Refusal.ringsPending();
        }
        negotiation.onPeerFound();
        Port own = requireNonNull(port);
        long peerId = fabric.peerIdFor(negotiation.endpoints().remote().getAddress());
        send(new Clc.Proposal(peerId, own.gid(), own.mac(), Handshake.extensions(negotiation)));
        turn = Turn.ACCEPT;
    }

    /** CLC needs both directions of the TCP stream. */
    void checkStillOpen() throws Refusal {
        if (connection.tcpPath().output().isFinished()
                || connection.tcpPath().input().isEnding()) {
            throw new Refusal(Reason.PEER_CLOSED, "The connection was half closed before it was on RDMA.");
        }
    }

    private void awaitFirstCdc(RdmaConduit conduit) {
        if (!conduit.isPeerReady() && connection.tcpPath().input().isEnding()) {
            conduit.poll(); // A server that has started sends its FIN only after its first CDC has arrived.
        }
        if (conduit.isPeerReady() && handshake != null) {
            succeed();
        } else if (conduit.isPeerReady()) {
            endWait(); // Too late: the rings are being left.
        } else if (connection.tcpPath().input().isEnding()) {
            conduit.onPeerAbsent();
            unstarted = null; // The turn stays, since a Decline may be waiting before the FIN.
        }
    }

    private void endWait() {
        unstarted = null;
        turn = Turn.PROPOSAL;
    }

    private void onClc(ByteBuffer bytes) {
        if (!connection.isOpen()) {
            return;
        }
        if (unstarted != null && unstarted.isPeerReady()) {
            awaitFirstCdc(unstarted);
        }
        Clc message;
        try {
            message = Clc.decode(bytes);
        } catch (IOException e) {
            onViolation(Refusal.of(e), true);
            return;
        }
        try {
            if (message instanceof Clc.Decline decline && turn != Turn.PROPOSAL && turn != Turn.OURS) {
                onDecline(decline);
            } else if (message instanceof Clc.Proposal proposal && turn == Turn.PROPOSAL && !client) {
                begin(found -> handshake = new ServerHandshake(fabric, this, negotiation, found, proposal));
            } else if (message instanceof Clc.Accept accept && turn == Turn.ACCEPT) {
                begin(found -> handshake = new ClientHandshake(fabric, this, negotiation, found, accept));
            } else if (message instanceof Clc.Confirm confirm && turn == Turn.CONFIRM) {
                turn = Turn.OURS;
                if (!(handshake instanceof ServerHandshake server)) {
                    throw Refusals.GIVEN_UP;
                }
                server.onConfirm(confirm);
            } else {
                onViolation(Refusal.violation("a CLC message came out of turn"), !(message instanceof Clc.Decline));
            }
        } catch (IOException e) {
            decline(e);
        }
    }

    /** Fails a connection that has moved. Before the move only the attempt ends, since the TCP stream is sound. */
    private void onViolation(Refusal why, boolean wantsAnswer) {
        if (negotiation.isUpgraded()) {
            connection.fail(why);
            return;
        }
        // The bad message took the place of the one that was due, so the peer still waits for an answer.
        if (wantsAnswer && turn != Turn.FIRST_CDC && !(client && turn == Turn.PROPOSAL)) {
            turn = Turn.OURS;
        }
        decline(why);
    }

    private void begin(PortUser starter) throws IOException {
        turn = Turn.OURS;
        // Earlier rings come first: while they last a refusal is not recorded, so it must be one that is tried again.
        if (negotiation.isStopped() || !connection.ringPath().canAttach()) {
            throw Refusal.ringsPending();
        }
        if (connection.settings().mode == Mode.OFF) {
            throw new Refusal(Reason.DISABLED, "The UPGRADE option is OFF.");
        }
        negotiation.onPeerFound();
        withPort(this::decline, starter);
    }

    private void onDecline(Clc.Decline decline) {
        if (decline.reason() == DeclineReason.OUT_OF_SYNC && handshake instanceof ServerHandshake server) {
            server.onOutOfSync();
        }
        if (unstarted != null) {
            unstarted.onPeerAbsent();
        }
        endWait();
        negotiation.fail(Refusals.of(decline));
    }

    /** Sends our Accept or Confirm. */
    void answer(Clc message) {
        send(message);
        turn = client ? Turn.FIRST_CDC : Turn.CONFIRM;
    }

    void onAttached(RdmaConduit conduit) {
        unstarted = conduit;
    }

    void succeed() {
        endWait();
        negotiation.succeed();
    }

    /** Ends the attempt, telling the peer if it is waiting for us. */
    void decline(IOException cause) {
        Refusal why = Refusal.of(cause);
        sendDecline(why);
        // A Proposal that crosses the end of earlier rings is refused without harm to them.
        if (!negotiation.isUpgraded()) {
            negotiation.fail(why);
        }
    }

    private void sendDecline(Refusal why) {
        if (turn == Turn.OURS) {
            turn = Turn.PROPOSAL;
            DeclineReason code =
                    why == Refusals.OUT_OF_SYNC ? DeclineReason.OUT_OF_SYNC : Refusals.toCode(why.reason());
            send(new Clc.Decline(code));
        }
    }

    private void send(Clc message) {
        connection.tcpPath().output().sendControl(message.encode());
        connection.wake();
    }

    /** A server that started, and whose first CDC went down with the link, will send no Decline. */
    private void onLinkLost() {
        connection.ringPath().abandonRings(Refusals.PEER_LOST_LINK);
        if (turn == Turn.FIRST_CDC) {
            endWait();
        }
    }

    @Override
    public void cancel() {
        epoch++;
        sendDecline(Refusals.GIVEN_UP);

        Handshake ended = handshake;
        handshake = null;
        if (ended != null) {
            ended.cancel();
        }
    }
}
