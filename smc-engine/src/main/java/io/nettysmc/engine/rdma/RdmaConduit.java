package io.nettysmc.engine.rdma;

import static java.util.Objects.requireNonNull;

import io.nettysmc.engine.linux.Memory;
import io.nettysmc.engine.ring.Conduit;
import io.nettysmc.engine.ring.ConduitTraits;
import io.nettysmc.engine.ring.Cursor;
import io.nettysmc.engine.ring.Snapshot;
import io.nettysmc.engine.status.Counter;
import io.nettysmc.engine.status.Counters;
import io.nettysmc.engine.status.Refusal;
import io.nettysmc.engine.status.StreamPath;
import io.nettysmc.engine.verbs.Post;
import io.nettysmc.engine.verbs.Region;
import io.nettysmc.engine.wire.Cdc;
import io.nettysmc.engine.wire.RingElement;
import java.io.IOException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * One connection on its group's current link. A few new bytes leave as a CDC's payload. More leave as at most two RDMA
 * writes and a CDC, in one post; the queue pair's order puts the bytes in place first. It outlives its connection until
 * the peer has said that it writes no more.
 */
final class RdmaConduit implements Conduit {
    private static final ConduitTraits TRAITS = new ConduitTraits(
            StreamPath.RDMA,
            /* sndbufIsPeerRmb= */ false,
            TimeUnit.MILLISECONDS.toNanos(200),
            Counter.RDMA_BYTES_SENT,
            Counter.RDMA_BYTES_RECEIVED);

    /** What the peer does with the rings. */
    private enum PeerState {
        /** The client sends nothing until the server has, which is what lets the server give up an Accept safely. */
        NOT_STARTED,
        /** The peer has made it known that it will never start. */
        ABSENT,
        STARTED,
        /** It has sent a final flag, and writes no more. */
        FINISHED
    }

    /** What the current link must carry next. */
    private enum LinkState {
        FAILOVER_CHECK_DUE,
        FIRST_CDC_DUE,
        ESTABLISHED
    }

    /** Who has the buffers. */
    private enum Holder {
        CONNECTION,
        /** The connection has let go, but the peer or a post may still use them. */
        CONDUIT,
        POOL
    }

    final int token;

    /** Its place in the line of the link's send queue, which alone sets GRANTED. */
    SendQueue.Turn turn = SendQueue.Turn.NONE;

    private final LinkGroup group;
    private final Counters counters;
    private final RingBuffers buffers;
    private final RingElement peer;

    private Link link;
    /** The sndbuf as the link knows it. Null until the link has the keys of both ends. */
    private @Nullable Region source;

    private int rkey;

    private @Nullable Listener listener;
    private PeerState peerState;

    private LinkState linkState = LinkState.FIRST_CDC_DUE;
    private Holder holder = Holder.CONNECTION;

    /** Whether the state below has yet to be posted. */
    private boolean pending;

    private long produced;
    private long producer;
    private long consumer;
    private long base;
    private int flags;

    // Counts: arrived <= posted <= produced.
    private long arrived;
    private long posted;

    private int postedFlags;
    private int uncompleted;
    private int sequence;
    private int peerSequence;
    /** The furthest producer cursor that the peer has sent, at which a payload goes. */
    private long peerProducer;

    /** Takes over {@code buffers}. */
    RdmaConduit(LinkGroup group, Counters counters, RingBuffers buffers, int token, RingElement peer) {
        this.group = group;
        this.link = group.links.carrier();
        this.counters = counters;
        this.buffers = buffers;
        this.token = token;
        this.peer = peer;
        this.peerState = group.key.client() ? PeerState.NOT_STARTED : PeerState.STARTED;
    }

    /** Whether the server has begun to use the connection. */
    boolean isPeerReady() {
        return peerState == PeerState.STARTED || peerState == PeerState.FINISHED;
    }

    private boolean isPeerDone() {
        return peerState == PeerState.ABSENT || peerState == PeerState.FINISHED;
    }

    /** The server has declined or closed, so it will not write to these rings. */
    void onPeerAbsent() {
        peerState = isPeerReady() ? PeerState.FINISHED : PeerState.ABSENT;
        pending = false;
        if (listener != null) {
            listener.onCdc(0, 0, Snapshot.LEFT, 0);
        }
        recycleIfDone();
    }

    @Override
    public ConduitTraits traits() {
        return TRAITS;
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
        return peer.size();
    }

    @Override
    public void open(Listener newListener) {
        group.add(this);
        listener = newListener;
        findKeys();
    }

    @Override
    public boolean canSend() {
        return isConnected() && link.sends.admits(this);
    }

    @Override
    public void requestSend() {
        if (isConnected()) {
            link.startPolling();
            if (!link.sends.admits(this)) {
                link.sends.enqueue(this);
            }
        }
    }

    private boolean isConnected() {
        return isPeerReady() && source != null && link.isUp();
    }

    /** Returns whether a post may go now, and otherwise joins the line. */
    private boolean acquireSlot() {
        requestSend();
        return canSend();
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
        if (linkState == LinkState.FAILOVER_CHECK_DUE && acquireSlot()) {
            linkState = LinkState.FIRST_CDC_DUE;
            link.sends.nextCdc(peer.token(), sequence).flags(Cdc.FAILOVER_CHECK);
            post(null, SendQueue.UNAWAITED, 0);
        }
        if (!pending || !acquireSlot()) {
            return;
        }
        if (produced - posted > Math.min(buffers.sizes.sndbuf(), peer.size())) {
            link.fail(Refusal.violation("it has read bytes that it never received"));
            return;
        }
        pending = false;
        // A CDC that only moves the consumer cursor need not be signalled.
        boolean matters = produced != posted
                || ((flags ^ postedFlags) & Snapshot.STATE) != 0
                || linkState != LinkState.ESTABLISHED;
        if (linkState != LinkState.ESTABLISHED || turn != SendQueue.Turn.NONE) {
            // Storing a reference costs a fence, in the collector's barrier, so the usual post stores none.
            linkState = LinkState.ESTABLISHED;
            turn = SendQueue.Turn.NONE;
        }
        Cdc cdc = link.sends
                .nextCdc(peer.token(), ++sequence)
                .producer(producer)
                .consumer(consumer)
                .flags(flags)
                .streamBase(base);
        int payload = stageBytes(cdc);
        posted = produced;
        postedFlags = flags;
        uncompleted += matters ? 1 : 0;
        post(this, matters ? produced : SendQueue.UNAWAITED, payload);
    }

    private void post(@Nullable RdmaConduit sender, long count, int payload) {
        counters.increment(Counter.RDMA_CDCS);
        try {
            link.sends.postCdc(sender, count, payload);
        } catch (IOException e) {
            link.fail(e);
        } catch (RuntimeException | Error e) {
            link.onFault(e);
        }
    }

    /** Adds the new bytes to the next post, and returns how many of them are the payload of its CDC. */
    private int stageBytes(Cdc cdc) {
        int length = (int) (produced - posted);
        int from = (int) posted & (buffers.sizes.sndbuf() - 1);
        if (length > Cdc.MAX_PAYLOAD) {
            stageWrites(link.sends.nextSlot(), from, length);
            return 0;
        }
        if (length > 0) {
            cdc.putPayload(buffers.sndbuf.buffer(), from, length);
        }
        return length;
    }

    /**
     * Both sizes are powers of two and both rings start at the same count, so the bytes cross at most one end of the
     * smaller ring, and an end of the larger only at the same place.
     */
    private void stageWrites(Post slot, int from, int length) {
        Region region = requireNonNull(source);
        int size = buffers.sizes.sndbuf();
        int to = (int) posted & (peer.size() - 1);
        int first = Math.min(length, Math.min(size - from, peer.size() - to));
        slot.write(region, from, first, peer.address() + to, rkey);
        if (first < length) {
            long target = peer.address() + ((to + first) & (peer.size() - 1));
            slot.write(region, (from + first) & (size - 1), length - first, target, rkey);
        }
    }

    /** Posts what waited for a slot or a key. */
    void resume() {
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
        turn = SendQueue.Turn.NONE;
        linkState = isPeerReady() ? LinkState.FAILOVER_CHECK_DUE : LinkState.FIRST_CDC_DUE;
        pending |= isPeerReady();
        findKeys();
    }

    /** Starts to send on the link, if it has come to know both rings. */
    void findKeys() {
        if (source != null) {
            return;
        }
        Registration own = link.keys.get(buffers);
        Integer peers = link.number == Link.FIRST ? Integer.valueOf(peer.rkey()) : link.keys.peerKey(peer.address());
        if (own != null && peers != null) {
            source = own.sndbuf;
            rkey = peers;
            resume();
        }
    }

    boolean isAwaitingCompletion() {
        return listener == null || listener.isAwaitingProgress();
    }

    void onCdc(Cdc cdc, int payload) {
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
        boolean first = !isPeerReady();
        if (isPeerDone() || (cdc.flags() & Snapshot.FINAL) != 0) {
            peerState = PeerState.FINISHED;
        } else if (first) {
            peerState = PeerState.STARTED;
        }
        if (listener != null) {
            deliver(cdc, payload, listener);
        }
        if (first) {
            postIfAllowed();
        }
        recycleIfDone();
    }

    /** Puts any payload where a write would have put it, and then reports the cursors. */
    private void deliver(Cdc cdc, int payload, Listener rings) {
        int size = buffers.sizes.rmb();
        long cursor = cdc.producer();
        long advance = Cursor.distance(peerProducer, cursor, size);
        if (payload > 0) {
            if (payload > Cdc.MAX_PAYLOAD || payload != advance || Cursor.distance(consumer, cursor, size) > size) {
                rings.onFailure(Refusal.violation("a payload is too long, or not what its cursor says"));
                return;
            }
            cdc.getPayload(buffers.rmb.buffer(), (int) peerProducer & (size - 1), payload);
        }
        if (advance > 0) {
            peerProducer = cursor;
        }
        rings.onCdc(cursor, cdc.consumer(), cdc.flags(), cdc.streamBase());
    }

    void onGroupEnded(Refusal why) {
        if (listener != null) {
            // A violation resets the link's connections, but not one that has yet to move.
            boolean spared = !isPeerReady() && why.isFatal();
            listener.onFailure(
                    spared
                            ? (why == Refusals.FATAL_FAULT
                                    ? Refusals.FAULT
                                    : Refusals.linkFailed("the peer broke its protocol"))
                            : why);
        }
        recycleIfDone();
    }

    @Override
    public boolean isSettled() {
        return !isPeerReady() || (!pending && uncompleted == 0);
    }

    @Override
    public void poll() {
        group.links.current().pollNow();
    }

    @Override
    public void pollIfPeerGone() {}

    @Override
    public boolean sharesFateWithOthers() {
        return group.isWantedByAny();
    }

    /** Whether its connection still uses the rings, and has not begun to leave them. */
    boolean isWanted() {
        return holder == Holder.CONNECTION && (flags & Snapshot.FINAL) == 0;
    }

    @Override
    public void abandon(Refusal why) {
        group.end(why);
    }

    @Override
    public Runnable charge(int bytes) {
        return group.pool.charge(bytes);
    }

    @Override
    public void release() {
        if (holder != Holder.CONNECTION) {
            return;
        }
        if (listener == null) {
            // It was never opened, so the peer has not been told to start.
            holder = Holder.POOL;
            group.pool.giveBack(buffers);
            return;
        }
        listener = null;
        holder = Holder.CONDUIT;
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
        if (holder == Holder.CONDUIT && (group.isEnded() || (isPeerDone() && isSettled()))) {
            holder = Holder.POOL;
            pending = false;
            group.remove(this);
            group.pool.giveBack(buffers);
        }
    }
}
