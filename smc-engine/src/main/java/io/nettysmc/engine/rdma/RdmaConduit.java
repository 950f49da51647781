package io.nettysmc.engine.rdma;

import static java.util.Objects.requireNonNull;

import io.nettysmc.engine.linux.Memory;
import io.nettysmc.engine.ring.Conduit;
import io.nettysmc.engine.ring.Snapshot;
import io.nettysmc.engine.status.Counter;
import io.nettysmc.engine.status.Counters;
import io.nettysmc.engine.status.Reason;
import io.nettysmc.engine.status.Refusal;
import io.nettysmc.engine.status.Route;
import io.nettysmc.engine.verbs.MemoryRegion;
import io.nettysmc.engine.verbs.SendSlot;
import io.nettysmc.engine.wire.Cdc;
import io.nettysmc.engine.wire.RingElement;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * One connection on its group's current link. New bytes leave as at most two RDMA writes and a CDC, in one post; the
 * queue pair's order puts the bytes in place first. It outlives its connection until the peer has said that it writes
 * no more.
 */
final class RdmaConduit implements Conduit {
    final int token;

    // The send queue's.
    boolean waiting;
    boolean hasTurn;

    private final LinkGroup group;
    private final Counters counters;
    private final RingBuffers buffers;
    private final RingElement peer;
    private final int peerSize;

    private Link link;
    /** The sndbuf as the link knows it. Null until the link has the keys of both ends. */
    private @Nullable MemoryRegion source;

    private int rkey;

    private @Nullable Listener listener;
    /** The client sends nothing until the server has, which is what lets the server give up an Accept safely. */
    private boolean peerReady;

    private boolean peerFinal;
    private boolean released;
    private boolean recycled;

    /** Whether the state below has yet to be posted. */
    private boolean pending;

    private long produced;
    private long producer;
    private long consumer;
    private long base;
    private int flags;

    /** Whether a failover check must go before the next CDC. */
    private boolean checkDue;
    /** Whether no CDC has been posted on this link yet. */
    private boolean newToLink = true;

    // Counts: arrived <= posted <= produced.
    private long arrived;
    private long posted;

    private int postedFlags;
    private int uncompleted;
    private int sequence;
    private int peerSequence;

    /** Takes over {@code buffers}. */
    RdmaConduit(LinkGroup group, Counters counters, RingBuffers buffers, int token, RingElement peer) {
        this.group = group;
        this.link = group.links.carrier();
        this.counters = counters;
        this.buffers = buffers;
        this.token = token;
        this.peer = peer;
        this.peerSize = peer.size();
        this.peerReady = !group.key.client();
    }

    /** Whether the server has begun to use the connection. */
    boolean isPeerReady() {
        return peerReady;
    }

    /** The server has made it known that it never will. */
    void onPeerAbsent() {
        peerFinal = true;
        pending = false;
        if (listener != null) {
            listener.onCdc(0, 0, Snapshot.LEFT, 0);
        }
        recycleIfDone();
    }

    @Override
    public Route route() {
        return Route.RDMA;
    }

    @Override
    public boolean isDirect() {
        return false;
    }

    @Override
    public Memory sndbuf() {
        return buffers.sndbuf;
    }

    @Override
    public Memory rmb() {
        return buffers.rmb;
    }

    @Override
    public int peerRmbSize() {
        return peerSize;
    }

    @Override
    public void open(Listener newListener) {
        listener = newListener;
        group.add(this);
        findKeys();
    }

    @Override
    public boolean canSend() {
        if (!peerReady || source == null || !link.isUp()) {
            return false;
        }
        link.heat();
        return link.sends.admit(this);
    }

    @Override
    public void send(Snapshot snapshot) {
        produced = snapshot.produced();
        producer = snapshot.producer();
        consumer = snapshot.consumer();
        base = snapshot.base();
        flags = snapshot.flags();
        pending = true;
        postIfAllowed();
    }

    private void postIfAllowed() {
        if (checkDue && canSend()) {
            checkDue = false;
            link.sends.nextCdc().token(peer.token()).sequence(sequence).flags(Cdc.FAILOVER_CHECK);
            post(null, SendQueue.UNAWAITED);
        }
        if (!pending || !canSend()) {
            return;
        }
        if (produced - posted > Math.min(buffers.sizes.sndbuf(), peerSize)) {
            link.fail(Refusal.violation("it has read bytes that it never received"));
            return;
        }
        pending = false;
        hasTurn = false;
        // A CDC that only moves the consumer cursor need not be signalled.
        boolean matters = produced != posted || ((flags ^ postedFlags) & Snapshot.STATE) != 0 || newToLink;
        newToLink = false;
        SendQueue sends = link.sends;
        stageWrites(sends.nextSlot());
        sequence++;
        sends.nextCdc()
                .token(peer.token())
                .sequence(sequence)
                .producer(producer)
                .consumer(consumer)
                .flags(flags)
                .streamBase(base);
        posted = produced;
        postedFlags = flags;
        uncompleted += matters ? 1 : 0;
        post(this, matters ? produced : SendQueue.UNAWAITED);
    }

    private void post(@Nullable RdmaConduit owner, long count) {
        counters.increment(Counter.RDMA_CDCS);
        try {
            link.sends.postCdc(owner, count);
        } catch (IOException e) {
            link.fail(e);
        }
    }

    /**
     * Both sizes are powers of two and both rings start at the same count, so the bytes cross at most one end of the
     * smaller ring, and an end of the larger only at the same place.
     */
    private void stageWrites(SendSlot slot) {
        int length = (int) (produced - posted);
        if (length == 0) {
            return;
        }
        MemoryRegion region = requireNonNull(source);
        int size = buffers.sizes.sndbuf();
        int from = (int) posted & (size - 1);
        int to = (int) posted & (peerSize - 1);
        int first = Math.min(length, Math.min(size - from, peerSize - to));
        slot.write(region, from, first, peer.address() + to, rkey);
        if (first == length) {
            return;
        }
        int rest = (from + first) & (size - 1);
        if (to + first == peerSize) {
            slot.write(region, rest, length - first, peer.address(), rkey);
        } else {
            slot.gather(region, rest, length - first);
        }
    }

    /** The send queue has room for this conduit. */
    void onTurn() {
        hasTurn = true;
        resume();
    }

    private void resume() {
        postIfAllowed();
        if (listener != null) {
            listener.onProgress();
        }
    }

    void onCompleted(long count) {
        uncompleted--;
        arrived = count;
        if (listener != null) {
            listener.onDelivered(count);
            listener.onProgress();
        }
        recycleIfDone();
    }

    /** One of the latest CDCs never reached the peer, so its number is free again. */
    void onLost() {
        sequence--;
    }

    /** Continues on another link, from the last CDC that the peer received. The sndbuf still holds all after that. */
    void moveTo(Link next) {
        counters.add(Counter.REPLAYED_BYTES, posted - arrived);
        link = next;
        source = null;
        posted = arrived;
        uncompleted = 0;
        hasTurn = false;
        newToLink = true;
        checkDue = peerReady;
        pending |= peerReady;
        findKeys();
    }

    /** Starts to send on the link, if it has come to know both rings. */
    void findKeys() {
        if (source != null) {
            return;
        }
        Registration own = link.keys.get(buffers);
        Integer peers =
                link.number == Link.FIRST ? Integer.valueOf(peer.rkey()) : link.keys.peerKey(peer.regionAddress());
        if (own != null && peers != null) {
            source = own.sndbuf;
            rkey = peers;
            resume();
        }
    }

    boolean isAwaitingCompletion() {
        return listener == null || listener.isAwaitingProgress();
    }

    void onCdc(Cdc cdc) {
        int ahead = (short) (cdc.sequence() - peerSequence);
        if ((cdc.flags() & Cdc.FAILOVER_CHECK) != 0) {
            if (ahead > 0 && listener != null) {
                listener.onFailure(Refusal.violation("its failover check counts a CDC that never arrived"));
            }
            return;
        }
        if (ahead < 0) {
            return;
        }
        peerSequence = cdc.sequence();
        peerFinal |= (cdc.flags() & Snapshot.FINAL) != 0;
        if (listener != null) {
            listener.onCdc(cdc.producer(), cdc.consumer(), cdc.flags(), cdc.streamBase());
        }
        if (!peerReady) {
            peerReady = true;
            postIfAllowed();
        }
        recycleIfDone();
    }

    void onGroupEnded(Refusal why) {
        if (listener != null) {
            // A violation resets the link's connections, but not one that has yet to move.
            boolean spared = !peerReady && why.reason() == Reason.PROTOCOL_ERROR;
            listener.onFailure(spared ? Refusals.linkFailed("the peer broke its protocol") : why);
        }
        recycleIfDone();
    }

    @Override
    public boolean isSettled() {
        return !peerReady || (!pending && uncompleted == 0);
    }

    @Override
    public void poll() {
        group.links.current().pollNow();
    }

    @Override
    public void pollIfPeerGone() {}

    @Override
    public void abandon(Refusal why) {
        group.end(why);
    }

    @Override
    public Runnable charge(int bytes) {
        return group.pool.charge(bytes)::release;
    }

    @Override
    public void release() {
        listener = null;
        released = true;
        if ((flags & Snapshot.FINAL) == 0) {
            flags |= Snapshot.ABORTED;
            pending = true;
            postIfAllowed();
        }
        recycleIfDone();
        group.onReleased();
    }

    /** A peer that never answers leaves the buffers out of use until the group ends. */
    private void recycleIfDone() {
        if (released && !recycled && (group.isEnded() || (peerFinal && isSettled()))) {
            recycled = true;
            pending = false;
            group.remove(this);
            group.pool.giveBack(buffers);
        }
    }
}
