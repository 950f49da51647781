package io.nettysmc.testsuite.faults;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ManualIoEventLoop;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.nettysmc.channel.SmcSocketChannel;
import io.nettysmc.testsuite.support.Sequence;
import java.util.ArrayList;
import java.util.List;

/** One end of a connection, with a loop that the test turns. It notes what its application is told. */
final class Party extends ChannelInboundHandlerAdapter {
    final ManualIoEventLoop loop;
    private final boolean victim;
    private final Sequence output = new Sequence();
    private final Sequence input = new Sequence();
    private final List<Throwable> errors = new ArrayList<>();

    /** Null until it has connected, or has been accepted. */
    SmcSocketChannel channel;

    /** The bytes of the writes that have succeeded, and the number of writes that have not completed. */
    long accepted;

    int pendingWrites;
    boolean sawEnd;
    private AssertionError corruption;

    Party(ManualIoEventLoop loop, boolean victim) {
        this.loop = loop;
        this.victim = victim;
    }

    /** Anything that this throws would have ended a real event loop. */
    void turn() {
        if (victim) {
            Faults.whileArmed(loop::runNow);
        } else {
            loop.runNow();
        }
    }

    /** Does something as the application, which sees what that throws. */
    void act(Runnable action) {
        loop.execute(() -> {
            try {
                action.run();
            } catch (RuntimeException | OutOfMemoryError e) {
                errors.add(e);
            }
        });
        turn();
    }

    ChannelFuture watch(ChannelFuture future) {
        return future.addListener(done -> {
            if (!done.isSuccess()) {
                errors.add(done.cause());
            }
        });
    }

    byte[] next(int length) {
        return output.next(length);
    }

    void write(int length) {
        write(channel.alloc().directBuffer(length).writeBytes(next(length)), length);
    }

    void write(Object message, int length) {
        pendingWrites++;
        watch(channel.write(message)).addListener(done -> {
            pendingWrites--;
            accepted += done.isSuccess() ? length : 0;
        });
    }

    long sent() {
        return output.position();
    }

    long received() {
        if (corruption != null) {
            throw corruption;
        }
        return input.position();
    }

    boolean hasFailed() {
        return !errors.isEmpty();
    }

    @Override
    public void channelActive(ChannelHandlerContext ctx) {
        channel = (SmcSocketChannel) ctx.channel();
    }

    @Override
    public void channelRead(ChannelHandlerContext ctx, Object message) {
        ByteBuf buffer = (ByteBuf) message;
        try {
            input.verify(buffer.nioBuffer());
        } catch (AssertionError e) {
            corruption = e;
        } finally {
            buffer.release();
        }
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext ctx, Object event) {
        sawEnd |= event instanceof ChannelInputShutdownEvent;
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext ctx, Throwable cause) {
        errors.add(cause);
    }

    @Override
    public String toString() {
        return (channel == null ? "no channel" : channel + " " + channel.snapshot()) + ", accepted " + accepted + ", "
                + errors;
    }
}
