package io.nettysmc.engine.rdma;

import static java.util.Objects.requireNonNull;

import io.netty.util.collection.IntObjectHashMap;
import io.netty.util.collection.IntObjectMap;
import io.nettysmc.engine.loop.Job;
import io.nettysmc.engine.loop.Loop;
import io.nettysmc.engine.loop.Timer;
import io.nettysmc.engine.status.Counter;
import io.nettysmc.engine.status.Refusal;
import io.nettysmc.engine.upgrade.Lease;
import io.nettysmc.engine.verbs.Port;
import io.nettysmc.engine.verbs.QueuePair;
import io.nettysmc.engine.wire.Cdc;
import io.nettysmc.engine.wire.LinkEnd;
import io.nettysmc.engine.wire.Llc;
import java.io.IOException;
import java.net.InetAddress;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * What the connections between this loop and one of a peer's share.
 *
 * <pre>
 *  OPENING --> OPENED --> CONNECTING --> CONFIRMING --> ACTIVE --> DELETING --> ENDED     (or to ENDED from any)
 * </pre>
 */
final class LinkGroup implements Link.Owner {
    static final int MAX_CONNECTIONS = 255;

    private static final int LINK_NUMBER = 1;
    private static final int MAX_PEER_KEYS = 4 * MAX_CONNECTIONS;
    private static final long DELETE_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
    /** Six retries, because Soft-RoCE takes seven as for ever. A dead link is noticed in about four seconds. */
    private static final int RETRIES = 6;

    private static final int RNR_FOR_EVER = 7;
    private static final int ACK_TIMEOUT = 17;

    /** Tells groups that a connection could join. Roles are fixed, so each direction of connecting has its own. */
    record Key(InetAddress host, long peerId, InetAddress peerGid, String port, boolean client) {}

    /** See the class comment. Setting up takes a turn of the setup thread in OPENING and in CONNECTING. */
    enum State {
        OPENING,
        OPENED,
        CONNECTING,
        CONFIRMING,
        ACTIVE,
        DELETING,
        ENDED
    }

    final Key key;
    final BufferPool pool;

    private final RdmaFabric fabric;
    private final Loop loop;
    private final Lease lease;
    /** Includes those of closed connections that still wait for the peer's last word. */
    private final IntObjectMap<RdmaConduit> conduits = new IntObjectHashMap<>();
    /** The handshakes that use the group. Each is woken when its state changes. */
    private final Set<Job> handshakes = new LinkedHashSet<>();

    private final Set<Integer> peerKeys = new HashSet<>();
    private final Timer timer = new Timer(this::onTimer);

    private State state = State.OPENING;
    private @Nullable LinkResources resources;
    private @Nullable Link link;
    private @Nullable LinkEnd peerEnd;
    private Refusal endCause = Refusals.GROUP_DELETED;
    private boolean setupBusy = true;
    private boolean joinable = true;
    private int liveConduits;
    private int lastToken = ThreadLocalRandom.current().nextInt();

    /** Starts to make the link's resources. {@code ringBytes} only serves to explain a failure. */
    LinkGroup(RdmaFabric fabric, Key key, Port port, long ringBytes) throws Refusal {
        this.fabric = fabric;
        this.loop = fabric.loop;
        this.key = key;
        this.lease = fabric.budget.takeLink(key.host);
        this.pool = new BufferPool(this, loop, fabric.budget);
        SetupThread.run(loop, () -> open(port, ringBytes), this::onOpened, this::onSetupFailed, LinkResources::close);
    }

    private static LinkResources open(Port port, long ringBytes) throws IOException {
        try {
            return new LinkResources(port);
        } catch (IOException e) {
            throw Refusals.explain(e, ringBytes);
        }
    }

    private void onOpened(LinkResources opened) {
        resources = opened;
        if (finishSetup()) {
            enter(State.OPENED);
        }
    }

    /** Connects the queue pair, and goes on to confirm the link. */
    void connect(LinkEnd peer) {
        LinkResources own = resources();
        peerEnd = peer;
        setupBusy = true;
        enter(State.CONNECTING);
        QueuePair.Peer target = new QueuePair.Peer(peer.gid(), peer.qpNumber(), peer.psn(), peer.mtuCode());
        QueuePair.Tuning tuning =
                new QueuePair.Tuning(RETRIES, RNR_FOR_EVER, ACK_TIMEOUT, fabric.settings.trafficClass());
        SetupThread.run(
                loop,
                () -> {
                    own.pair.connect(target, own.psn, tuning);
                    return own;
                },
                this::onConnected,
                cause -> onSetupFailed(Refusals.linkFailed(String.valueOf(cause.getMessage()))),
                connected -> {});
    }

    private void onConnected(LinkResources own) {
        if (!finishSetup()) {
            return;
        }
        try {
            link = new Link(loop, own, this);
        } catch (IOException e) {
            end(Refusal.of(e));
            return;
        }
        enter(State.CONFIRMING);
        if (!key.client) {
            link.open();
            link.send(Llc.ConfirmLink.request(own.end(), LINK_NUMBER, own.pair.number()));
        }
    }

    private void onSetupFailed(IOException cause) {
        if (finishSetup()) {
            end(Refusal.of(cause));
        }
    }

    /** Returns false if the group has ended meanwhile. */
    private boolean finishSetup() {
        setupBusy = false;
        disposeIfUnused();
        return !isEnded();
    }

    private void enter(State next) {
        state = next;
        handshakes.forEach(loop::submit);
    }

    State state() {
        return state;
    }

    boolean isEnded() {
        return state == State.ENDED;
    }

    Refusal endCause() {
        return endCause;
    }

    LinkResources resources() {
        return requireNonNull(resources);
    }

    Link link() {
        return requireNonNull(link);
    }

    /** Whether this is the group whose link the peer describes. */
    boolean isLinkedTo(LinkEnd peer) {
        return peerEnd != null
                && peerEnd.qpNumber() == peer.qpNumber()
                && peerEnd.gid().equals(peer.gid());
    }

    /** Whether the server may put another connection here. */
    boolean hasRoom() {
        return joinable && state.compareTo(State.ACTIVE) <= 0 && conduits.size() + handshakes.size() < MAX_CONNECTIONS;
    }

    /** The client no longer knows this group. */
    void closeToNewcomers() {
        joinable = false;
    }

    void join(Job handshake) {
        handshakes.add(handshake);
        updateIdleTimer();
    }

    void leave(Job handshake) {
        handshakes.remove(handshake);
        loop.withdraw(handshake);
        updateIdleTimer();
    }

    /** A name for a new connection, never 0. */
    int newToken() {
        do {
            lastToken++;
        } while (lastToken == Cdc.CREDIT_ONLY_TOKEN || conduits.containsKey(lastToken));
        return lastToken;
    }

    void add(RdmaConduit conduit) {
        conduits.put(conduit.token, conduit);
        liveConduits++;
        updateIdleTimer();
    }

    /** The conduit's connection has let go of it. */
    void onReleased() {
        liveConduits--;
        updateIdleTimer();
    }

    void remove(RdmaConduit conduit) {
        conduits.remove(conduit.token);
    }

    private void updateIdleTimer() {
        if (state.compareTo(State.ACTIVE) > 0) {
            return;
        }
        if (liveConduits > 0 || !handshakes.isEmpty()) {
            timer.cancel();
        } else if (state != State.ACTIVE) {
            end(Refusals.GROUP_DELETED);
        } else if (!timer.isScheduled()) {
            // The server decides which group a connection joins, so it should be the one to delete it.
            loop.schedule(timer, fabric.budget.limits().linkIdleNanos() * (key.client ? 2 : 1));
        }
    }

    private void onTimer() {
        if (state == State.ACTIVE) {
            delete();
        } else {
            end(Refusals.GROUP_DELETED);
        }
    }

    /** Tells the peer that the group ends, and gives the message a moment to arrive. */
    void delete() {
        if (state == State.ACTIVE) {
            tell(Llc.DeleteLink.all(true, Llc.DeleteLink.PROGRAM_OR_IDLE));
            enter(State.DELETING);
            loop.schedule(timer, DELETE_NANOS);
        }
    }

    /** Polls, and returns whether a {@link #delete} has yet to arrive. */
    boolean isStillDeleting() {
        if (state == State.DELETING) {
            link().pollNow();
        }
        return state == State.DELETING && !link().sends.isFlushed();
    }

    /** Sends an LLC request, if the link can carry one. None needs its reply. */
    void tell(Llc message) {
        if (state == State.ACTIVE) {
            link().send(message);
        }
    }

    @Override
    public void onCdc(Cdc cdc) {
        RdmaConduit conduit = conduits.get(cdc.token());
        if (conduit != null) {
            conduit.onCdc(cdc);
        }
    }

    @Override
    public void onLlc(Llc message) throws IOException {
        if (message instanceof Llc.ConfirmLink confirm) {
            onConfirmLink(confirm);
        } else if (message instanceof Llc.DeleteLink) {
            throw Refusals.GROUP_DELETED;
        } else if (!message.isReply()) {
            link().send(reply(message));
        }
    }

    private void onConfirmLink(Llc.ConfirmLink confirm) throws Refusal {
        boolean expected = state == State.CONFIRMING && confirm.isReply() != key.client;
        if (!expected
                || !confirm.noEyecatcher()
                || confirm.qpNumber() != requireNonNull(peerEnd).qpNumber()) {
            throw Refusal.violation("a CONFIRM LINK came out of turn, or describes another link");
        }
        if (key.client) {
            link().open();
            link().send(confirm.reply(resources().end(), resources().pair.number()));
        }
        enter(State.ACTIVE);
    }

    private Llc reply(Llc request) {
        if (request instanceof Llc.ConfirmRkey confirm) {
            return confirm.reply(peerKeys.size() < MAX_PEER_KEYS && peerKeys.add(confirm.rkey()));
        }
        if (request instanceof Llc.DeleteRkey delete) {
            int unknown = 0;
            for (int rkey : delete.rkeys()) {
                unknown += peerKeys.remove(rkey) ? 0 : 1;
            }
            return delete.reply(unknown);
        }
        return request instanceof Llc.AddLink add ? add.reject() : ((Llc.TestLink) request).reply();
    }

    /** Ends the group without a word to the peer. */
    void end(Refusal why) {
        if (link != null) {
            link.fail(why);
        } else {
            onLinkDown(why);
        }
    }

    @Override
    public void onLinkDown(Refusal why) {
        if (isEnded()) {
            return;
        }
        if (why.reason().isNoteworthy() && link != null && state != State.DELETING) {
            loop.counters().increment(Counter.LINK_FAILURES);
        }
        endCause = why;
        enter(State.ENDED);
        timer.cancel();
        fabric.remove(this);
        pool.trim();
        List.copyOf(conduits.values()).forEach(conduit -> conduit.onLinkDown(why));
        disposeIfUnused();
    }

    /** Frees the link's resources once the group has ended, and its connections have read what was left. */
    void disposeIfUnused() {
        if (isEnded() && !setupBusy && pool.isEmpty()) {
            dispose();
        }
    }

    /** Frees them regardless. At the end of the loop, what is still being set up frees itself first. */
    void dispose() {
        if (fabric.forget(this)) {
            lease.release();
            if (resources != null) {
                SetupThread.close(resources);
            }
        }
    }
}
