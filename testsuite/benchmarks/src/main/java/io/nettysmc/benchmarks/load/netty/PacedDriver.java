package io.nettysmc.benchmarks.load.netty;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import java.util.concurrent.TimeUnit;

/**
 * Sends messages on a schedule. A latency counts from when its message was due, so that a stall is charged to every
 * message that it delays.
 */
final class PacedDriver extends Driver {
    private final Runnable sendDue = this::sendDue;
    private final Payload payload;
    private final int size;
    private final int rate;
    private final boolean counted;
    private long first;
    private long sent;
    private long answered;
    private long receivedBytes;

    /** Unless {@code counted}, its messages give the round latencies, but are not among its operations. */
    PacedDriver(Payload payload, int rate, boolean counted) {
        this.counted = counted;
        this.payload = payload;
        this.rate = rate;
        size = payload.size();
    }

    @Override
    void begin() {
        sent = 0;
        answered = 0;
        receivedBytes = 0;
        first = System.nanoTime();
        if (round.isPaced()) {
            sendDue();
        } else {
            send();
        }
    }

    private long dueTime(long number) {
        return first + (long) (number * 1e9 / rate);
    }

    private boolean hasMore() {
        return sent == 0 || !round.isOver(round.isPaced() ? dueTime(sent) : System.nanoTime());
    }

    private void sendDue() {
        long now = System.nanoTime();
        while (hasMore() && dueTime(sent) - now <= 0) {
            send();
        }
        if (hasMore()) {
            context.executor().schedule(sendDue, dueTime(sent) - System.nanoTime(), TimeUnit.NANOSECONDS);
        }
    }

    private void send() {
        sent++;
        context.writeAndFlush(payload.newBuffer(context));
    }

    @Override
    public void channelRead(ChannelHandlerContext ctx, Object message) {
        ByteBuf bytes = (ByteBuf) message;
        receivedBytes += bytes.readableBytes();
        bytes.release();
        long now = System.nanoTime();
        while (answered < receivedBytes / size) {
            round.observe(now - dueTime(answered++));
            round.count(counted ? 1 : 0);
        }
        if (answered < sent) {
            return;
        }
        if (!hasMore()) {
            finish();
        } else if (!round.isPaced()) {
            send();
        }
    }
}
