package io.nettysmc.testsuite.behaviour;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.DefaultMaxMessagesRecvByteBufAllocator;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;

/**
 * Answers each burst of messages with one of its own. It reads into one buffer and writes the same ones again and
 * again, so that whatever its loop allocates is the transport's doing, and not a pool's or the leak detector's.
 */
final class BurstExchange extends ChannelInboundHandlerAdapter {
    private final Channel channel;
    private final ByteBuf[] burst;
    private final int size;
    private int missing;
    private long answersLeft = Long.MAX_VALUE;
    private CompletableFuture<Void> done;

    /** Takes over the reading of {@code channel}. Call it on the channel's loop, before anything has been read. */
    BurstExchange(Channel channel, int messages, int size) {
        this.channel = channel;
        this.size = size;
        burst = new ByteBuf[messages];
        Arrays.setAll(burst, index -> untracked(size));
        missing = messages * size;
        channel.config().setRecvByteBufAllocator(new OneBuffer());
        channel.pipeline().addLast(this);
    }

    private static ByteBuf untracked(int size) {
        return Unpooled.wrappedBuffer(ByteBuffer.allocateDirect(size));
    }

    /** Fills the loop's pool of outbound entries, which keeps one new entry in eight and so fills slowly by itself. */
    Future<?> fillRecycler() {
        return channel.eventLoop().submit(() -> {
            for (int i = 0; i < 16 * burst.length; i++) {
                channel.write(Unpooled.EMPTY_BUFFER, channel.voidPromise());
            }
            channel.flush();
        });
    }

    /** Sends {@code count} bursts, each once the last has been answered. */
    Future<Void> sendBursts(int count) {
        CompletableFuture<Void> answered = new CompletableFuture<>();
        channel.eventLoop().execute(() -> {
            done = answered;
            answersLeft = count - 1;
            sendBurst();
        });
        return answered;
    }

    private void sendBurst() {
        for (ByteBuf message : burst) {
            channel.writeAndFlush(message.retain().setIndex(0, size), channel.voidPromise());
        }
    }

    @Override
    public void channelRead(ChannelHandlerContext ctx, Object message) {
        ByteBuf bytes = (ByteBuf) message;
        missing -= bytes.readableBytes();
        bytes.release();
        if (missing == 0) {
            missing = burst.length * size;
            if (answersLeft-- > 0) {
                sendBurst();
            } else {
                done.complete(null);
            }
        }
    }

    private static final class OneBuffer extends DefaultMaxMessagesRecvByteBufAllocator {
        private final ByteBuf buffer = untracked(8192);

        @Override
        @SuppressWarnings("deprecation") // The handle's type, which the interface still returns.
        public Handle newHandle() {
            return new MaxMessageHandle() {
                @Override
                public ByteBuf allocate(ByteBufAllocator unused) {
                    return buffer.retain().clear();
                }

                @Override
                public int guess() {
                    return buffer.capacity();
                }
            };
        }
    }
}
