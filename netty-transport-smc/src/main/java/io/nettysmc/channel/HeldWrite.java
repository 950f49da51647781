package io.nettysmc.channel;

import static java.util.Objects.requireNonNull;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelOutboundBuffer;
import io.netty.channel.ChannelPromise;
import io.netty.channel.DefaultChannelPromise;
import io.netty.channel.DefaultMessageSizeEstimator;
import io.netty.util.ReferenceCountUtil;
import io.nettysmc.engine.SmcSocket;
import org.jspecify.annotations.Nullable;

/**
 * Keeps one small write out of the {@link ChannelOutboundBuffer} while nothing else is queued, so that its flush can
 * put it straight into the ring or the TCP socket, which saves the queue's bookkeeping. The write is
 * {@linkplain #queue queued} after all before anything could notice that it is missing. Only the channel's loop changes
 * this object.
 */
final class HeldWrite {
    /** Beside a larger copy, the queue's cost is nothing. */
    private static final int MAX_BYTES = 16 * 1024;

    /** What Netty adds to each message's size. */
    private static final int OVERHEAD = Integer.getInteger("io.netty.transport.outboundBufferEntrySizeOverhead", 96);

    private enum State {
        EMPTY,
        HOLDING,
        /** Its promise's listeners are running. */
        COMPLETING,
        /** One of them has looked at the queue, where an empty entry now stands for the write until they are done. */
        COMPLETING_IN_QUEUE
    }

    private final SmcSocketChannel channel;
    private final Channel.Unsafe unsafe;
    private final SmcSocket socket;
    private State state = State.EMPTY;
    private @Nullable ByteBuf buffer;
    private @Nullable ChannelPromise promise;
    private int length;

    /**
     * Whether the outbound buffer may have entries that await a flush. Its size leaves those out, and its pending
     * bytes do not tell, since a file region, an empty buffer or whatever an estimator chooses can count as none.
     */
    private boolean hasUnflushed;

    /** The outbound buffer while the state is COMPLETING_IN_QUEUE. A close takes it away from the channel. */
    private @Nullable ChannelOutboundBuffer queueOfPlaceholder;

    /** {@code unsafe} is Netty's own, not the {@link DeferringUnsafe} that calls this class. */
    HeldWrite(SmcSocketChannel channel, Channel.Unsafe unsafe, SmcSocket socket) {
        this.channel = channel;
        this.unsafe = unsafe;
        this.socket = socket;
    }

    void write(Object message, ChannelPromise future) {
        if (state == State.EMPTY && message instanceof ByteBuf bytes && mayHold(bytes, future)) {
            state = State.HOLDING;
            buffer = bytes;
            promise = future;
            length = bytes.readableBytes();
        } else {
            queue();
            enqueue(message, future);
        }
    }

    private void enqueue(Object message, ChannelPromise future) {
        hasUnflushed = true;
        unsafe.write(message, future);
    }

    private boolean mayHold(ByteBuf bytes, ChannelPromise future) {
        if (hasUnflushed || !socket.isEstablished() || channel.isInFlush()) {
            return false;
        }
        ChannelOutboundBuffer outbound = unsafe.outboundBuffer();
        return outbound != null
                && outbound.isEmpty()
                && outbound.totalPendingWriteBytes() == 0
                && bytes.isReadable()
                && bytes.readableBytes()
                        <= Math.min(MAX_BYTES, channel.config().getWriteBufferHighWaterMark() - OVERHEAD)
                && (future.getClass() == DefaultChannelPromise.class || future.isVoid())
                && channel.config().getMessageSizeEstimator() == DefaultMessageSizeEstimator.DEFAULT
                && DirectBuffers.isWritableInPlace(bytes)
                && DirectBuffers.isContiguous(bytes);
    }

    void flush() {
        if (state != State.HOLDING || !trySend()) {
            queue();
            hasUnflushed = false;
            unsafe.flush();
        }
    }

    private boolean trySend() {
        ByteBuf bytes = requireNonNull(buffer);
        ChannelPromise future = requireNonNull(promise);
        if (!socket.isEstablished()
                || bytes.refCnt() == 0
                || bytes.readableBytes() != length
                || !future.setUncancellable()) {
            return false;
        }
        int count = socket.writer().tryWrite(DirectBuffers.addressOf(bytes, bytes.readerIndex(), length), length);
        if (count < length) {
            bytes.skipBytes(count);
            return false;
        }
        socket.writer().countFlush();
        forget(State.COMPLETING);
        try {
            ReferenceCountUtil.safeRelease(bytes);
            future.trySuccess();
        } finally {
            finishCompleting();
        }
        return true;
    }

    private void forget(State next) {
        state = next;
        buffer = null;
        promise = null;
    }

    /** As in Netty's own flush, the write's bytes count until now, and what the listeners have flushed follows. */
    private void finishCompleting() {
        ChannelOutboundBuffer outbound = queueOfPlaceholder;
        if (outbound == null) {
            state = State.EMPTY;
            return;
        }
        queueOfPlaceholder = null;
        if (outbound.isEmpty()) {
            // A listener has closed the output, which drops entries silently. This removal may change the writability.
            addPlaceholder(outbound);
        }
        outbound.remove();
        state = State.EMPTY;
        channel.resumeFlush();
    }

    /** Whether a flush is under way, so that another must only mark its messages. */
    boolean isFlushing() {
        return state == State.COMPLETING || state == State.COMPLETING_IN_QUEUE;
    }

    /** Makes the outbound buffer what it would have been without this class. */
    void queue() {
        if (state == State.HOLDING) {
            ByteBuf bytes = requireNonNull(buffer);
            ChannelPromise future = requireNonNull(promise);
            forget(State.EMPTY);
            enqueue(bytes, future);
        } else if (state == State.COMPLETING) {
            state = State.COMPLETING_IN_QUEUE;
            ChannelOutboundBuffer outbound = unsafe.outboundBuffer();
            queueOfPlaceholder = outbound;
            addPlaceholder(outbound);
        }
    }

    private void addPlaceholder(ChannelOutboundBuffer outbound) {
        outbound.addMessage(Unpooled.EMPTY_BUFFER, length, unsafe.voidPromise());
        outbound.addFlush();
    }

    /** The pending bytes that the outbound buffer does not count. Another thread may see an old value. */
    int uncountedBytes() {
        return state == State.HOLDING || state == State.COMPLETING ? length + OVERHEAD : 0;
    }
}
