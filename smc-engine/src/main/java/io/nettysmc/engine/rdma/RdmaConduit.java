package io.nettysmc.engine.rdma;

import io.nettysmc.engine.linux.Memory;
import io.nettysmc.engine.ring.Conduit;
import io.nettysmc.engine.ring.Snapshot;
import io.nettysmc.engine.status.Counter;
import io.nettysmc.engine.status.Counters;
import io.nettysmc.engine.status.Refusal;
import io.nettysmc.engine.status.Route;
import io.nettysmc.engine.verbs.MemoryRegion;
import io.nettysmc.engine.verbs.SendSlot;
import io.nettysmc.engine.wire.Cdc;
import io.nettysmc.engine.wire.RingElement;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * One connection on a link. New bytes leave as at most two RDMA writes and a CDC, in one post; the queue pair's order
 * puts the bytes in place first. It outlives its connection until the peer has said that it writes no more.
 */
final class RdmaConduit implements Conduit {
    private static final int STATE_FLAGS = Snapshot.DONE_WRITING | Snapshot.FINAL;

    final int token;

    // The send queue's.
    boolean waiting;
    boolean hasTurn;

    private final LinkGroup group;
    private final Link link;
    private final Counters counters;
    private final RingBuffers buffers;
    private final RingElement peer;
    private final int peerSize;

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

    private long posted;
    private int postedFlags;
    private int uncompleted;
    private int sequence;
    private int peerSequence;

    /** Takes over {@code buffers}. */
    RdmaConduit(LinkGroup group, Counters counters, RingBuffers buffers, int token, RingElement peer) {
        this.group = group;
        this.link = group.link();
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
        return buffers.sndbuf.memory();
    }

    @Override
    public Memory rmb() {
        return buffers.rmb.memory();
    }

    @Override
    public int peerRmbSize() {
        return peerSize;
    }

    @Override
    public void open(Listener newListener) {
        listener = newListener;
        group.add(this);
    }

    @Override
    public boolean canSend() {
        if (!peerReady || !link.isUp()) {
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
        if (!pending || !canSend()) {
            return;
        }
        pending = false;
        hasTurn = false;
        // A CDC that only moves the consumer cursor need not be signalled.
        boolean matters = produced != posted || ((flags ^ postedFlags) & STATE_FLAGS) != 0 || sequence == 0;
        SendQueue sends = link.sends;
        stageWrites(sends.nextSlot());
        sequence = (sequence & 0xFFFF) + 1;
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
        counters.increment(Counter.RDMA_CDCS);
        try {
            sends.postCdc(matters ? this : null, produced);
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
        MemoryRegion source = buffers.sndbuf;
        int size = buffers.sizes.sndbuf();
        int from = (int) posted & (size - 1);
        int to = (int) posted & (peerSize - 1);
        int first = Math.min(length, Math.min(size - from, peerSize - to));
        slot.write(source, from, first, peer.address() + to, peer.rkey());
        if (first == length) {
            return;
        }
        int rest = (from + first) & (size - 1);
        if (to + first == peerSize) {
            slot.write(source, rest, length - first, peer.address(), peer.rkey());
        } else {
            slot.gather(source, rest, length - first);
        }
    }

    /** The send queue has room for this conduit. */
    void onTurn() {
        hasTurn = true;
        postIfAllowed();
        if (listener != null) {
            listener.onProgress();
        }
    }

    void onCompleted(long count) {
        uncompleted--;
        if (listener != null) {
            listener.onDelivered(count);
            listener.onProgress();
        }
        recycleIfDone();
    }

    boolean isAwaitingCompletion() {
        return listener == null || listener.isAwaitingProgress();
    }

    void onCdc(Cdc cdc) {
        if ((short) (cdc.sequence() - peerSequence) < 0) {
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

    void onLinkDown(Refusal why) {
        if (listener != null) {
            listener.onFailure(why);
        }
        recycleIfDone();
    }

    @Override
    public boolean isSettled() {
        return !peerReady || (!pending && uncompleted == 0);
    }

    @Override
    public void poll() {
        link.pollNow();
    }

    @Override
    public void pollIfPeerGone() {}

    @Override
    public void abandon(Refusal why) {
        link.fail(why);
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
