package io.nettysmc.benchmarks.load.netty;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;

/** Sends a message whenever the last one has come back. */
final class PingPongDriver extends Driver {
    private Payload payload;
    private long limit;
    private long answered;
    private int missing;
    private long sentAt;

    /** It makes exchanges until each round is over. */
    PingPongDriver(Payload payload) {
        this.payload = payload;
        this.limit = Long.MAX_VALUE;
    }

    /** From the next round on, it sends {@code message}, and stops after {@code exchanges} of them. */
    void use(Payload message, long exchanges) {
        payload = message;
        limit = exchanges;
    }

    @Override
    void begin() {
        answered = 0;
        send(System.nanoTime());
    }

    private void send(long now) {
        sentAt = now;
        missing = payload.size();
        context.writeAndFlush(payload.newBuffer(context));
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
