package io.nettysmc.benchmarks.load.netty;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import org.jspecify.annotations.Nullable;

/** A message as an application has it: a small one is encoded afresh each time, and a large one is kept. */
final class Payload {
    private static final int LARGE = 4096;

    private final byte[] bytes;
    private final @Nullable ByteBuf kept;

    Payload(byte[] bytes) {
        this.bytes = bytes;
        kept = bytes.length < LARGE ? null : Unpooled.directBuffer(bytes.length).writeBytes(bytes);
    }

    int size() {
        return bytes.length;
    }

    ByteBuf newBuffer(ChannelHandlerContext ctx) {
        return kept != null
                ? kept.retainedDuplicate()
                : ctx.alloc().buffer(bytes.length).writeBytes(bytes);
    }
}
