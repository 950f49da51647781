package io.nettysmc.engine.rdma;

import static java.util.Objects.requireNonNull;

import io.nettysmc.engine.connection.Connection;
import io.nettysmc.engine.loop.Timer;
import io.nettysmc.engine.status.Reason;
import io.nettysmc.engine.status.Refusal;
import io.nettysmc.engine.status.Route;
import io.nettysmc.engine.upgrade.Negotiator;
import io.nettysmc.engine.upgrade.Upgrade;
import io.nettysmc.engine.verbs.Port;
import io.nettysmc.engine.wire.Clc;
import io.nettysmc.engine.wire.DeclineReason;
import io.nettysmc.engine.wire.MalformedMessageException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The handshake between hosts: a {@link TokenExchange} once, and then a CLC exchange on the TCP stream for each
 * attempt. The ends take strict turns, and each message gets exactly one answer however late, so no message can be
 * taken for part of another attempt. The answer to a Confirm is the server's first CDC, or a Decline.
 */
final class RdmaNegotiator implements Negotiator, SideChannel.Listener {
    private static final long LISTEN_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

    /** Whose move it is. */
    private enum Turn {
        /** The client's, whenever it likes. */
        PROPOSAL,
        /** Ours: the peer waits for an answer. */
        OURS,
        ACCEPT,
        CONFIRM,
        FIRST_CDC
    }

    private final Upgrade upgrade;
    private final Connection connection;
    private final boolean client;
    private final Timer listenTimer = new Timer(this::closeSideChannel);
    private final Timer holdTimer = new Timer(this::onHoldOver);

    private RdmaFabric fabric;
    private @Nullable TokenExchange exchange;
    private @Nullable SideChannel sideChannel;
    private @Nullable Port port;
    private Turn turn = Turn.PROPOSAL;
    private @Nullable Handshake handshake;
    /** The client's, while it waits for the first CDC. */
    private @Nullable RdmaConduit unstarted;
    /** Whether the client should propose as soon as the tokens have passed. */
    private boolean eager;
    /** Counts cancellations, so that a search for the port can tell that it is no longer wanted. */
    private int epoch;

    private interface PortUser {
        void use(Port port) throws IOException;
    }

    RdmaNegotiator(RdmaFabric fabric, Upgrade upgrade) {
        this.fabric = fabric;
        this.upgrade = upgrade;
        this.connection = upgrade.connection();
        this.client = upgrade.endpoints().client();
    }

    void moveTo(RdmaFabric other) {
        fabric = other;
        unstarted = null;
        if (exchange != null) {
            connection.tcpInput().reconsider(); // Sets the hold's timer again, if there was one.
        }
    }

    @Override
    public void attempt() {
        withPort(this::decline, found -> {
            checkStillOpen();
            eager = client;
            if (exchange().isDone()) {
                proposeIfDue();
            } else {
                listenTimer.cancel();
                openSideChannel().call(upgrade.isRequired());
            }
        });
    }

    @Override
    public void look() {
        withPort(ignored -> {}, found -> {
            if (sideChannel == null && !exchange().isDone()) {
                openSideChannel();
                fabric.loop.schedule(listenTimer, LISTEN_NANOS);
            }
        });
    }

    private void withPort(Consumer<IOException> onFailure, PortUser user) {
        int started = epoch;
        Consumer<IOException> ifWanted = cause -> {
            if (epoch == started) {
                onFailure.accept(cause);
            }
        };
        PortFinder.find(
                fabric.loop,
                fabric.settings,
                upgrade.endpoints(),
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

    private TokenExchange exchange() {
        if (exchange == null) {
            exchange = new TokenExchange(
                    connection, client, token -> new TokenBoundary(token, System::nanoTime, this::scheduleHold));
        }
        return exchange;
    }

    private void scheduleHold(long nanos) {
        if (!upgrade.isStopped()) {
            fabric.loop.schedule(holdTimer, nanos);
        }
    }

    private void onHoldOver() {
        connection.tcpInput().reconsider();
        connection.wake();
    }

    private SideChannel openSideChannel() throws IOException {
        if (sideChannel == null) {
            sideChannel = new SideChannel(fabric.loop, upgrade.endpoints(), exchange(), fabric.datagram(), this);
        }
        return sideChannel;
    }

    private void closeSideChannel() {
        listenTimer.cancel();
        if (sideChannel != null) {
            sideChannel.close();
            sideChannel = null;
        }
    }

    @Override
    public void onPeerHeard() throws IOException {
        listenTimer.cancel();
        eager = client;
        upgrade.onPeerFound();
    }

    @Override
    public void onFailure(IOException cause) {
        decline(cause);
    }

    @Override
    public void onWoken() throws IOException {
        if (unstarted != null) {
            awaitFirstCdc(unstarted);
        } else if (exchange != null && exchange.isDone() && !upgrade.isStopped()) {
            closeSideChannel();
            proposeIfDue();
        }
    }

    private void proposeIfDue() throws IOException {
        if (!eager || turn != Turn.PROPOSAL) {
            return;
        }
        eager = false;
        checkStillOpen();
        if (!connection.canAttach()) {
            throw Refusal.ringsPending();
        }
        upgrade.onPeerFound();
        Port own = requireNonNull(port);
        long peerId = fabric.peerIdFor(upgrade.endpoints().remote().getAddress());
        send(Clc.Proposal.of(peerId, own.gid(), own.mac(), Handshake.EID, Handshake.extensions(upgrade)));
        turn = Turn.ACCEPT;
    }

    /** CLC needs both directions of the TCP stream. */
    void checkStillOpen() throws Refusal {
        if (connection.tcpOutput().isFinished() || connection.tcpInput().isEnding()) {
            throw new Refusal(Reason.PEER_CLOSED, "The connection was half closed before it was on RDMA.");
        }
    }

    private void awaitFirstCdc(RdmaConduit conduit) {
        if (!conduit.isPeerReady() && connection.tcpInput().isEnding()) {
            conduit.poll(); // A server that has started sends its FIN only after its first CDC has arrived.
        }
        if (conduit.isPeerReady() && handshake != null) {
            succeed();
        } else if (conduit.isPeerReady()) {
            endWait(); // Too late: the rings are being left.
        } else if (connection.tcpInput().isEnding()) {
            conduit.onPeerAbsent();
            unstarted = null; // The turn stays, since a Decline may be waiting before the FIN.
        }
    }

    private void endWait() {
        unstarted = null;
        turn = Turn.PROPOSAL;
    }

    @Override
    public void onClc(ByteBuffer bytes) {
        try {
            if (unstarted != null && unstarted.isPeerReady()) {
                awaitFirstCdc(unstarted);
            }
            Clc message = Clc.decode(bytes);
            if (message instanceof Clc.Decline decline && turn != Turn.PROPOSAL && turn != Turn.OURS) {
                onDecline(decline);
            } else if (message instanceof Clc.Proposal proposal && turn == Turn.PROPOSAL && !client) {
                begin(found -> handshake = new ServerHandshake(fabric, this, upgrade, found, proposal));
            } else if (message instanceof Clc.Accept accept && turn == Turn.ACCEPT) {
                begin(found -> handshake = new ClientHandshake(fabric, this, upgrade, found, accept));
            } else if (message instanceof Clc.Confirm confirm && turn == Turn.CONFIRM) {
                turn = Turn.OURS;
                if (!(handshake instanceof ServerHandshake server)) {
                    throw Refusals.GIVEN_UP;
                }
                server.onConfirm(confirm);
            } else {
                onViolation("a CLC message came out of turn", !(message instanceof Clc.Decline));
            }
        } catch (MalformedMessageException e) {
            onViolation("a CLC message is malformed", true);
        } catch (IOException e) {
            decline(e);
        }
    }

    /** Before the move the stream itself is sound, and carries on. */
    private void onViolation(String what, boolean wantsAnswer) {
        Refusal why = Refusal.violation(what);
        if (upgrade.isUpgraded()) {
            connection.fail(why);
            return;
        }
        // It stands in the place of the message that was due, so a Decline is still the answer.
        if (wantsAnswer && turn != Turn.FIRST_CDC && !(client && turn == Turn.PROPOSAL)) {
            turn = Turn.OURS;
        }
        decline(why);
    }

    private void begin(PortUser starter) throws IOException {
        turn = Turn.OURS;
        closeSideChannel();
        if (!connection.settings().upgrade) {
            throw new Refusal(Reason.DISABLED, "The UPGRADE option is OFF.");
        }
        if (upgrade.isStopped() || !connection.canAttach()) {
            throw Refusal.ringsPending();
        }
        upgrade.onPeerFound();
        withPort(this::decline, starter);
    }

    private void onDecline(Clc.Decline decline) {
        if (decline.outOfSync() && handshake instanceof ServerHandshake server) {
            server.onOutOfSync();
        }
        if (unstarted != null) {
            unstarted.onPeerAbsent();
        }
        endWait();
        upgrade.fail(Refusals.of(decline));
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
        upgrade.succeed(Route.RDMA);
    }

    /** Ends the attempt, telling the peer if it is waiting for us. */
    void decline(IOException cause) {
        Refusal why = Refusal.of(cause);
        sendDecline(why);
        // A Proposal that crosses the end of earlier rings is refused without harm to them.
        if (!upgrade.isUpgraded()) {
            upgrade.fail(why);
        }
    }

    private void sendDecline(Refusal why) {
        if (turn == Turn.OURS) {
            turn = Turn.PROPOSAL;
            DeclineReason code =
                    why == Refusals.OUT_OF_SYNC ? DeclineReason.OUT_OF_SYNC : Refusals.toCode(why.reason());
            send(Clc.Decline.of(0, code));
        }
    }

    private void send(Clc message) {
        ByteBuffer bytes = ByteBuffer.allocate(message.length());
        message.encode(bytes);
        connection.tcpOutput().sendClc(bytes.array());
        connection.wake();
    }

    /** A server that started, and whose first CDC went down with the link, will send no Decline. */
    @Override
    public void onLinkLost() {
        if (turn == Turn.FIRST_CDC) {
            endWait();
        }
    }

    @Override
    public void cancel() {
        epoch++;
        sendDecline(Refusals.GIVEN_UP);
        closeSideChannel();
        if (upgrade.isStopped()) {
            holdTimer.cancel();
        }
        Handshake ended = handshake;
        handshake = null;
        if (ended != null) {
            ended.cancel();
        }
    }
}
