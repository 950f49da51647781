package io.nettysmc.engine.stream;

import io.nettysmc.engine.linux.ErrnoException;
import io.nettysmc.engine.linux.Gather;
import io.nettysmc.engine.linux.Memory;
import io.nettysmc.engine.loop.FaultScope;
import io.nettysmc.engine.loop.LoopTimer;
import io.nettysmc.engine.ring.CloseState;
import io.nettysmc.engine.ring.ReaderReports;
import io.nettysmc.engine.ring.Rings;
import io.nettysmc.engine.settings.SocketSettings;
import io.nettysmc.engine.status.Counter;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the path of the outgoing stream. It uses the ring while there is one. If that is full, it makes a
 * <b>detour</b> by TCP when the {@link DetourPolicy} says so, and returns once the reader has drained the ring.
 *
 * <pre>
 *  TCP --drained ring--&gt; RING &lt;--&gt; STALLED --time--&gt; STALLED_TOO_LONG       (any state to PEER_CLOSED)
 *   ^---------------------+-----------+--------------------+
 *        a detour, or the rings are gone
 * </pre>
 */
final class Sender {
    /** See {@link #tryWrite}. */
    static final int NOT_TRIED = -1;

    /** Where the stream's latest bytes are. */
    private enum State {
        /** On TCP, or nowhere yet. With rings attached, this is a detour. */
        TCP,
        RING,
        /** On the ring, which had no room when the peer's consumed count was {@link Sender#stalledAt}. */
        STALLED,
        STALLED_TOO_LONG,
        /** Nobody will read any more. */
        PEER_CLOSED
    }

    private final TcpOutput tcp;
    private final TcpInput input;
    private final Runnable wake;
    private final Corking corking;
    private final Backlog backlog = new Backlog();
    private final DetourPolicy detours;
    private final LoopTimer stallTimer;
    private @Nullable Rings rings;
    private State state = State.TCP;

    /** The stream offset of the application's next byte. */
    private long offset;

    private long stalledAt;
    private long tcpBytes;
    private boolean ringsOnly;
    private boolean closing;
    private boolean held;

    Sender(
            TcpOutput tcp,
            TcpInput input,
            DetourPolicy detours,
            SocketSettings settings,
            FaultScope scope,
            Runnable wake) {
        this.tcp = tcp;
        this.input = input;
        this.wake = wake;
        this.corking = new Corking(settings, scope, wake);
        this.detours = detours;
        this.stallTimer = new LoopTimer(scope, this::onStalledTooLong);
    }

    long offset() {
        return offset;
    }

    long tcpBytes() {
        return tcpBytes;
    }

    /** See {@link ConnectionWriter#skip}. */
    void skip(long count) {
        offset += count;
        tcpBytes += count;
        tcp.advancePlain(count);
    }

    /** Bars application bytes from TCP: without a ring they wait. */
    void useRingsOnly() {
        ringsOnly = true;
    }

    boolean isRingsOnly() {
        return ringsOnly;
    }

    /** From now on nothing is corked and a full ring is not waited for, because the output is about to close. */
    void beginClosing() {
        closing = true;
    }

    /** Whether the next bytes go to the socket as they are. */
    boolean isPlain() {
        return tcp.isPlain() && rings == null && !ringsOnly && state == State.TCP && !held && backlog.isEmpty();
    }

    /** While it is held, it takes no bytes but those that complete a half-written record. */
    void setHeld(boolean value) {
        held = value;
    }

    boolean hasBacklog() {
        return !backlog.isEmpty();
    }

    /** Sends the last bytes that it accepted once more, and then runs {@code then}. There must be no backlog. */
    void sendAgain(Memory bytes, Runnable then) {
        backlog.fill(bytes, then);
    }

    /** Whether the ring has taken all that was accepted, and nothing waits to go by TCP. */
    boolean isOnRingAlone() {
        return state == State.RING && backlog.isEmpty() && !tcp.hasControl();
    }

    private boolean isOnRing() {
        return state != State.TCP && state != State.PEER_CLOSED;
    }

    void start(Rings started) {
        rings = started;
    }

    /** Keeps what must be sent again out of the ring, which is about to be released. */
    void detach(StreamContext context) throws IOException {
        notePeerClosed();
        Rings leaving = rings;
        forgetRings();
        if (leaving != null && isOnRing()) {
            leaveRing(leaving, context);
        }
    }

    /** Forgets the rings and everything unsent. */
    void discard() {
        forgetRings();
        backlog.clear();
    }

    private void forgetRings() {
        rings = null;
        stallTimer.cancel();
        corking.cancel();
    }

    private void notePeerClosed() {
        if (rings != null && rings.state.isPeerClosed()) {
            state = State.PEER_CLOSED;
        }
    }

    /**
     * The usual write: if the stream is plain, or all the bytes fit the ring and nothing is to be decided, it returns
     * how many it took. Otherwise it returns {@link #NOT_TRIED}, and {@link #prepare} is next.
     */
    int tryWrite(long address, int length, StreamContext context) throws IOException {
        Rings current = rings;
        if (state != State.RING || current == null || !backlog.isEmpty()) {
            return isPlain() && tcp.isWritable() ? writePlain(address, length, context) : NOT_TRIED;
        }
        current.conduit().pollIfPeerGone();
        if (corking.mayHold(current) || room(current, true) < length) {
            return NOT_TRIED;
        }
        current.put(address, length);
        if (!tryPublish(current, context)) {
            return NOT_TRIED;
        }
        offset += length;
        corking.onWritten(true);
        return length;
    }

    private int writePlain(long address, int length, StreamContext context) throws IOException {
        int count = (int) countTcp(tcp.writePlain(context.gather.clear().add(address, length)), context);
        offset += count;
        return count;
    }

    /** See {@link ConnectionWriter#tryDefer}. */
    boolean tryDefer(long pending, StreamContext context) throws IOException {
        Rings current = rings;
        if (current == null || closing || held || !backlog.isEmpty()) {
            return false;
        }
        resumeRingIfDrained();
        if (!isOnRing() || !current.state.isWritable()) {
            return false;
        }
        return corking.tryHold(current, pending, context)
                || (!findRoom(current, true) && current.state.isWritable() && waitOrDetour(current, false, context));
    }

    /**
     * Chooses the path of the next write, and returns how many bytes it could take. After 0, the connection is woken
     * when that may have changed.
     */
    long prepare(StreamContext context) throws IOException {
        if (rings != null) {
            rings.conduit().pollIfPeerGone();
        }
        do {
            if (!flushBacklog(context)) {
                return 0;
            }
            if (state == State.PEER_CLOSED) {
                failIfPeerAborted();
                return Long.MAX_VALUE;
            }
            if (held && !tcp.isInRecord()) {
                return 0;
            }
            choosePath(context);
        } while (!backlog.isEmpty()); // A detour that has just begun may have made a backlog, which goes first.
        return room();
    }

    /** Whether the peer's application is known not to have read all that was accepted. */
    boolean isKnownUnread(Rings current) {
        long read = current.readers.peerReadOffset();
        return read != ReaderReports.UNKNOWN && read < Math.min(offset, current.tx.offset());
    }

    /**
     * Fails a write that TCP would fail, although the socket shows no reset. Where CDCs have to travel, a peer that
     * aborts resets the socket only after its last one has arrived. If a peer has died, its kernel does not know of the
     * unread bytes in the ring, and sends no reset for them.
     */
    private void failIfPeerAborted() throws ErrnoException {
        if (rings == null) {
            return;
        }
        if (rings.state.hasPeerVanished()
                ? isKnownUnread(rings)
                : !rings.conduit().traits().sndbufIsPeerRmb() && rings.state.peer() == CloseState.Stage.ABORTED) {
            // Linux reports a reset that follows a FIN, or that a read has reported, as a broken pipe.
            throw new ErrnoException("write", input.isEnded() ? ErrnoException.EPIPE : ErrnoException.ECONNRESET);
        }
    }

    /** Settles the path of the next byte to send: it returns to the ring, waits there, or starts a detour. */
    private void choosePath(StreamContext context) throws IOException {
        resumeRingIfDrained();
        Rings current = rings;
        if (current == null || !isOnRing() || findRoom(current, false)) {
            return;
        }
        if (current.state.isWritable()) {
            waitOrDetour(current, closing || detours.isDueAtOnce(current, offset, context.loop.nanoTime()), context);
        } else if (!ringsOnly) {
            leaveRing(current, context);
        }
    }

    /** The ring has no room. Returns whether the stream waits for some. */
    private boolean waitOrDetour(Rings current, boolean dueAtOnce, StreamContext context) throws IOException {
        boolean waitedEnough = state == State.STALLED_TOO_LONG && stalledAt == current.tx.peerConsumed();
        if (ringsOnly || !(dueAtOnce || waitedEnough)) {
            awaitRoom(current, context);
            return true;
        }
        leaveRing(current, context);
        context.counters.increment(Counter.DETOURS);
        current.requestUpdates();
        return false;
    }

    private void resumeRingIfDrained() {
        if (state == State.TCP
                && rings != null
                && rings.state.isWritable()
                && rings.tx.isDrained()
                && !tcp.isInRecord()) {
            // The backlog may repeat bytes that the peer has read from the ring since, and a ring never goes back.
            long repeated = rings.tx.offset() - (offset - backlog.size());
            backlog.skip((int) Math.max(0, repeated));
            rings.tx.resumeAt(offset - backlog.size());
            detours.reset(rings);
            state = State.RING;
        }
    }

    /** Returns whether the ring has room, having polled if it seemed to have none. */
    private static boolean findRoom(Rings current, boolean toLeaveAtOnce) {
        if (current.state.isWritable() && room(current, toLeaveAtOnce) == 0) {
            requestSend(current);
            current.poll();
        }
        return room(current, toLeaveAtOnce) > 0;
    }

    private static void requestSend(Rings current) {
        if (current.tx.room() > 0) {
            current.conduit().requestSend();
        }
    }

    /** The room on the path that was chosen last. */
    private long room() {
        if (rings != null && isOnRing()) {
            return room(rings, false);
        }
        return !ringsOnly && tcp.isWritable() ? Long.MAX_VALUE : 0;
    }

    /** The ring's room. A sndbuf may have some while the link has no slot in which to send it. */
    private static int room(Rings current, boolean toLeaveAtOnce) {
        int room = current.tx.room();
        return room > 0
                        && current.state.isWritable()
                        && (!toLeaveAtOnce || current.conduit().canSend())
                ? room
                : 0;
    }

    private void awaitRoom(Rings current, StreamContext context) {
        requestSend(current);
        current.awaitProgress();
        if (state == State.RING || stalledAt != current.tx.peerConsumed()) {
            state = State.STALLED;
            stalledAt = current.tx.peerConsumed();
            if (current.tx.room() == 0) {
                context.counters.increment(current.tx.window() == 0 ? Counter.PEER_WINDOW_FULL : Counter.SNDBUF_FULL);
            }
            if (!ringsOnly) {
                context.loop.schedule(stallTimer, detours.onStall(current, context.loop.nanoTime()));
            }
        }
    }

    private void onStalledTooLong() {
        if (state == State.STALLED && rings != null && detours.isWorthwhile(rings)) {
            state = State.STALLED_TOO_LONG;
            wake.run();
        }
    }

    /**
     * Turns the ring's unconfirmed bytes into backlog. TCP is read in order, so were they left to the fabric and then
     * lost, their replay would be stuck behind the later bytes that wait for them.
     */
    private void leaveRing(Rings current, StreamContext context) throws IOException {
        state = State.TCP;
        if (current.tx.unconfirmed() > 0) {
            backlog.prependUnconfirmed(current);
            context.counters.add(Counter.REPLAYED_BYTES, current.tx.unconfirmed());
        }
    }

    /** Takes as many bytes as it can, after {@link #prepare} has found room, and returns their number. */
    long write(Gather data, StreamContext context) throws IOException {
        long count = state == State.PEER_CLOSED
                ? provokeReset(data.bytes(), context)
                : transmit(data, offset, Records.DATA, context);
        offset += count;
        corking.onWritten(count == data.bytes());
        return count;
    }

    long sendFile(int file, long position, long length, StreamContext context) throws IOException {
        long count = countTcp(tcp.sendFile(file, position, length), context);
        offset += count;
        return count;
    }

    private long transmit(Gather data, long position, byte type, StreamContext context) throws IOException {
        Rings current = rings;
        if (current == null || !isOnRing()) {
            return countTcp(tcp.write(data, position, type, context), context);
        }
        int room = current.tx.room();
        int count = 0;
        for (int i = 0; i < data.count() && count < room; i++) {
            int length = Math.min(data.length(i), room - count);
            current.put(data.address(i), length);
            count += length;
        }
        if (tryPublish(current, context)) {
            return count;
        }
        return ringsOnly ? 0 : transmit(data, position, type, context);
    }

    /** Sends the bytes that were just put, and returns whether the ring has taken them. */
    private boolean tryPublish(Rings current, StreamContext context) {
        current.send();
        if (current.tx.unconfirmed() > 0 && current.conduit().traits().sndbufIsPeerRmb()) {
            // The peer left just then, and will never read these bytes. They are not kept as a backlog, since that
            // dies with the process and the reader could not tell.
            state = State.TCP;
            return false;
        }
        if (state != State.RING) {
            state = State.RING; // Storing a reference costs a fence, in the collector's barrier.
            detours.onStallEnd(context.loop.nanoTime());
        }
        return true;
    }

    private long countTcp(long count, StreamContext context) {
        tcpBytes += count;
        context.counters.add(Counter.TCP_BYTES_SENT, count);
        return count;
    }

    /**
     * Drops bytes that nobody will read, and sends a bare header in their place. The peer's kernel answers it with a
     * reset, so that this write succeeds and the next one fails, as on TCP.
     */
    private long provokeReset(long length, StreamContext context) throws IOException {
        tcp.provokeReset(offset + length, context);
        return length;
    }

    /** Sends what it can of the backlog, and returns whether none is left. */
    boolean flushBacklog(StreamContext context) throws IOException {
        notePeerClosed();
        while (!backlog.isEmpty()) {
            if (state == State.PEER_CLOSED) {
                backlog.clear();
                break;
            }
            choosePath(context);
            if (backlog.isEmpty()) {
                break;
            }
            if (room() == 0) {
                return false;
            }
            Gather bytes = context.gather.clear().add(backlog.address(), backlog.size());
            backlog.skip((int) transmit(bytes, offset - backlog.size(), Records.REPLAY, context));
        }
        return true;
    }

    /** The accepted bytes from the first that is not known to have left the ring, or 0 if the ring is drained. */
    long bytesBehindRing() {
        return rings == null || rings.tx.isDrained() || state == State.PEER_CLOSED
                ? 0
                : offset - rings.tx.offset() + rings.tx.unconsumed();
    }

    /** Whether a write waits for a full ring, and has no other way. */
    boolean isBlocked() {
        return ringsOnly && state == State.STALLED && rings != null && rings.tx.window() == 0;
    }

    /** Whether accepted bytes can go nowhere but to rings that it does not have. */
    boolean needsNewRings() {
        return ringsOnly && !backlog.isEmpty() && rings == null;
    }

    /** Whether a replay can no longer be needed, so that the FIN may go. */
    boolean isDelivered() {
        if (rings == null || state == State.PEER_CLOSED) {
            return backlog.isEmpty();
        }
        return backlog.isEmpty() && rings.isSettled() && !(isOnRing() && rings.tx.unconfirmed() > 0);
    }

    /** Has the connection woken when {@link #isDelivered} may have changed. */
    void awaitDelivery() {
        if (rings != null) {
            rings.awaitProgress();
        }
    }
}
