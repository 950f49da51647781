package io.nettysmc.engine.connection;

import static java.util.Objects.requireNonNull;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.nettysmc.engine.ring.Rings;
import io.nettysmc.engine.status.Counter;
import java.io.IOException;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/** Puts the incoming stream in order, from the ring, from bytes saved out of earlier rings, and from TCP. */
final class Receiver {
    /** Bounds what a peer can make us hold by moving to a ring and back while the application is not reading. */
    private static final int MAX_SAVED = 4;

    private record Saved(long offset, ByteBuf bytes, Runnable refund) {
        void release() {
            bytes.release();
            refund.run();
        }
    }

    private final TcpInput tcp;
    private final ArrayDeque<Saved> saved = new ArrayDeque<>(0);
    private @Nullable Rings rings;
    /** The stream offset of the next byte for the application. */
    private long offset;
    /** Whether bytes could have died with the writer, so that a bare FIN is no proof of the end. */
    private boolean needsEnd;

    private boolean finished;
    private long tcpBytes;

    Receiver(TcpInput tcp) {
        this.tcp = tcp;
    }

    long offset() {
        return offset;
    }

    long tcpBytes() {
        return tcpBytes;
    }

    boolean canAttach() {
        return saved.size() < MAX_SAVED;
    }

    void attach(Rings attached) {
        rings = attached;
        needsEnd |= !attached.conduit().isDirect();
    }

    /** Saves what is unread in the ring, which is about to be released. */
    void detach() {
        Rings leaving = requireNonNull(rings);
        int length = leaving.readable();
        if (length > 0) {
            Saved piece = new Saved(
                    leaving.readOffset(),
                    Unpooled.buffer(length),
                    leaving.conduit().charge(length));
            leaving.take(piece.bytes, length);
            saved.add(piece);
        }
        rings = null;
    }

    /** Forgets the rings and everything unread. */
    void discard() {
        rings = null;
        saved.forEach(Saved::release);
        saved.clear();
    }

    /** Whether {@link #read} may return bytes, the end or an error. */
    boolean isReadable() {
        return ringHasNext() || tcp.mayHave(offset) || savedHasNext() || isAtEnd();
    }

    private boolean ringHasNext() {
        return rings != null && rings.readable() > 0 && rings.readOffset() <= offset;
    }

    private boolean savedHasNext() {
        Saved piece = saved.peek();
        return piece != null && piece.offset + piece.bytes.readerIndex() <= offset;
    }

    /** Whether TCP has stopped short of the next byte, and no ring can still bring it. */
    private boolean isAtEnd() {
        boolean ahead = tcp.isAhead(offset);
        return (ahead || tcp.isEnded()) && !(ahead && rings != null && rings.mayReceive() && !tcp.hasError());
    }

    /** Returns the number of bytes appended to {@code target}: 0 if there are none yet, and -1 at the end. */
    int read(ByteBuf target, Workspace workspace) throws IOException {
        int count = readMemory(target);
        if (count == 0) {
            count = tcp.read(target, offset, workspace.scratch);
            tcpBytes += count;
            workspace.counters.add(Counter.TCP_BYTES_RECEIVED, count);
        }
        if (count == 0 && (tcp.isEnded() || tcp.isAhead(offset))) {
            if (rings != null) {
                rings.poll(); // The writer published to the ring before it wrote what TCP has just shown us.
            }
            count = readMemory(target);
            if (count == 0 && isAtEnd()) {
                return end();
            }
        }
        offset += count;
        return count;
    }

    private int readMemory(ByteBuf target) {
        while (savedHasNext()) {
            Saved piece = saved.element();
            ByteBuf bytes = piece.bytes;
            bytes.readerIndex((int) Math.min(offset - piece.offset, bytes.writerIndex()));
            int count = Math.min(bytes.readableBytes(), target.writableBytes());
            target.writeBytes(bytes, count);
            if (!bytes.isReadable()) {
                saved.remove().release();
            }
            if (count > 0) {
                return count;
            }
        }
        if (rings == null || !ringHasNext()) {
            return 0;
        }
        long repeated = offset - rings.readOffset();
        if (repeated > 0) {
            rings.skip((int) Math.min(repeated, rings.readable()));
        }
        int count = Math.min(rings.readable(), target.writableBytes());
        rings.take(target, count);
        return count;
    }

    /** As on TCP, an error is reported once and the end from then on. */
    private int end() throws IOException {
        if (finished) {
            return -1;
        }
        finished = true;
        boolean reset = tcp.hasError();
        IOException error = tcp.takeError();
        if (error != null) {
            throw error;
        }
        boolean gap = tcp.isAhead(offset) || !saved.isEmpty() || (rings != null && rings.readable() > 0);
        if (!reset && (gap || tcp.isReplayCutShort() || (needsEnd && !tcp.isEndDeliberate()))) {
            throw new IOException("Connection reset by peer: its stream stopped without a proper end, so bytes that"
                    + " it wrote may be missing");
        }
        return -1;
    }

    /** Whether the peer has sent bytes that the application has not read. It may take one: call it only to close. */
    boolean hasUnread(Workspace workspace) {
        if (rings != null) {
            rings.poll();
        }
        ByteBuf probe = workspace.probe.clear();
        return readMemory(probe) > 0 || tcp.read(probe, offset, workspace.scratch) > 0 || tcp.isDataAhead(offset);
    }
}
