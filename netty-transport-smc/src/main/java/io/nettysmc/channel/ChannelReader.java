package io.nettysmc.channel;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelPipeline;
import io.netty.channel.RecvByteBufAllocator;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.channel.socket.ChannelInputShutdownReadComplete;
import io.netty.channel.socket.SocketChannelConfig;
import io.netty.channel.unix.PreferredDirectByteBufAllocator;
import io.netty.util.UncheckedBooleanSupplier;
import io.nettysmc.engine.SmcSocket;
import io.nettysmc.engine.stream.ConnectionReader;
import java.io.IOException;

/** Moves bytes from a socket into its channel's pipeline, with the events that epoll's channels fire. */
final class ChannelReader {
    /** Bounds one turn of reading to the end, which ignores autoRead. A ring can hold far more than a socket. */
    private static final int MAX_BYTES_TO_END = 1024 * 1024;

    private final SmcSocketChannel channel;
    private final SmcSocket socket;
    private final ConnectionReader input;
    private final PreferredDirectByteBufAllocator directAllocator = new PreferredDirectByteBufAllocator();
    private final UncheckedBooleanSupplier mayHaveMore;

    /** Whether the input is shut down, by the peer or the application. Any thread reads it. */
    private volatile boolean shutDown;
    /** Whether the last event has been fired. */
    private boolean finished;
    /** Whether bytes have been delivered since the last {@code channelReadComplete}. */
    private boolean owesReadComplete;

    ChannelReader(SmcSocketChannel channel, SmcSocket socket) {
        this.channel = channel;
        this.socket = socket;
        this.input = socket.reader();
        this.mayHaveMore = input::mayBeReadable;
    }

    boolean isShutDown() {
        return shutDown;
    }

    /** The application's {@code shutdownInput}: what has arrived is still delivered, and the peer is told nothing. */
    void shutDown() {
        shutDown = true;
        socket.wake();
    }

    /** Whether {@link #read} has something to do. */
    boolean isDue() {
        if (finished) {
            return false;
        }
        if (shutDown) {
            return channel.config().isAllowHalfClosure();
        }
        // Once the peer has stopped writing, epoll reads to the end whatever autoRead says.
        return owesReadComplete || ((channel.isReading() || input.isHangUpVisible()) && input.mayBeReadable());
    }

    @SuppressWarnings("deprecation") // The handle's type, which Unsafe still returns.
    void read() {
        SocketChannelConfig config = channel.config();
        ChannelPipeline pipeline = channel.pipeline();
        RecvByteBufAllocator.ExtendedHandle handle =
                (RecvByteBufAllocator.ExtendedHandle) channel.unsafe().recvBufAllocHandle();
        handle.reset(config);
        directAllocator.updateAllocator(config.getAllocator());
        long delivered = 0;
        boolean ended = false;
        Throwable failure = null;
        try {
            int count;
            do {
                count = readOnce(handle, pipeline);
                delivered += Math.max(0, count);
            } while (count > 0 && continues(handle, delivered));
            if (count == 0 && readsToEnd() && input.mayBeReadable()) {
                // A control record is in the way. Epoll would reach the end in one go, so the next turn goes on.
                return;
            }
            ended = count < 0 || (count == 0 && shutDown);
        } catch (IOException e) {
            failure = NettyErrors.of(e);
            ended = true;
        } catch (Throwable t) {
            failure = t;
            ended = t instanceof OutOfMemoryError;
        }
        handle.readComplete();
        // The socket only said that it might be readable. If it was not, the pipeline gets no event.
        if (owesReadComplete || ended || failure != null) {
            owesReadComplete = false;
            pipeline.fireChannelReadComplete();
        }
        if (failure != null) {
            pipeline.fireExceptionCaught(failure);
        }
        if (ended) {
            onEnd(pipeline);
        }
        channel.stopReadingIfSatisfied();
    }

    private int readOnce(RecvByteBufAllocator.ExtendedHandle handle, ChannelPipeline pipeline) throws IOException {
        ByteBuf buffer = handle.allocate(directAllocator);
        int count = 0;
        try {
            handle.attemptedBytesRead(buffer.writableBytes());
            int index = buffer.writerIndex();
            int room = buffer.writableBytes();
            count = room > 0 ? input.read(DirectBuffers.addressOf(buffer, index, room), room) : 0;
        } finally {
            if (count <= 0) {
                buffer.release();
            }
        }
        handle.lastBytesRead(count);
        if (count > 0) {
            buffer.writerIndex(buffer.writerIndex() + count);
            handle.incMessagesRead(1);
            channel.readPending = false;
            owesReadComplete = true;
            pipeline.fireChannelRead(buffer);
        }
        return count;
    }

    private boolean continues(RecvByteBufAllocator.ExtendedHandle handle, long delivered) {
        if (!channel.isUsable() || (shutDown && !channel.config().isAllowHalfClosure())) {
            return false;
        }
        return readsToEnd() ? delivered < MAX_BYTES_TO_END : handle.continueReading(mayHaveMore);
    }

    private boolean readsToEnd() {
        return shutDown || input.isHangUpVisible();
    }

    private void onEnd(ChannelPipeline pipeline) {
        finished = true;
        channel.readPending = false;
        if (!channel.isUsable()) {
            return;
        }
        if (!shutDown) {
            if (!channel.config().isAllowHalfClosure()) {
                channel.unsafe().close(channel.unsafe().voidPromise());
                return;
            }
            shutDown = true;
            pipeline.fireUserEventTriggered(ChannelInputShutdownEvent.INSTANCE);
        }
        if (channel.isUsable()) {
            pipeline.fireUserEventTriggered(ChannelInputShutdownReadComplete.INSTANCE);
        }
    }
}
