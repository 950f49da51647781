package io.nettysmc.benchmarks.load.netty;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;

/** Sends a message whenever the last one has come back. */
final class PingPongDriver extends Driver {
    private final ByteBuf payload;
    private final int size;
    private final long limit;
    private long answered;
    private int missing;
    private long sentAt;

    /** A round ends early after {@code limit} exchanges. */
    PingPongDriver(ByteBuf payload, long limit) {
        this.payload = payload;
        this.limit = limit;
        size = payload.readableBytes();
    }

    @Override
    void begin() {
        answered = 0;
        send(System.nanoTime());
    }

    private void send(long now) {
        sentAt = now;
        missing = size;
        context.writeAndFlush(payload.retainedDuplicate(), context.voidPromise());
    }

    @Override
    public void channelRead(ChannelHandlerContext ctx, Object message) {
        ByteBuf bytes = (ByteBuf) message;
        missing -= bytes.readableBytes();
        bytes.release();
        if (missing > 0) {
            return;
        }
        if (missing < 0) {
            throw new IllegalStateException("More came back than was sent");
        }
        long now = System.nanoTime();
        round.record(now - sentAt);
        if (++answered == limit || round.isOver(now)) {
            finish();
        } else {
            send(now);
        }
    }
}
