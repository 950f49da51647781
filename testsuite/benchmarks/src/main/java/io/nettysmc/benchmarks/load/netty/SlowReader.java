package io.nettysmc.benchmarks.load.netty;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.nettysmc.benchmarks.load.Messages;
import java.util.concurrent.locks.LockSupport;

/** Reads an endless stream, and blocks its loop after each read. Between rounds, back-pressure stops its writer. */
final class SlowReader extends Driver {
    private static final long PAUSE_NANOS = 100_000;

    private final int size;
    private int uncounted;

    /** It counts an operation for each {@code size} bytes. */
    SlowReader(int size) {
        this.size = size;
    }

    /** Takes the place of {@code earlier}, which is between rounds, and asks for the stream. */
    void takeOver(Driver earlier) {
        Channel channel = earlier.context.channel();
        channel.config().setAutoRead(false);
        channel.pipeline().replace(earlier, null, this);
        channel.writeAndFlush(channel.alloc().ioBuffer().writeBytes(Messages.last(1)));
    }

    @Override
    void begin() {
        context.channel().config().setAutoRead(true);
    }

    @Override
    public void channelRead(ChannelHandlerContext ctx, Object message) {
        ByteBuf bytes = (ByteBuf) message;
        uncounted += bytes.readableBytes();
        bytes.release();
        round.count(uncounted / size);
        uncounted %= size;
        LockSupport.parkNanos(PAUSE_NANOS);
        if (round.isOver(System.nanoTime())) {
            ctx.channel().config().setAutoRead(false);
            finish();
        }
    }
}
