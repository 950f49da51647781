package io.nettysmc.engine.stream;

import static java.util.Objects.requireNonNull;

import io.nettysmc.engine.loop.FdSelector;
import io.nettysmc.engine.status.Refusal;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.function.Consumer;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The incoming TCP stream: plain bytes, then records, and after a {@link ReturnToPlain} plain bytes again. A read
 * stops at a control record, which only {@link #takeControl} passes.
 *
 * <pre>
 *  EMPTY &lt;--&gt; READABLE --&gt; ENDING --&gt; ENDED or FAILED
 * </pre>
 */
public final class TcpInput {
    /** Bounds the reads of one call that bring the application nothing, so that a peer cannot hold the loop. */
    private static final int MAX_IDLE_READS = 1024;

    /** What is known of the socket. It is watched edge-triggered, so no event repeats this. */
    private enum State {
        /** Nothing can be read before the next event. */
        EMPTY,
        /** It may hold bytes. */
        READABLE,
        /** A FIN or an error lies behind any bytes that wait. */
        ENDING,
        ENDED,
        /** It has ended in an error, reported or not. */
        FAILED
    }

    private final TcpSocket socket;
    private final Errors errors;
    private final LookAhead lookAhead = new LookAhead();
    private final Consumer<ByteBuffer> onControl;

    /** Runs as soon as it is known that the peer will write no more, and perhaps again. */
    private final Runnable onEnding;

    private @Nullable ControlProtocol control;
    private State state = State.EMPTY;

    /** Urgent data cuts a read short, so once there has been any, a short read proves nothing. */
    private boolean sawUrgent;

    private boolean sawReset;

    private @Nullable InputBoundary boundary;

    /** The header or control message being collected; null while the stream is plain. */
    private @Nullable ByteBuffer record;

    /** A whole control message that waits for {@link #takeControl}. Nothing behind it has been read. */
    private @Nullable ByteBuffer message;

    /** The stream offset of the next payload byte. */
    private long next;

    /** Payload bytes that may be read before looking for a header or the boundary again. */
    private long remaining;

    private byte payloadType;
    private long endOffset = -1;
    private boolean lateFin;
    private boolean expectsControl;
    private boolean takesNewBoundary = true;

    /** Whether records have come and gone, so that bytes before {@link #next} may be elsewhere. */
    private boolean plainAgain;

    TcpInput(TcpSocket socket, Errors errors, Consumer<ByteBuffer> onControl, Runnable onEnding) {
        this.errors = errors;
        this.onEnding = onEnding;
        this.socket = socket;
        this.onControl = onControl;
    }

    /** Watches for {@code candidate}, unless the stream has, or is about to reach, a boundary already. */
    public void expect(InputBoundary candidate) {
        if (isPlain() && takesNewBoundary) {
            boundary = candidate;
            remaining = 0;
        }
    }

    /** Makes later calls to {@link #expect} do nothing. */
    void expectNoBoundary() {
        takesNewBoundary = false;
    }

    /** The last record has been read, and the next byte is a plain one at {@code offset}. */
    void endRecords(long offset) {
        plainAgain = true;
        boundary = null;
        record = null;
        remaining = 0;
        next = offset;
    }

    /** Sets the protocol of the messages between records. With null, any such message is a violation. */
    public void useControl(@Nullable ControlProtocol protocol) {
        control = protocol;
    }

    @Nullable
    ControlProtocol control() {
        return control;
    }

    /** Notes that the peer may write to the socket of its own accord, which a close must allow for. */
    public void expectControl() {
        expectsControl = true;
    }

    boolean expectsControl() {
        return expectsControl;
    }

    /** Looks at the socket again without waiting for an event, as when the boundary has moved. */
    public void reconsider() {
        if (state == State.EMPTY) {
            state = State.READABLE;
        }
        if (record == null) {
            remaining = 0;
        }
    }

    /** Whether a FIN or a reset has arrived, even if bytes wait before it. */
    public boolean isEnding() {
        return state != State.EMPTY && state != State.READABLE;
    }

    /** Whether the boundary has been passed. */
    public boolean isFramed() {
        return record != null;
    }

    boolean isPlain() {
        return record == null && (boundary == null || boundary.isVoid());
    }

    /** Whether nothing is known to have arrived here: no byte, no part of a record, and no end. */
    boolean isQuiet() {
        return state == State.EMPTY && remaining == 0 && endOffset < 0 && message == null;
    }

    private boolean mayRead() {
        return state == State.READABLE || state == State.ENDING;
    }

    void onEvents(int events) {
        sawUrgent |= (events & FdSelector.URGENT) != 0;
        sawReset |= (events & FdSelector.ERROR) != 0;
        if (!isEnding() && (events & (FdSelector.PEER_SHUT_DOWN | FdSelector.HANG_UP | FdSelector.ERROR)) != 0) {
            beginEnding();
        } else if (state == State.EMPTY && (events & FdSelector.READABLE) != 0) {
            state = State.READABLE;
        }
    }

    private void beginEnding() {
        if (!isEnding()) {
            state = State.ENDING;
            onEnding.run();
        }
    }

    /** Whether the connection is known to be reset, even if bytes wait before that. */
    boolean isReset() {
        return sawReset || hasError() || errors.forRead() != null;
    }

    /** Puts {@code cause} behind the waiting bytes, where the socket itself would show a clean end. */
    void endWith(IOException cause) {
        if (!TcpSocket.isBrokenPipe(cause) && !hasError()) {
            errors.keepForRead(cause);
        }
    }

    /** Whether a control message, a header, the boundary, or repeats of bytes before {@code offset} may be next. */
    boolean needsSeek(long offset) {
        return message != null || (mayRead() && (!isAtPayload() || next < offset));
    }

    boolean isAtControl() {
        return message != null;
    }

    private boolean isAtPayload() {
        return remaining > 0 || isPlain();
    }

    /** Whether reading at {@code offset} could get anywhere. */
    boolean mayHave(long offset) {
        return mayRead() && !isAhead(offset);
    }

    /** Whether reading at {@code offset} would bring bytes, or find the end. It may ask the kernel. */
    boolean has(long offset) {
        return mayHave(offset) && isAtPayload() && next == offset && socket.isReadable();
    }

    /** Whether application bytes wait at the front of the socket, from {@code offset} on. */
    boolean hasPayload(long offset) {
        try {
            return mayRead() && isAtPayload() && next >= offset && socket.available() > 0;
        } catch (IOException e) {
            return false; // Then a read fails too, and reports it.
        }
    }

    /** As {@link LookAhead#find}, for whatever the socket holds. */
    long findGap(long offset, LongUnaryOperator inMemory) throws IOException {
        long end = inMemory.applyAsLong(offset);
        if (!mayRead() || !isAtPayload() || next > end) {
            return end;
        }
        int waiting = socket.available();
        long front = remaining > 0 ? Math.min(remaining, waiting) : waiting;
        end = inMemory.applyAsLong(Math.max(end, next + front));
        boolean headerFollows = front < waiting && (isFramed() || boundaryOffset() == next + front);
        return headerFollows ? lookAhead.find(socket, offset, end, front, inMemory) : end;
    }

    /** As {@link InputBoundary#offset}, for the boundary that is expected. */
    long boundaryOffset() {
        return boundary == null ? InputBoundary.UNKNOWN : boundary.offset();
    }

    /** See {@link ConnectionReader#skip}. */
    void skip(long count) {
        next += count;
        remaining = 0;
    }

    /** Whether the next bytes here come after {@code offset}, so that those between must come from a ring. */
    boolean isAhead(long offset) {
        return isEnded() ? Math.max(endOffset, next) > offset : isDataAhead(offset);
    }

    /** Whether a record has begun, or the last has ended, and the bytes that follow lie beyond {@code offset}. */
    boolean isDataAhead(long offset) {
        return next > offset && (plainAgain || (record != null && remaining > 0));
    }

    /** Whether the stream ended in an error, reported or not. */
    boolean hasError() {
        return state == State.FAILED;
    }

    /** Has an END record stand for the FIN, which the peer holds back. Control records may follow it. */
    void expectLateFin() {
        lateFin = true;
    }

    private boolean hasEndForFin() {
        return lateFin && endOffset >= 0;
    }

    boolean isEnded() {
        return state == State.ENDED || state == State.FAILED || hasEndForFin();
    }

    /** Whether the writer is known to have ended the stream on purpose, with no accepted byte left behind. */
    boolean isEndDeliberate() {
        boolean inHeader = record != null && record.position() > 0;
        return endOffset >= 0
                || plainAgain
                || (inHeader ? Records.type(requireNonNull(record)) == Records.DATA : isInside(Records.DATA));
    }

    /** Whether the stream stopped in the middle of bytes whose writes had succeeded. */
    boolean isReplayCutShort() {
        return isInside(Records.REPLAY);
    }

    private boolean isInside(byte type) {
        return record != null && remaining > 0 && payloadType == type;
    }

    /** Throws the error that ended the stream, if one did, the first time that it is called. */
    void reportError() throws IOException {
        if (hasError()) {
            errors.checkReadable();
        }
    }

    /** Reads the bytes at {@code offset} to the address {@code target}. Returns 0 if it cannot. */
    int read(long target, int length, long offset, StreamContext context) {
        seek(offset, context);
        return mayRead() && isAtPayload() && next == offset ? takePayload(target, length) : 0;
    }

    /** As {@link #read}, if the stream is plain, so that there is nothing to seek past. */
    int readIfPlain(long target, int length, long offset) {
        return mayRead() && isPlain() && next == offset ? takePayload(target, length) : 0;
    }

    /** Goes toward the byte at {@code offset}: it reads headers and drops repeats, but stops at a control record. */
    void seek(long offset, StreamContext context) {
        for (int reads = 0; reads < MAX_IDLE_READS && message == null && needsSeek(offset); reads++) {
            readToward(offset, context);
        }
    }

    /** As {@link #seek}, but it has the control records handled, and goes on behind them. */
    void takeControl(long offset, StreamContext context) {
        for (int reads = 0; reads < MAX_IDLE_READS && needsSeek(offset); reads++) {
            if (message == null) {
                readToward(offset, context);
            }
            ByteBuffer whole = message;
            if (whole != null) {
                message = null;
                onControl.accept(whole);
            }
        }
    }

    private void readToward(long offset, StreamContext context) {
        try {
            if (isAtPayload()) {
                takePayload(context.scratchAddress, (int) Math.min(offset - next, context.scratch.capacity()));
            } else if (record == null) {
                findBoundary(requireNonNull(boundary));
            } else {
                collect(record, context);
            }
        } catch (IOException e) {
            end(e);
        }
    }

    private int takePayload(long target, int length) {
        int count = receive(target, remaining > 0 ? (int) Math.min(remaining, length) : length);
        next += count;
        remaining = Math.max(0, remaining - count);
        return count;
    }

    private void findBoundary(InputBoundary expected) throws IOException {
        long plain = expected.plainBytes(socket, next, state == State.ENDING);
        if (plain == InputBoundary.REACHED) {
            boundary = null;
            record = ByteBuffer.allocate(Records.HEADER_SIZE);
        } else if (plain > 0) {
            remaining = plain;
        } else {
            state = State.EMPTY;
        }
    }

    private void collect(ByteBuffer partial, StreamContext context) throws Refusal {
        int count = receive(context.scratchAddress, partial.remaining());
        partial.put(partial.position(), context.scratch, 0, count).position(partial.position() + count);
        if (partial.hasRemaining()) {
            return;
        }
        if (partial.capacity() > Records.HEADER_SIZE) {
            record = ByteBuffer.allocate(Records.HEADER_SIZE);
            message = partial.flip();
        } else {
            onHeader(partial.clear());
        }
    }

    private void onHeader(ByteBuffer header) throws Refusal {
        byte type = Records.type(header);
        if (type == Records.DATA || type == Records.REPLAY) {
            int length = Records.length(header);
            long offset = Records.offset(header);
            if (length <= 0 || length > Records.MAX_PAYLOAD || !Records.isOffset(offset)) {
                throw Refusal.violation("a record has an impossible length or offset");
            }
            if (endOffset >= 0 && offset + length > endOffset) {
                throw Refusal.violation("a record has bytes beyond the end of its stream");
            }
            payloadType = type;
            remaining = length;
            next = offset;
        } else if (type == Records.END) {
            if (endOffset < 0) {
                endOffset = Math.max(0, Records.offset(header));
                if (lateFin) {
                    onEnding.run();
                }
            }
        } else {
            ByteBuffer begun = ByteBuffer.allocate(lengthOfMessage(header)).put(header.duplicate());
            if (begun.hasRemaining()) {
                record = begun;
            } else {
                message = begun.flip();
            }
        }
    }

    private int lengthOfMessage(ByteBuffer header) throws Refusal {
        byte type = Records.type(header);
        if (Records.isOfReturnToPlain(type)) {
            int length = Records.length(header);
            boolean fits = type == Records.UNREAD ? length > 0 && length <= Records.MAX_UNREAD_PAYLOAD : length == 0;
            if (!fits || endOffset >= 0) {
                throw Refusal.violation("a record has an impossible length, or follows the end of its stream");
            }
            return Records.HEADER_SIZE + length;
        }
        if (control == null) {
            throw Records.unknownType();
        }
        return control.lengthOf(header);
    }

    private int receive(long target, int limit) {
        int count;
        try {
            count = socket.read(target, limit);
        } catch (IOException e) {
            end(e);
            return 0;
        }
        if (count < 0) {
            beginEnding();
            end(errors.forRead());
            return 0;
        }
        if (count == 0 || (count < limit && state == State.READABLE && !sawUrgent)) {
            state = State.EMPTY;
        }
        return count;
    }

    /** Ends the stream, cleanly if there is no cause. A {@link Refusal} also resets the connection. */
    private void end(@Nullable IOException cause) {
        if (cause instanceof Refusal) {
            abort(cause);
            return;
        }
        if (cause == null || hasEndForFin()) {
            state = State.ENDED; // TCP's reader does not hear of a reset that follows a FIN.
        } else {
            errors.keepForRead(cause);
            state = State.FAILED;
        }
        onEnding.run();
    }

    /** Ends the stream with {@code cause}, and resets the connection. */
    void abort(IOException cause) {
        errors.keepForRead(cause);
        state = State.FAILED;
        message = null;
        socket.reset();
        onEnding.run();
    }
}
