package io.nettysmc.engine.shm;

import static java.util.Objects.requireNonNull;

import io.nettysmc.engine.linux.Memory;
import io.nettysmc.engine.ring.Conduit;
import io.nettysmc.engine.ring.ConduitTraits;
import io.nettysmc.engine.ring.Cursor;
import io.nettysmc.engine.ring.ReaderReports;
import io.nettysmc.engine.ring.Snapshot;
import io.nettysmc.engine.status.Counter;
import io.nettysmc.engine.status.Refusal;
import io.nettysmc.engine.status.StreamPath;
import io.nettysmc.engine.stream.InputBoundary;
import io.nettysmc.engine.stream.TcpOutput;
import io.nettysmc.engine.upgrade.Lease;
import java.lang.invoke.VarHandle;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** One connection's view of its {@link SegmentLayout shared file}. Each field of the peer's is read once per look. */
final class ShmConduit implements Conduit {
    private static final ConduitTraits TRAITS = new ConduitTraits(
            StreamPath.SHARED_MEMORY,
            /* sndbufIsPeerRmb= */ true,
            TimeUnit.MILLISECONDS.toNanos(10),
            Counter.SHARED_MEMORY_BYTES_SENT,
            Counter.SHARED_MEMORY_BYTES_RECEIVED);

    private static final long NO_END = -1;

    final ShmLink link;
    final Outlet outlet;
    final int slot;

    // Only the poller uses these three.
    boolean polled;
    int quietPolls;
    final Moderation moderation;

    private final ShmPoller poller;
    private final int peerSlot;
    private final Lease lease;
    private final Memory segment;
    private final Memory rmb;
    private final Memory peerRmb;
    private final int own;
    private final int peer;
    private final Handover handover;
    private final ReaderBlocks readers;
    private final int receiveBufferSize;

    private @Nullable Listener listener;
    private @Nullable Trimming trimming;
    private boolean started;
    private long attention;
    private long flushes;
    private long publishedCount;
    private long publishedConsumer;
    private long publishedBase;
    private long publishedOrigin;
    // What the peer's block held when last read.
    private long peerAttention;
    private long peerFlushes;
    private long peerProducer;
    private long peerConsumer;
    private long peerBase;
    private long peerOrigin;

    /** Once this end has gone, the last of the peer's producer cursors that counts. */
    private long inputEnd = NO_END;

    /** Takes over the slot, the lease and the mapping. */
    ShmConduit(
            ShmPoller poller,
            ShmLink link,
            Outlet outlet,
            int slot,
            int peerSlot,
            Lease lease,
            SegmentLayout layout,
            Memory segment,
            int receiveBufferSize) {
        boolean client = link.key.client();
        this.poller = poller;
        this.link = link;
        this.outlet = outlet;
        this.slot = slot;
        this.peerSlot = peerSlot;
        this.lease = lease;
        this.segment = segment;
        this.rmb = layout.rmb(segment, client);
        this.peerRmb = layout.rmb(segment, !client);
        this.own = SegmentLayout.block(client);
        this.peer = SegmentLayout.block(!client);
        this.readers = new ReaderBlocks(segment, own, peer);
        this.moderation = new Moderation(rmb.size());
        this.handover = new Handover(segment, peer);
        this.receiveBufferSize = receiveBufferSize;
    }

    InputBoundary boundary() {
        return handover;
    }

    /** Turns {@code output} to records, unless the peer has gone, which the rings then learn. */
    void start(TcpOutput output) {
        started = true;
        if (Handover.state(segment, own, output.plainOffset())) {
            output.beginRecords();
        } else {
            poll();
        }
    }

    @Override
    public ConduitTraits traits() {
        return TRAITS;
    }

    @Override
    public Memory sndbuf() {
        return peerRmb;
    }

    @Override
    public Memory rmb() {
        return rmb;
    }

    @Override
    public int peerRmbSize() {
        return peerRmb.size();
    }

    @Override
    public void open(Listener newListener) {
        listener = newListener;
        trimming = new Trimming(link.loop, link.scope, peerRmb, newListener);
        segment.putLongRelease(own + SegmentLayout.RECEIVE_BUFFER, receiveBufferSize);
        link.add(this);
        poller.add(this);
    }

    @Override
    public boolean canSend() {
        return true;
    }

    @Override
    public void requestSend() {}

    @Override
    public boolean isSettled() {
        return true;
    }

    @Override
    public void send(Snapshot snapshot) {
        if (snapshot.base() != publishedBase || snapshot.origin() != publishedOrigin) {
            publishedBase = snapshot.base();
            publishedOrigin = snapshot.origin();
            segment.putLongRelease(own + SegmentLayout.BASE, publishedBase);
            segment.putLongRelease(own + SegmentLayout.ORIGIN, publishedOrigin);
        }
        if (snapshot.produced() != publishedCount) {
            publishedCount = snapshot.produced();
            segment.putLongRelease(own + SegmentLayout.FLUSHES, ++flushes);
            moderation.onSent();
            requireNonNull(trimming).onSent(publishedCount - publishedOrigin);
        }
        // Released, so that the bytes are in the ring before the producer cursor says so, and out of it before the
        // consumer cursor does.
        if (snapshot.consumer() != publishedConsumer) {
            publishedConsumer = snapshot.consumer();
            segment.putLongRelease(own + SegmentLayout.CONSUMER, publishedConsumer);
        }
        segment.putLongRelease(
                own + SegmentLayout.PRODUCER,
                (long) snapshot.flags() << SegmentLayout.FLAGS_SHIFT | snapshot.producer());
        if ((snapshot.flags() & Snapshot.FINAL) != 0) {
            attention = SegmentLayout.GONE;
            segment.putLongRelease(own + SegmentLayout.ATTENTION, attention);
        }
        // The peer publishes its attention word, fences and polls; we publish, fence and read that word. So if it is
        // arming or leaving, either it sees these bytes or we see that.
        VarHandle.fullFence();
        long seen = segment.getLongAcquire(peer + SegmentLayout.ATTENTION);
        if (attention == SegmentLayout.GONE && inputEnd == NO_END) {
            inputEnd = agreeOnEnd(peer, segment.getLongAcquire(peer + SegmentLayout.PRODUCER) & Cursor.MASK);
        }
        if (seen != SegmentLayout.GONE || agreeOnEnd(own, snapshot.producer()) == snapshot.producer()) {
            requireNonNull(listener).onDelivered(snapshot.produced());
        }
        if (seen == SegmentLayout.GONE) {
            poll();
        }
        if (seen != peerAttention) {
            peerAttention = seen;
            link.signal(outlet, peerSlot);
        }
    }

    /**
     * Settles whether bytes count that were published just as their reader went. Each end proposes the latest cursor
     * that it knows, and the first wins, so the write takes exactly the bytes that the reader gets.
     */
    private long agreeOnEnd(int writersBlock, long cursor) {
        long found = segment.compareAndExchangeLong(writersBlock + SegmentLayout.RING_END, 0, cursor + 1);
        return found == 0 ? cursor : (found - 1) & Cursor.MASK;
    }

    @Override
    public ReaderReports readers() {
        return readers;
    }

    /** Asks for one signal when there is news. The caller fences, and looks again. */
    void arm() {
        if (attention != SegmentLayout.GONE) {
            segment.putLongRelease(own + SegmentLayout.ATTENTION, ++attention);
        }
    }

    /** Reports the peer's CDC if it has changed, and returns whether it had. */
    boolean takeNews() {
        // The producer word is written last, so the others are at least as new as it is.
        long producer = segment.getLongAcquire(peer + SegmentLayout.PRODUCER);
        long consumer = segment.getLongAcquire(peer + SegmentLayout.CONSUMER);
        if (inputEnd != NO_END) {
            producer = (producer & ~Cursor.MASK) | inputEnd;
        }
        if (producer == peerProducer && consumer == peerConsumer) {
            return false;
        }
        long flushesSeen = segment.getLongAcquire(peer + SegmentLayout.FLUSHES);
        moderation.onReceived((int) (producer - peerProducer) & (rmb.size() - 1), flushesSeen - peerFlushes);
        peerFlushes = flushesSeen;
        peerProducer = producer;
        peerConsumer = consumer;
        peerBase = segment.getLongAcquire(peer + SegmentLayout.BASE);
        long origin = segment.getLongAcquire(peer + SegmentLayout.ORIGIN);
        if (origin != peerOrigin) {
            peerOrigin = origin;
            requireNonNull(listener).onRewind(origin);
        }
        report(0);
        return true;
    }

    void prefetchInput() {
        requireNonNull(listener).prefetchInput();
    }

    void prefetchExchange() {
        requireNonNull(listener).prefetchExchange();
    }

    private void report(int extraFlags) {
        int flags = (int) (peerProducer >>> SegmentLayout.FLAGS_SHIFT);
        requireNonNull(listener).onCdc(peerProducer & Cursor.MASK, peerConsumer, flags | extraFlags, peerBase);
    }

    @Override
    public void poll() {
        takeNews();
    }

    @Override
    public void pollIfPeerGone() {
        if (segment.getLongAcquire(peer + SegmentLayout.ATTENTION) == SegmentLayout.GONE) {
            takeNews();
        }
    }

    /**
     * The peer's group has let go of the link, or its process has died. What it wrote stays readable, as it
     * would in a socket. Before the start it may only have dropped an idle link, and the connection lives on.
     */
    void onLinkClosed() {
        takeNews();
        if (started || peerProducer != 0) {
            requireNonNull(listener).onPeerGone();
        } else {
            report(Snapshot.LEFT);
        }
    }

    @Override
    public void abandon(Refusal why) {
        takeNews();
        fail(why);
    }

    void fail(Refusal why) {
        requireNonNull(listener).onFailure(why);
    }

    @Override
    public Runnable charge(int bytes) {
        return link.chargeMemory(bytes);
    }

    @Override
    public void release() {
        if (trimming != null) {
            trimming.cancel();
        }
        handover.settle();
        poller.remove(this);
        segment.unmap();
        lease.release();
        link.remove(this);
    }
}
