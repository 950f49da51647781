package io.nettysmc.engine.stream;

import static java.util.Objects.requireNonNull;

import io.nettysmc.engine.linux.Memory;
import io.nettysmc.engine.linux.Rollback;
import io.nettysmc.engine.ring.Rings;
import io.nettysmc.engine.settings.SocketSettings;
import io.nettysmc.engine.status.Counter;
import java.io.IOException;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/** Puts the incoming stream in order, from the ring, from bytes saved out of earlier rings, and from TCP. */
final class Receiver {
    /** Bounds what a peer can make us hold by moving to a ring and back while the application is not reading. */
    private static final int MAX_SAVED = 4;

    /** The bytes that were unread in a ring, from the stream offset {@code start} on. */
    private record Saved(long start, Memory bytes, Runnable refund) {
        long end() {
            return start + bytes.size();
        }

        void release() {
            bytes.unmap();
            refund.run();
        }
    }

    private final TcpInput tcp;
    private final TcpSocket socket;
    private final SocketSettings settings;
    private final ArrayDeque<Saved> saved = new ArrayDeque<>(0);
    private @Nullable Rings rings;
    /** The stream offset of the next byte for the application. */
    private long offset;
    /** Whether bytes could have died with the writer, so that a bare FIN is no proof of the end. */
    private boolean needsEnd;

    private boolean finished;
    private boolean resetsOnClose;
    private long tcpBytes;

    /** SO_RCVBUF, once the input is ending. */
    private int receiveBufferSize;

    Receiver(TcpInput tcp, TcpSocket socket, SocketSettings settings) {
        this.socket = socket;
        this.settings = settings;
        this.tcp = tcp;
    }

    long offset() {
        return offset;
    }

    long tcpBytes() {
        return tcpBytes;
    }

    /** See {@link ConnectionReader#skip}. */
    void skip(long count) {
        offset += count;
        tcpBytes += count;
        tcp.skip(count);
    }

    /** How many bytes could be read without waiting. It may leave out those behind a control record or a boundary. */
    long available() throws IOException {
        return tcp.findGap(offset, this::pastMemory) - offset;
    }

    private long pastMemory(long from) {
        long end = from;
        for (Saved piece : saved) {
            end = piece.start <= end ? Math.max(end, piece.end()) : end;
        }
        return rings != null && rings.rx.offset() <= end ? Math.max(end, rings.rx.offset() + rings.rx.readable()) : end;
    }

    boolean canAttach() {
        return saved.size() < MAX_SAVED;
    }

    void attach(Rings attached) {
        rings = attached;
        needsEnd |= !attached.conduit().traits().sndbufIsPeerRmb();
        attached.readers.onRead(offset);
    }

    /** The peer will write no more. */
    void onInputEnd() {
        if (rings != null) {
            rings.onInputEnd();
        }
        if (receiveBufferSize == 0 && bytesInMemory() > 0) {
            try {
                receiveBufferSize = socket.get(TcpSocket.Option.RECEIVE_BUFFER);
            } catch (IOException ignored) {
                // Then the end shows once the bytes before it have been read.
            }
        }
    }

    /** Whether TCP's receive buffer would hold the unread bytes. If not, a FIN would still be waiting behind them. */
    boolean fitsReceiveBuffer() {
        return bytesInMemory() <= receiveBufferSize;
    }

    private long bytesInMemory() {
        long bytes = rings == null ? 0 : rings.rx.readable();
        for (Saved piece : saved) {
            bytes += piece.end() - Math.max(piece.start, offset);
        }
        return bytes;
    }

    /** Saves what is unread in the ring, which is about to be released. */
    void detach() throws IOException {
        dropRepeats();
        Rings leaving = requireNonNull(rings);
        rings = null;
        int length = leaving.rx.readable();
        if (length > 0) {
            try (Rollback rollback = new Rollback()) {
                Memory bytes = rollback.hold(Memory.allocate(length), Memory::unmap);
                Runnable refund = rollback.hold(leaving.conduit().charge(length), Runnable::run);
                saved.add(new Saved(leaving.rx.offset(), bytes, refund));
                rollback.commit();
                leaving.take(bytes.address(), length);
            }
            updateResetOnClose();
        }
    }

    boolean hasSaved() {
        return !saved.isEmpty();
    }

    /** Takes back the reads from {@code earlier} on, which were not the application's. */
    void rewind(long earlier) {
        offset = earlier;
        finished = false;
    }

    /** Says whether bytes are held elsewhere whose loss with the process must show as a reset. */
    void setResetOnClose(boolean reset) {
        resetsOnClose = reset;
        updateResetOnClose();
    }

    /** The kernel resets for a process that dies with unread bytes, and knows nothing of the saved ones. */
    private void updateResetOnClose() {
        socket.set(TcpSocket.Option.RESET_ON_CLOSE, resetsOnClose || hasSaved() || settings.linger == 0 ? 1 : 0);
    }

    /** Forgets the rings and everything unread. */
    void discard() {
        rings = null;
        saved.forEach(Saved::release);
        saved.clear();
    }

    /** Whether the next byte can only be the ring's next. */
    boolean isOnRingAlone() {
        return rings != null && rings.rx.offset() == offset && saved.isEmpty() && tcp.isQuiet();
    }

    /** Whether {@link #read} may return bytes, the end or an error. */
    boolean mayBeReadable() {
        if (isOnRingAlone()) {
            return requireNonNull(rings).rx.readable() > 0;
        }
        return ringHasNext() || tcp.mayHave(offset) || savedHasNext() || isAtEnd();
    }

    /** As {@link #mayBeReadable}, but exact. It may ask the kernel. */
    boolean isReadable() {
        return ringHasNext() || savedHasNext() || isAtEnd() || tcp.has(offset);
    }

    private boolean ringHasNext() {
        return rings != null && rings.rx.offset() <= offset && offset < rings.rx.offset() + rings.rx.readable();
    }

    private boolean savedHasNext() {
        Saved piece = saved.peek();
        return piece != null && piece.start <= offset;
    }

    /** Whether TCP has stopped short of the next byte, and no ring can still bring it. */
    private boolean isAtEnd() {
        boolean ahead = tcp.isAhead(offset);
        return (ahead || tcp.isEnded()) && !(ahead && rings != null && rings.state.mayReceive() && !tcp.hasError());
    }

    /** As {@link #read}, if only the ring or only plain TCP has bytes. Otherwise it returns 0. */
    int tryRead(long target, int length, StreamContext context) {
        Rings current = rings;
        if (current == null) {
            int count = saved.isEmpty() ? countTcp(tcp.readIfPlain(target, length, offset), context) : 0;
            offset += count;
            return count;
        }
        if (!isOnRingAlone()) {
            return 0;
        }
        int count = Math.min(current.rx.readable(), length);
        if (count > 0) {
            current.take(target, count);
            offset += count;
            current.readers.onRead(offset);
        }
        return count;
    }

    /**
     * Returns the number of bytes read to the address {@code target}: 0 if there are none yet or a control record comes
     * first, and -1 at the end.
     */
    int read(long target, int length, StreamContext context) throws IOException {
        int count = readMemory(target, length);
        if (count == 0) {
            count = countTcp(tcp.read(target, length, offset, context), context);
        }
        if (count == 0 && (tcp.isEnded() || tcp.isAhead(offset))) {
            if (rings != null) {
                rings.poll(); // The writer published to the ring before it wrote what TCP has just shown us.
            }
            count = readMemory(target, length);
            if (count == 0 && isAtEnd()) {
                return end();
            }
        }
        offset += count;
        if (rings != null) {
            rings.readers.onRead(offset);
        }
        dropRepeats();
        return count;
    }

    private int countTcp(int count, StreamContext context) {
        tcpBytes += count;
        context.counters.add(Counter.TCP_BYTES_RECEIVED, count);
        return count;
    }

    /** Goes up to the next byte or control record, and drops what has come twice. */
    void seek(StreamContext context) {
        tcp.seek(offset, context);
        dropRepeats();
    }

    /** As {@link #seek}, but it has the control records at the front handled. */
    void takeControl(StreamContext context) {
        tcp.takeControl(offset, context);
        dropRepeats();
    }

    /** Whether {@link #takeControl} has more to do. */
    boolean needsSeek() {
        return tcp.needsSeek(offset);
    }

    private void dropRepeats() {
        while (!saved.isEmpty() && saved.element().end() <= offset) {
            saved.remove().release();
            updateResetOnClose();
        }
        if (rings != null && rings.rx.readable() > 0 && rings.rx.offset() < offset) {
            rings.skip((int) Math.min(offset - rings.rx.offset(), rings.rx.readable()));
        }
    }

    private int readMemory(long target, int length) {
        dropRepeats();
        if (savedHasNext()) {
            Saved piece = saved.element();
            int count = (int) Math.min(piece.end() - offset, length);
            piece.bytes.copyOut((int) (offset - piece.start), target, count);
            return count;
        }
        if (rings == null || !ringHasNext()) {
            return 0;
        }
        int count = Math.min(rings.rx.readable(), length);
        rings.take(target, count);
        return count;
    }

    /** As on TCP, an error is reported once and the end from then on. */
    private int end() throws IOException {
        if (finished) {
            return -1;
        }
        finished = true;
        tcp.reportError();
        boolean gap = tcp.isAhead(offset) || !saved.isEmpty() || (rings != null && rings.rx.readable() > 0);
        if (!tcp.hasError() && (gap || tcp.isReplayCutShort() || (needsEnd && !tcp.isEndDeliberate()))) {
            throw new IOException("Connection reset by peer: its stream stopped without a proper end, so bytes that"
                    + " it wrote may be missing");
        }
        return -1;
    }

    /** Whether the peer is known to have sent bytes that the application has not read. */
    boolean hasUnread() {
        return ringHasNext() || savedHasNext() || tcp.isDataAhead(offset) || hasTcpPayload();
    }

    boolean hasTcpPayload() {
        return tcp.hasPayload(offset);
    }
}
