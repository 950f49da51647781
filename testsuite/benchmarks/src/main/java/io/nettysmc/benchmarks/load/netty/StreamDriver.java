package io.nettysmc.benchmarks.load.netty;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.nettysmc.benchmarks.load.Messages;

/** Writes and flushes while the channel is writable. A round lasts until the server has counted its last byte. */
final class StreamDriver extends Driver {
    /** The writes between two turns of the event loop, for a transport that stays writable. */
    private static final int BATCH = 256;

    private final Runnable writeBatch = this::writeBatch;
    private final Payload payload;
    private final int size;
    private boolean waiting;
    private long sent;
    private long receipt;
    private int receiptBytes;

    StreamDriver(Payload payload) {
        this.payload = payload;
        size = payload.size();
    }

    @Override
    void begin() {
        sent = 0;
        receiptBytes = 0;
        writeBatch();
    }

    private void writeBatch() {
        Channel channel = context.channel();
        int count = 0;
        while (count < BATCH && channel.isWritable()) {
            context.writeAndFlush(payload.newBuffer(context));
            count++;
        }
        sent += count;
        if (round.isOver(System.nanoTime())) {
            sent++;
            context.writeAndFlush(context.alloc().ioBuffer(size).writeBytes(Messages.last(size)));
        } else if (channel.isWritable()) {
            context.executor().execute(writeBatch);
        } else {
            waiting = true;
        }
    }

    @Override
    public void channelWritabilityChanged(ChannelHandlerContext ctx) {
        if (waiting && ctx.channel().isWritable()) {
            waiting = false;
            // This event comes from inside a flush, where another flush would do nothing.
            ctx.executor().execute(writeBatch);
        }
    }

    @Override
    public void channelRead(ChannelHandlerContext ctx, Object message) {
        ByteBuf bytes = (ByteBuf) message;
        while (bytes.isReadable()) {
            receipt = (receipt << Byte.SIZE) | bytes.readUnsignedByte();
            receiptBytes++;
        }
        bytes.release();
        if (receiptBytes >= Long.BYTES) {
            Messages.checkReceipt(sent * size, receipt);
            round.count(sent);
            finish();
        }
    }
}
