package io.nettysmc.engine.shm;

import static java.util.Objects.requireNonNull;

import io.nettysmc.engine.linux.Disposal;
import io.nettysmc.engine.linux.Linux;
import io.nettysmc.engine.linux.Memory;
import io.nettysmc.engine.linux.Rollback;
import io.nettysmc.engine.linux.SharedFile;
import io.nettysmc.engine.linux.UnixSocket;
import io.nettysmc.engine.loop.FdSelector;
import io.nettysmc.engine.rendezvous.LocalPeer;
import io.nettysmc.engine.rendezvous.PeerProcess;
import io.nettysmc.engine.settings.Limits;
import io.nettysmc.engine.settings.SocketSettings;
import io.nettysmc.engine.status.Reason;
import io.nettysmc.engine.status.Refusal;
import io.nettysmc.engine.status.Traffic;
import io.nettysmc.engine.stream.Connection;
import io.nettysmc.engine.stream.TcpSocket;
import io.nettysmc.engine.upgrade.Fabric;
import io.nettysmc.engine.upgrade.Lease;
import io.nettysmc.engine.upgrade.Negotiation;
import io.nettysmc.engine.upgrade.Negotiator;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The handshake on one host, over the socket to the {@link LocalPeer}. Nothing is written to the TCP stream.
 *
 * <p>The server attaches the rings as it sends its Accept, since the client may use them from then on. Whatever goes
 * wrong afterwards is undone by leaving them, as at any other time. Leaving needs a link at each end's loop, so no
 * Accept is sent before both have one.
 *
 * <p>The client answers an Invitation by connecting its doorbell, and sending a password from a secret in the link's
 * file. No socket is ever passed, so neither end can block the other's.
 */
final class ShmNegotiator implements Negotiator<LocalPeer> {
    private static final int NO_SLOT = -1;
    /** A direction that has carried this much counts as bulk. Requests and answers start an upgrade long before. */
    private static final int BULK_BYTES = 32 * 1024;

    private final Negotiation negotiation;
    private final Connection connection;

    private ShmFabric fabric;

    private @Nullable Session session;

    /** The peer's account, if the last rings that it needed were refused. */
    private @Nullable Object refusedAccount;

    private int refusedBytes;

    /** One attempt, from the proof on. */
    private static final class Session {
        final UnixSocket socket;
        final PeerProcess peer;
        ShmMessage.Type expected = ShmMessage.Type.PROPOSAL;
        FdSelector.@Nullable Watch watch;
        /** Reserved, until a conduit takes it over. */
        int slot = NO_SLOT;

        /** The link of this attempt's Invitation, if it has had one. */
        @Nullable
        ShmLink invitedTo;

        /** Retained until the attempt ends. */
        @Nullable
        Outlet outlet;

        @Nullable
        ShmConduit conduit;

        Session(UnixSocket socket, PeerProcess peer) {
            this.socket = socket;
            this.peer = peer;
        }
    }

    ShmNegotiator(ShmFabric fabric, Negotiation negotiation) {
        this.fabric = fabric;
        this.negotiation = negotiation;
        this.connection = negotiation.connection();
    }

    @Override
    public void moveTo(Fabric<?> other) {
        fabric = (ShmFabric) other;
    }

    private Limits limits() {
        return fabric.budget.limits();
    }

    /** The first meeting tells the peer why there is no room. Later ones are held only if there is some. */
    @Override
    public void prepare(Step next, Consumer<IOException> onFailure) throws IOException {
        try {
            if (refusedAccount != null) {
                int bytes = Math.min(refusedBytes, 2 * fabric.budget.ringSizes().defaultRingSize());
                takeRoom(refusedAccount, bytes).release();
                negotiation.onRoomReturned();
            }
        } catch (Refusal e) {
            onFailure.accept(e);
            return;
        }
        next.run();
    }

    private Lease takeRoom(Object account, int bytes) throws Refusal {
        refusedAccount = account;
        refusedBytes = bytes;
        try (Rollback rollback = new Rollback()) {
            Lease lease = fabric.budget.addMapping(
                    account, rollback.hold(fabric.budget.takeMemory(account, bytes), Lease::release));
            rollback.commit();
            refusedAccount = null;
            return lease;
        }
    }

    @Override
    public void onPeerProven(LocalPeer peer) {
        Session met = new Session(peer.socket(), peer.process());
        session = met;
        try {
            negotiation.onPeerFound();
            met.watch = fabric.loop.watch(
                    met.socket.fd(), FdSelector.READABLE, negotiation.scope(), events -> onReadable(met));
            met.slot = fabric.poller.takeSlot();
            if (negotiation.endpoints().client()) {
                propose(met);
            }
        } catch (IOException e) {
            onFailure(e);
        }
    }

    private void propose(Session current) throws IOException {
        SocketSettings settings = connection.settings();
        current.expected = ShmMessage.Type.ACCEPT;
        current.socket.send(new ShmMessage(
                        ShmMessage.Type.PROPOSAL,
                        negotiation.isRequired(),
                        Reason.PEER_DECLINED,
                        current.slot,
                        fabric.loopId,
                        fabric.outlets.groupId,
                        wish(settings.receiveBufferSize),
                        wish(settings.sendBufferSize),
                        fabric.budget.ringSizes().defaultRingSize(),
                        fabric.budget.ringSizes().bulkRingSize())
                .encode());
    }

    private int wish(int option) {
        return option == 0 ? 0 : limits().fit(option);
    }

    private void onReadable(Session current) {
        List<Integer> fds = new ArrayList<>();
        try {
            byte[] bytes = new byte[ShmMessage.SIZE + 1];
            int length = current.socket.receive(bytes, fds);
            if (length == UnixSocket.END) {
                throw Refusal.brokenOff();
            }
            if (length > 0) {
                onMessage(current, ShmMessage.decode(bytes, length), fds);
            }
        } catch (IOException e) {
            onFailure(e);
        } finally {
            fds.forEach(Disposal::close);
        }
    }

    private void onMessage(Session current, ShmMessage message, List<Integer> fds) throws IOException {
        if (message.type() == ShmMessage.Type.DECLINE) {
            negotiation.fail(Refusal.declined(message.reason()));
        } else if (message.type() == ShmMessage.Type.INVITATION
                && current.expected == ShmMessage.Type.ACCEPT
                && current.invitedTo == null) {
            join(current, message, fds);
        } else if (message.type() != current.expected) {
            throw Refusal.violation("a side-channel message came out of turn");
        } else if (message.type() == ShmMessage.Type.PROPOSAL) {
            answer(current, message);
        } else if (message.type() == ShmMessage.Type.ACCEPT) {
            confirm(current, message, fds);
        } else {
            start(current);
        }
    }

    private void answer(Session current, ShmMessage proposal) throws IOException {
        if (!proposal.required()) {
            negotiation.checkDescriptors();
        }
        ShmLink link = fabric.hear(current.peer, proposal.id(), proposal.secondId());
        if (link != null && holdOutlet(current, ShmLink.Key.toLoop(current.peer, proposal.id()))) {
            accept(current, link, proposal);
        } else if (current.invitedTo == null) {
            ShmLink offered = fabric.serverLink(current.peer, proposal.id());
            hold(current, offered);
            current.socket.send(ShmMessage.invitation(offered.id).encode(), offered.invitation());
        } else {
            throw ShmLink.gone();
        }
    }

    private void join(Session current, ShmMessage invitation, List<Integer> fds) throws IOException {
        hold(current, fabric.join(current.peer, invitation.id(), onlyFile(fds, Mailbox.FILE_SIZE)));
        propose(current);
    }

    private static void hold(Session current, ShmLink link) {
        current.invitedTo = link;
        link.beginHandshake();
    }

    private boolean holdOutlet(Session current, ShmLink.Key key) {
        current.outlet = fabric.outlets.retain(key);
        return current.outlet != null;
    }

    private static int onlyFile(List<Integer> fds, int size) throws IOException {
        if (fds.size() != 1 || !SharedFile.isSafe(fds.get(0), size)) {
            throw Refusal.violation("a shared file is missing, not alone, unsealed, or of the wrong size or kind");
        }
        return fds.get(0);
    }

    private void accept(Session current, ShmLink link, ShmMessage proposal) throws IOException {
        SocketSettings settings = connection.settings();
        Traffic traffic = connection.traffic();
        int clientRmb = decide(proposal.clientRmb(), settings.sendBufferSize, usual(proposal, traffic.bytesWritten()));
        int serverRmb = decide(proposal.serverRmb(), settings.receiveBufferSize, usual(proposal, traffic.bytesRead()));
        SegmentLayout layout = new SegmentLayout(clientRmb, serverRmb);
        int fd = SharedFile.create(layout.size());
        try {
            attach(current, link, proposal, layout, fd);
            current.expected = ShmMessage.Type.CONFIRM;
            current.socket.send(
                    new ShmMessage(
                                    ShmMessage.Type.ACCEPT,
                                    negotiation.isRequired(),
                                    Reason.PEER_DECLINED,
                                    requireNonNull(current.conduit).slot,
                                    requireNonNull(current.outlet).linkId,
                                    link.id,
                                    clientRmb,
                                    serverRmb,
                                    0,
                                    0)
                            .encode(),
                    fd);
        } finally {
            Linux.close(fd);
        }
    }

    /**
     * What both ends would give a direction that has carried {@code bytes} so far. Bulk is faster in a ring that is
     * larger than a core's own cache: the reader then finds its lines in the shared one, not in the writer's.
     */
    private int usual(ShmMessage proposal, long bytes) {
        return bytes < BULK_BYTES || !negotiation.largeRingsPay()
                ? Math.min(fabric.budget.ringSizes().defaultRingSize(), limits().fit(proposal.defaultRing()))
                : Math.min(fabric.budget.ringSizes().bulkRingSize(), limits().fit(proposal.bulkRing()));
    }

    /** One ring is both the writer's send buffer and the reader's receive buffer, so the larger option decides. */
    private int decide(int peerWish, int ownOption, int fallback) {
        int wish = Math.max(peerWish > 0 ? fabric.budget.ringSizes().grantPeerWish(peerWish) : 0, ownOption);
        return wish > 0 ? limits().fit(wish) : fallback;
    }

    private void confirm(Session current, ShmMessage accept, List<Integer> fds) throws IOException {
        if (limits().fit(accept.clientRmb()) != accept.clientRmb()
                || limits().fit(accept.serverRmb()) != accept.serverRmb()) {
            throw new Refusal(
                    Reason.MEMORY_BUDGET,
                    "The peer chose a ring size that is not a power of two from " + Limits.MIN_RING_SIZE + " to "
                            + limits().maxRingSize()
                            + " bytes. Raise maxRingSize, or lower its socket buffer options.");
        }
        SegmentLayout layout = new SegmentLayout(accept.clientRmb(), accept.serverRmb());
        int fd = onlyFile(fds, layout.size());
        if (!holdOutlet(current, ShmLink.Key.atClient(current.peer, accept.secondId()))) {
            throw ShmLink.gone();
        }
        attach(current, fabric.clientLink(current.peer, accept.id()), accept, layout, fd);
        current.socket.send(ShmMessage.confirm().encode());
        start(current);
    }

    private void attach(Session current, ShmLink link, ShmMessage peer, SegmentLayout layout, int fd)
            throws IOException {
        if (!connection.ringPath().canAttach()) {
            throw Refusal.ringsPending();
        }
        try (Rollback rollback = new Rollback()) {
            Lease lease = rollback.hold(takeRoom(current.peer.account(), layout.ringBytes()), Lease::release);
            Memory segment = rollback.hold(SharedFile.map(fd, layout.size()), Memory::unmap);
            ShmConduit conduit = new ShmConduit(
                    fabric.poller,
                    link,
                    requireNonNull(current.outlet),
                    current.slot,
                    peer.slot(),
                    lease,
                    layout,
                    segment,
                    connection.tcpPath().socket().get(TcpSocket.Option.RECEIVE_BUFFER));
            rollback.commit();
            current.slot = NO_SLOT;
            current.conduit = conduit;
            connection.tcpPath().input().expect(conduit.boundary());
            connection.ringPath().attach(conduit);
        }
        if (peer.required()) {
            negotiation.require();
        }
    }

    private void start(Session current) {
        requireNonNull(current.conduit).start(connection.tcpPath().output());
        negotiation.succeed();
    }

    private void onFailure(IOException cause) {
        Refusal why = Refusal.of(cause);
        try {
            if (session != null) {
                session.socket.send(ShmMessage.decline(why.reason()).encode());
            }
        } catch (IOException ignored) {
            // Closing the socket tells the peer as much.
        }
        negotiation.fail(why);
    }

    @Override
    public void cancel() {
        Session ended = session;
        session = null;
        if (ended != null) {
            if (ended.watch != null) {
                ended.watch.cancel();
            }
            ended.socket.close();
            if (ended.outlet != null) {
                ended.outlet.release();
            }
            if (ended.invitedTo != null) {
                ended.invitedTo.endHandshake();
            }
            if (ended.slot != NO_SLOT) {
                fabric.poller.freeSlot(ended.slot);
            }
        }
    }
}
