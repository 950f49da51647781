package io.nettysmc.engine.rdma;

import static java.util.Objects.requireNonNull;

import io.nettysmc.engine.loop.FaultScope;
import io.nettysmc.engine.loop.IntTable;
import io.nettysmc.engine.loop.Job;
import io.nettysmc.engine.loop.Loop;
import io.nettysmc.engine.loop.LoopTimer;
import io.nettysmc.engine.status.Counter;
import io.nettysmc.engine.status.Refusal;
import io.nettysmc.engine.verbs.Port;
import io.nettysmc.engine.wire.Cdc;
import io.nettysmc.engine.wire.LinkEnd;
import io.nettysmc.engine.wire.Llc;
import java.io.IOException;
import java.net.InetAddress;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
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
final class LinkGroup {
    static final int MAX_CONNECTIONS = 255;

    private static final long DELETE_REPLY_TIMEOUT_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    /** Groups with equal keys can serve the same connections. Each direction of connecting has its own groups. */
    record Key(InetAddress host, long peerId, InetAddress peerGid, String port, boolean client) {}

    /** In the order of a group's life. In OPENING and CONNECTING, it waits for one of the {@link SetupThreads}. */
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
    /** Owns the work that manages the group. After a fault there, its connections go on over TCP. */
    final FaultScope scope = new FaultScope(this::onFault);

    /** Owns the work that may hold CDCs which the peer counts as delivered. After a fault there, they are reset. */
    final FaultScope dataScope = new FaultScope(cause -> abort(Refusals.FATAL_FAULT));

    final BufferPool pool;
    final Links links;

    private final RdmaFabric fabric;
    private final Loop loop;
    private final LinkOpener opener;
    /** Includes those of closed connections that still wait for the peer's final CDC. */
    private final List<RdmaConduit> conduits = new CopyOnWriteArrayList<>();
    /** The same, for a look-up that allocates nothing. */
    private final IntTable<RdmaConduit> byToken = new IntTable<>();
    /** The handshakes that use the group. Each is woken when its state changes. */
    private final Set<Job> handshakes = new LinkedHashSet<>();

    private final LoopTimer timer = new LoopTimer(scope, this::onTimer);

    private State state = State.OPENING;
    // The ends of the first link. They name the group in CLC messages, even after that link has gone.
    private @Nullable LinkEnd ownEnd;
    private @Nullable LinkEnd peerEnd;

    private Refusal endCause = Refusals.GROUP_DELETED;
    private boolean joinable = true;
    private int liveConduits;
    private int lastToken = ThreadLocalRandom.current().nextInt();

    /** Starts to make the first link's resources. {@code ringBytes} only serves to explain a failure. */
    LinkGroup(RdmaFabric fabric, Key key, Port port, long ringBytes) throws Refusal {
        this.fabric = fabric;
        this.loop = fabric.loop;
        this.key = key;
        this.pool = new BufferPool(this, fabric);
        this.links = new Links(fabric, this);
        this.opener = new LinkOpener(fabric, key.host, scope, this::end);
        opener.open(port, ringBytes, this::onOpened);
    }

    private void onOpened(LinkResources first) {
        ownEnd = first.end();
        links.prepare(first);
        enter(State.OPENED);
    }

    /** Connects the first link, and goes on to confirm it. */
    void connect(LinkEnd peer) {
        peerEnd = peer;
        enter(State.CONNECTING);
        opener.connect(peer, false, connected -> {
            try {
                Link first = links.add(links.currentKeys(), Link.FIRST, peer);
                enter(State.CONFIRMING);
                if (!key.client) {
                    first.askToConfirm();
                }
            } catch (IOException e) {
                end(Refusal.of(e));
            }
        });
    }

    void onConfirmed() {
        enter(State.ACTIVE);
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

    LinkEnd ownEnd() {
        return requireNonNull(ownEnd);
    }

    /** Whether this is the group that the peer names. The number of a queue pair that has gone may be used again. */
    boolean isLinkedTo(LinkEnd peer) {
        return peerEnd != null
                && peerEnd.qpNumber() == peer.qpNumber()
                && peerEnd.psn() == peer.psn()
                && peerEnd.gid().equals(peer.gid());
    }

    /** Whether the server may put another connection here. */
    boolean hasRoom() {
        return joinable
                && !links.isEnding()
                && state.compareTo(State.ACTIVE) <= 0
                && conduits.size() + handshakes.size() < MAX_CONNECTIONS;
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

    /** Returns a token that no conduit of this group has, and never 0. */
    int newToken() {
        do {
            lastToken++;
        } while (lastToken == Cdc.CREDIT_ONLY_TOKEN || byToken.get(lastToken) != null);
        return lastToken;
    }

    void add(RdmaConduit conduit) {
        conduits.add(conduit);
        byToken.put(conduit.token, conduit);
        liveConduits++;
        updateIdleTimer();
    }

    /** The conduit's connection has let go of it. */
    void onReleased() {
        liveConduits--;
        updateIdleTimer();
    }

    void remove(RdmaConduit conduit) {
        byToken.remove(conduit.token);
        conduits.remove(conduit);
    }

    boolean isWantedByAny() {
        return conduits.stream().anyMatch(RdmaConduit::isWanted);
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
            links.send(Llc.DeleteLink.all(true, Llc.DeleteLink.PROGRAM_OR_IDLE));
            enter(State.DELETING);
            loop.schedule(timer, DELETE_REPLY_TIMEOUT_NANOS);
        }
    }

    /** Polls, and returns whether a {@link #delete} has yet to arrive. */
    boolean isStillDeleting() {
        if (state == State.DELETING) {
            links.current().pollNow();
        }
        return state == State.DELETING
                && links.current().isUp()
                && !links.current().sends.isFlushed();
    }

    void onCdc(Cdc cdc, int payload) {
        RdmaConduit conduit = byToken.get(cdc.token());
        if (conduit != null) {
            conduit.onCdc(cdc, payload);
        }
    }

    /** Continues every connection on {@code link}, after a failover. */
    void moveTo(Link link) {
        conduits.forEach(conduit -> conduit.moveTo(link));
        handshakes.forEach(loop::submit);
    }

    /** Wakes those who may be waiting for a key. On the first link nobody does, since CLC carries its keys. */
    void onKeysChanged() {
        if (links.current().number != Link.FIRST) {
            conduits.forEach(RdmaConduit::findKeys);
            handshakes.forEach(loop::submit);
        }
    }

    /** Begins to end the group, without a word to the peer. */
    void end(Refusal why) {
        try {
            links.end(why);
        } catch (RuntimeException | Error e) {
            loop.fail(dataScope, e);
        }
    }

    private void onFault(Throwable cause) {
        end(Refusals.FAULT);
        if (!isEnded() && !links.isAnyStopping()) {
            abort(Refusals.FATAL_FAULT);
        }
    }

    /** Ends the group at once, from whatever state, without taking what has arrived. */
    void abort(Refusal why) {
        links.abort();
        release(why);
    }

    /** No link is left. */
    void onEnded(Refusal why, boolean hadLink) {
        if (isEnded()) {
            return;
        }
        if (why.reason().isNoteworthy() && hadLink && state != State.DELETING) {
            loop.counters().increment(Counter.LINK_FAILURES);
        }
        release(why);
    }

    /** Frees what the group holds, and tells its handshakes and conduits. It is safe to call again. */
    private void release(Refusal why) {
        endCause = why;
        enter(State.ENDED);
        timer.cancel();
        opener.cancel();
        fabric.remove(this);
        pool.trim();
        conduits.forEach(conduit -> conduit.onGroupEnded(why));
    }
}
