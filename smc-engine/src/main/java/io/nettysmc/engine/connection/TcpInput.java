package io.nettysmc.engine.connection;

import static java.util.Objects.requireNonNull;

import io.netty.buffer.ByteBuf;
import io.nettysmc.engine.loop.Selector;
import io.nettysmc.engine.status.Refusal;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The incoming TCP stream: plain bytes, then records. The socket is watched edge-triggered, so this remembers whether
 * it may hold more.
 */
public final class TcpInput {
    /** Receives the records that carry no data. */
    interface Control {
        void onClc(ByteBuffer message);

        void onLinkLost();
    }

    /** Bounds the reads of one call that bring the application nothing, so that a peer cannot hold the loop. */
    private static final int MAX_IDLE_READS = 1024;

    private final TcpSocket socket;
    private final Control control;

    private boolean readable;
    /** A FIN or an error lies behind the waiting bytes. */
    private boolean ending;
    /** Urgent data cuts a read short, so once there has been any, a short read proves nothing. */
    private boolean sawUrgent;

    private boolean ended;
    private boolean failed;
    private @Nullable IOException error;
    /** An error that the socket no longer holds, and that belongs behind the waiting bytes. */
    private @Nullable IOException takenByWrite;

    private int idleReadsLeft;

    private @Nullable Boundary boundary;
    /** The header or control message being collected; null while the stream is plain. */
    private @Nullable ByteBuffer record;
    /** The stream offset of the next payload byte. */
    private long next;
    /** Payload bytes that may be read before looking for a header or the boundary again. */
    private long remaining;

    private byte payloadType;
    private long endOffset = -1;
    private boolean lateFin;

    TcpInput(TcpSocket socket, Control control) {
        this.socket = socket;
        this.control = control;
    }

    /** Watches for {@code candidate}, unless the stream has, or is about to reach, a boundary already. */
    public void expect(Boundary candidate) {
        if (record == null && (boundary == null || boundary.isVoid())) {
            boundary = candidate;
            remaining = 0;
        }
    }

    /** Looks at the socket again without waiting for an event, as when the boundary has changed its mind. */
    public void reconsider() {
        readable = true;
        if (record == null) {
            remaining = 0;
        }
    }

    /** The number of plain bytes read, while the stream is plain. */
    public long plainOffset() {
        return next;
    }

    /** Whether a FIN or a reset has arrived, even if bytes wait before it. */
    public boolean isEnding() {
        return ending;
    }

    /** Whether the boundary has been passed. */
    public boolean isFramed() {
        return record != null;
    }

    /** Whether the socket may hold a header or the boundary next. */
    boolean mayHaveControl() {
        return readable && !ended && remaining == 0 && !isPlain();
    }

    boolean isPlain() {
        return record == null && (boundary == null || boundary.isVoid());
    }

    void onEvents(int events) {
        ending |= (events & (Selector.PEER_SHUT_DOWN | Selector.HANG_UP | Selector.ERROR)) != 0;
        sawUrgent |= (events & Selector.URGENT) != 0;
        readable |= ending || (events & Selector.READABLE) != 0;
    }

    /** A write of the engine's own has taken {@code cause} from the socket, so a read would find a clean end. */
    void onErrorTaken(IOException cause) {
        if (!TcpSocket.isBrokenPipe(cause)) {
            takenByWrite = cause;
        }
    }

    /** Whether reading at {@code offset} could get anywhere. */
    boolean mayHave(long offset) {
        return readable && !ended && !isAhead(offset);
    }

    /** Whether the next bytes here come after {@code offset}, so that those between must come from a ring. */
    boolean isAhead(long offset) {
        return isEnded() ? Math.max(endOffset, next) > offset : isDataAhead(offset);
    }

    /** Whether a record has begun whose bytes lie beyond {@code offset}. */
    boolean isDataAhead(long offset) {
        return record != null && remaining > 0 && next > offset;
    }

    /** Whether the stream ended in an error, reported or not. */
    boolean hasError() {
        return failed;
    }

    /** Has an END record stand for the FIN, which the peer holds back. Control records may follow it. */
    void expectLateFin() {
        lateFin = true;
    }

    private boolean hasEndForFin() {
        return lateFin && endOffset >= 0;
    }

    boolean isEnded() {
        return ended || hasEndForFin();
    }

    /** Whether the writer is known to have ended the stream on purpose, with no accepted byte left behind. */
    boolean isEndDeliberate() {
        boolean inHeader = record != null && record.position() > 0;
        return endOffset >= 0
                || (inHeader ? Records.type(requireNonNull(record)) == Records.DATA : isInside(Records.DATA));
    }

    /** Whether the stream stopped in the middle of bytes whose writes had succeeded. */
    boolean isReplayCutShort() {
        return isInside(Records.REPLAY);
    }

    private boolean isInside(byte type) {
        return record != null && remaining > 0 && payloadType == type;
    }

    /** The error that ended the stream, the first time it is asked for. */
    @Nullable
    IOException takeError() {
        IOException taken = error;
        error = null;
        return taken;
    }

    /** Reads the bytes at {@code offset}, dropping any before it. Returns 0 if it cannot. */
    int read(ByteBuf target, long offset, ByteBuf scratch) {
        idleReadsLeft = MAX_IDLE_READS;
        while (advance(scratch) && next <= offset && idleReadsLeft-- > 0) {
            boolean repeated = next < offset;
            ByteBuf sink = repeated ? scratch.clear() : target;
            long wanted = repeated ? Math.min(remaining, offset - next) : remaining;
            int count = receive(sink, (int) Math.min(wanted, sink.writableBytes()));
            next += count;
            remaining -= count;
            if (count == 0 || !repeated) {
                return count;
            }
        }
        return 0;
    }

    /** Handles the control records at the front, whether or not the application is reading. */
    void pump(ByteBuf scratch) {
        if (!isPlain()) {
            idleReadsLeft = MAX_IDLE_READS;
            advance(scratch);
        }
    }

    /** Whether application bytes wait in the socket. It takes none. */
    boolean hasPayload(ByteBuf scratch) {
        try {
            idleReadsLeft = MAX_IDLE_READS;
            return advance(scratch) && socket.available() > 0;
        } catch (IOException e) {
            end(e);
            return false;
        }
    }

    /** Moves to the next payload byte, and returns whether the socket may hold it. */
    private boolean advance(ByteBuf scratch) {
        try {
            while (readable && !ended && remaining == 0 && idleReadsLeft-- > 0) {
                if (record == null) {
                    findBoundary();
                } else {
                    collect(record, scratch);
                }
            }
        } catch (IOException e) {
            end(e);
        }
        return readable && !ended && remaining > 0;
    }

    private void findBoundary() throws IOException {
        if (boundary == null || boundary.isVoid()) {
            boundary = null;
            remaining = Long.MAX_VALUE;
            return;
        }
        long plain = boundary.plainBytes(socket, next, ending);
        if (plain == Boundary.REACHED) {
            boundary = null;
            record = ByteBuffer.allocate(Records.HEADER_SIZE);
        } else {
            remaining = plain;
            readable = plain > 0;
        }
    }

    private void collect(ByteBuffer partial, ByteBuf scratch) throws Refusal {
        int count = receive(scratch.clear(), partial.remaining());
        for (int i = 0; i < count; i++) {
            partial.put(scratch.getByte(i));
        }
        if (partial.hasRemaining()) {
            return;
        }
        if (partial.capacity() > Records.HEADER_SIZE) {
            record = ByteBuffer.allocate(Records.HEADER_SIZE);
            control.onClc(partial.flip());
        } else {
            onHeader(partial.clear());
        }
    }

    private void onHeader(ByteBuffer header) throws Refusal {
        byte type = Records.type(header);
        switch (type) {
            case Records.DATA, Records.REPLAY -> {
                int length = Records.length(header);
                long offset = Records.offset(header);
                if (length <= 0 || length > Records.MAX_PAYLOAD || offset < 0 || offset > Long.MAX_VALUE / 2) {
                    throw Refusal.violation("a record has an impossible length or offset");
                }
                payloadType = type;
                remaining = length;
                next = offset;
            }
            case Records.END -> endOffset = Math.max(0, Records.offset(header));
            case Records.LINK_LOST -> control.onLinkLost();
            case Records.CLC -> {
                int length = Records.clcLength(header);
                if (length <= Records.HEADER_SIZE || length > Records.MAX_CLC_SIZE) {
                    throw Refusal.violation("a CLC message has an impossible length");
                }
                record = ByteBuffer.allocate(length).put(header);
            }
            default -> throw Refusal.violation("a record has an unknown type");
        }
    }

    private int receive(ByteBuf target, int limit) {
        int count;
        try {
            count = socket.read(target, limit);
        } catch (IOException e) {
            end(e);
            return 0;
        }
        if (count < 0) {
            end(takenByWrite);
            return 0;
        }
        if (count == 0) {
            readable = false;
            ending = false; // If it was set, the event belonged to an earlier owner of the descriptor's number.
        } else if (count < limit && !ending && !sawUrgent) {
            readable = false;
        }
        return count;
    }

    /** Ends the stream, cleanly if there is no cause. A {@link Refusal} also resets the connection. */
    void end(@Nullable IOException cause) {
        ended = true;
        ending = true;
        // TCP's reader does not hear of a reset that follows a FIN.
        error = hasEndForFin() && !(cause instanceof Refusal) ? null : cause;
        failed = error != null;
        if (cause instanceof Refusal) {
            socket.reset();
        }
    }
}
