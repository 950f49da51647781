package io.nettysmc.engine.connection;

import static java.util.Objects.requireNonNull;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.DefaultFileRegion;
import io.netty.channel.unix.Errors;
import io.nettysmc.engine.loop.Timer;
import io.nettysmc.engine.ring.CloseState;
import io.nettysmc.engine.ring.Cork;
import io.nettysmc.engine.ring.Rings;
import io.nettysmc.engine.status.Counter;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the path of the outgoing stream. It uses the ring while there is one, and makes a <b>detour</b> by TCP when
 * the window stays shut or the stream is about to end, so that as much is buffered as TCP would buffer. It returns to
 * the ring once the reader has drained it.
 */
final class Sender {
    /** How long a shut window is waited for. A reader that is merely behind opens it well within these. */
    private static final long DIRECT_PATIENCE_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

    private static final long REMOTE_PATIENCE_NANOS = TimeUnit.MILLISECONDS.toNanos(200);
    /** As Linux limits TCP_CORK. */
    private static final long CORK_NANOS = TimeUnit.MILLISECONDS.toNanos(200);
    /** A handler that flushes in a loop keeps the event loop from polling, so every so many held flushes poll. */
    private static final int FLUSHES_PER_POLL = 16;

    private final TcpOutput tcp;
    private final TcpInput input;
    private final SocketSettings settings;
    private final Runnable wake;
    private final Timer patience = new Timer(this::onPatienceOver);
    private final Timer corkTimer = new Timer(this::onCorkOver);

    private @Nullable Rings rings;
    /** Whether the ring holds the stream's latest bytes. Otherwise TCP does, or nothing has been sent. */
    private boolean onRing;
    /** The stream offset of the application's next byte. */
    private long offset;
    /** Accepted bytes that must be sent again. They end at {@link #offset}. */
    private @Nullable ByteBuf backlog;

    private boolean ringsOnly;
    private boolean hurried;
    private boolean peerClosed;
    private boolean corkExpired;
    /** The peer's consumed count when the ring was last found full, or -1 if it has taken bytes since. */
    private long stalledAt = -1;

    private boolean impatient;
    private int heldFlushes;
    private long tcpBytes;

    Sender(TcpOutput tcp, TcpInput input, SocketSettings settings, Runnable wake) {
        this.tcp = tcp;
        this.input = input;
        this.settings = settings;
        this.wake = wake;
    }

    long offset() {
        return offset;
    }

    long tcpBytes() {
        return tcpBytes;
    }

    /** Bars application bytes from TCP: without a ring they wait. */
    void useRingsOnly() {
        ringsOnly = true;
    }

    boolean isRingsOnly() {
        return ringsOnly;
    }

    /** From now on nothing is corked and a full ring is not waited for, because the output is about to close. */
    void hurry() {
        hurried = true;
    }

    /** Whether the next bytes go to the socket as they are. */
    boolean isPlain() {
        return tcp.isPlain() && rings == null && !ringsOnly && !peerClosed;
    }

    void start(Rings started) {
        rings = started;
        onRing = false;
    }

    /** Keeps what must be sent again out of the ring, which is about to be released. */
    void detach(Workspace workspace) {
        if (rings != null) {
            peerClosed |= rings.closeState().isPeerClosed();
            leaveRing(rings, workspace);
            rings = null;
        }
        cancelTimers();
    }

    /** Forgets the rings and everything unsent. */
    void discard() {
        rings = null;
        cancelTimers();
        if (backlog != null) {
            backlog.release();
            backlog = null;
        }
    }

    private void cancelTimers() {
        patience.cancel();
        corkTimer.cancel();
        stalledAt = -1;
        impatient = false;
    }

    /**
     * How many bytes {@link #write} could take, given that {@code pending} are waiting. After 0, the connection is
     * woken when that may have changed.
     */
    long capacity(long pending, Workspace workspace) throws IOException {
        if (rings != null) {
            rings.conduit().pollIfPeerGone();
            peerClosed |= rings.closeState().isPeerClosed();
        }
        if (peerClosed) {
            if (rings != null
                    && !rings.conduit().isDirect()
                    && rings.closeState().peer() == CloseState.Stage.ABORTED) {
                // The peer sends its reset only after this CDC has completed, so the socket may not know yet.
                // Linux reports a reset that follows a FIN, or that a read has reported, as a broken pipe.
                throw Errors.newIOException(
                        "write", input.isEnded() ? Errors.ERRNO_EPIPE_NEGATIVE : Errors.ERRNO_ECONNRESET_NEGATIVE);
            }
            return Long.MAX_VALUE;
        }
        if (backlog != null && !flushBacklog(workspace)) {
            return 0;
        }
        if (rings != null && onRing(offset) && !hurried && isCorked(rings, pending, workspace)) {
            return 0;
        }
        long room = room(offset, workspace);
        // A detour that has just begun may have made a backlog, which goes first.
        return backlog == null || flushBacklog(workspace) ? room : 0;
    }

    /** Whether the byte at {@code position} goes to the ring, returning to it if the time has come. */
    private boolean onRing(long position) {
        if (rings == null || !rings.isWritable()) {
            return false;
        }
        if (!onRing && rings.isDrained() && !tcp.isInRecord()) {
            rings.resumeAt(position);
            onRing = true;
        }
        return onRing;
    }

    private boolean isCorked(Rings current, long pending, Workspace workspace) {
        boolean inFlight = current.unconfirmed() > 0;
        boolean corked = settings.corked && !corkExpired;
        if (!inFlight && !corked) {
            return false;
        }
        if (inFlight && ++heldFlushes % FLUSHES_PER_POLL == 0) {
            current.poll();
            inFlight = current.unconfirmed() > 0;
        }
        switch (Cork.judge(pending, current.conduit().sndbuf().size(), inFlight, settings.autocorkSize, corked)) {
            case AUTOCORK -> {
                workspace.counters.increment(Counter.AUTOCORKED_FLUSHES);
                current.awaitProgress();
            }
            case CORK -> {
                if (!corkTimer.isScheduled()) {
                    workspace.loop.schedule(corkTimer, CORK_NANOS);
                }
            }
            case SEND -> {
                return false;
            }
        }
        return true;
    }

    private void onCorkOver() {
        corkExpired = true;
        wake.run();
    }

    /** The room on the path that the byte at {@code position} takes. It starts a detour if one is due. */
    private long room(long position, Workspace workspace) {
        Rings current = rings;
        if (current != null && onRing(position)) {
            int room = ringRoom(current);
            if (room == 0) {
                current.poll();
                room = ringRoom(current);
            }
            if (room > 0) {
                return room;
            }
            if (ringsOnly || !(hurried || (impatient && stalledAt == current.peerConsumed()))) {
                awaitRoom(current, workspace);
                return 0;
            }
        }
        if (ringsOnly) {
            return 0;
        }
        if (current != null && onRing) {
            leaveRing(current, workspace);
            if (current.isWritable()) {
                workspace.counters.increment(Counter.DETOURS);
                current.requestUpdates();
            }
        }
        return tcp.isWritable() ? Long.MAX_VALUE : 0;
    }

    /** A write succeeds only once it needs no further turn of the loop, unless this is its last chance. */
    private int ringRoom(Rings current) {
        int room = current.room();
        return room > 0 && (hurried || current.conduit().canSend()) ? room : 0;
    }

    private void awaitRoom(Rings current, Workspace workspace) {
        current.awaitProgress();
        if (stalledAt != current.peerConsumed()) {
            stalledAt = current.peerConsumed();
            impatient = false;
            if (current.room() == 0) {
                workspace.counters.increment(current.window() == 0 ? Counter.PEER_WINDOW_FULL : Counter.SNDBUF_FULL);
            }
            if (!ringsOnly) {
                boolean direct = current.conduit().isDirect();
                workspace.loop.schedule(patience, direct ? DIRECT_PATIENCE_NANOS : REMOTE_PATIENCE_NANOS);
            }
        }
    }

    private void onPatienceOver() {
        if (stalledAt >= 0) {
            impatient = true;
            wake.run();
        }
    }

    /**
     * Turns the ring's unconfirmed bytes into backlog. TCP is read in order, so were they left to the fabric and then
     * lost, their replay would be stuck behind the later bytes that wait for them.
     */
    private void leaveRing(Rings current, Workspace workspace) {
        int length = current.unconfirmed();
        if (onRing && length > 0 && !peerClosed) {
            ByteBuf joined = Unpooled.directBuffer(length + (backlog == null ? 0 : backlog.readableBytes()));
            current.copyUnconfirmed(joined);
            if (backlog != null) {
                joined.writeBytes(backlog);
                backlog.release();
            }
            backlog = joined;
            workspace.counters.add(Counter.REPLAYED_BYTES, length);
        }
        onRing = false;
        stalledAt = -1;
    }

    /** Takes as many bytes as it can, after {@link #capacity} has found room, and returns their number. */
    long write(Gather data, Workspace workspace) throws IOException {
        long count =
                peerClosed ? provokeReset(data.bytes(), workspace) : transmit(data, offset, Records.DATA, workspace);
        return accept(count, data.bytes());
    }

    /** The same for one buffer. Into a ring it stores no reference, since the collector's barrier would fence. */
    long write(ByteBuf data, Workspace workspace) throws IOException {
        int length = data.readableBytes();
        return accept(
                peerClosed ? provokeReset(length, workspace) : transmit(data, offset, Records.DATA, workspace), length);
    }

    private long accept(long count, long offered) {
        offset += count;
        corkExpired &= count < offered; // What did not fit has waited long enough too.
        return count;
    }

    long sendFile(DefaultFileRegion region, FileChannel file, Workspace workspace) throws IOException {
        long count = countTcp(tcp.sendFile(region, file), workspace);
        offset += count;
        return count;
    }

    private long transmit(Gather data, long position, byte type, Workspace workspace) throws IOException {
        if (rings == null || !onRing) {
            return countTcp(tcp.write(data, position, type, workspace), workspace);
        }
        int room = rings.room();
        int count = 0;
        for (int i = 0; i < data.count() && count < room; i++) {
            int length = Math.min(data.get(i).readableBytes(), room - count);
            rings.put(data.get(i), length);
            count += length;
        }
        return publish(rings, count);
    }

    private long transmit(ByteBuf data, long position, byte type, Workspace workspace) throws IOException {
        if (rings != null && onRing) {
            int count = Math.min(data.readableBytes(), rings.room());
            rings.put(data, count);
            return publish(rings, count);
        }
        try {
            workspace.single.add(data);
            return transmit(workspace.single, position, type, workspace);
        } finally {
            workspace.single.clear();
        }
    }

    /** Sends the {@code count} bytes that were just put, and returns how many of them are accepted. */
    private int publish(Rings current, int count) {
        current.send();
        stalledAt = -1;
        if (current.unconfirmed() > 0 && current.conduit().isDirect()) {
            // The peer left just then. These bytes are refused rather than kept, since a backlog dies with the process
            // and the reader could not tell. The caller offers them again, and the reader drops any repeats.
            onRing = false;
            return Math.max(0, count - current.unconfirmed());
        }
        return count;
    }

    private long countTcp(long count, Workspace workspace) {
        tcpBytes += count;
        workspace.counters.add(Counter.TCP_BYTES_SENT, count);
        return count;
    }

    /**
     * Drops bytes that nobody will read, and sends a bare header in their place. The peer's kernel answers it with a
     * reset, so that this write succeeds and the next one fails, as on TCP.
     */
    private long provokeReset(long length, Workspace workspace) throws IOException {
        tcp.provokeReset(offset + length, workspace);
        return length;
    }

    /** Sends what it can of the backlog, and returns whether none is left. */
    boolean flushBacklog(Workspace workspace) throws IOException {
        peerClosed |= rings != null && rings.closeState().isPeerClosed();
        while (backlog != null) {
            if (!backlog.isReadable() || peerClosed) {
                backlog.release();
                backlog = null;
            } else if (room(offset - backlog.readableBytes(), workspace) == 0) {
                return false;
            } else {
                ByteBuf bytes = requireNonNull(backlog); // Finding room may have replaced it.
                bytes.skipBytes((int) transmit(bytes, offset - bytes.readableBytes(), Records.REPLAY, workspace));
            }
        }
        return true;
    }

    boolean isStranded() {
        return ringsOnly && backlog != null && rings == null;
    }

    /** Whether a replay can no longer be needed, so that the FIN may go. */
    boolean isDelivered() {
        return backlog == null && (rings == null || peerClosed || (rings.isSettled() && !mayReplay(rings)));
    }

    private boolean mayReplay(Rings current) {
        return onRing && current.unconfirmed() > 0;
    }
}
