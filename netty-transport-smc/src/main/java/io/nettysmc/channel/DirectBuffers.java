package io.nettysmc.channel;

import io.netty.buffer.ByteBuf;
import io.nettysmc.engine.linux.AddressSpace;
import io.nettysmc.engine.linux.Gather;
import java.nio.ByteBuffer;

/** Gives the engine the addresses of the bytes in Netty's direct buffers. */
final class DirectBuffers {
    /** IOV_MAX. A buffer with more parts is copied, as it is on epoll. */
    private static final int MAX_PARTS = 1024;

    private DirectBuffers() {}

    /** Whether a buffer's bytes can be written from where they are. */
    static boolean isWritableInPlace(ByteBuf buffer) {
        return buffer.hasMemoryAddress() || (buffer.isDirect() && buffer.nioBufferCount() <= MAX_PARTS);
    }

    static boolean isContiguous(ByteBuf buffer) {
        return buffer.hasMemoryAddress() || buffer.nioBufferCount() == 1;
    }

    /** The address of a range of a contiguous buffer. */
    static long addressOf(ByteBuf buffer, int index, int length) {
        return buffer.hasMemoryAddress()
                ? buffer.memoryAddress() + index
                : AddressSpace.addressOf(buffer.internalNioBuffer(index, length));
    }

    /** Adds the readable bytes, or as many as there is room for. */
    static void gather(ByteBuf buffer, Gather target) {
        int length = buffer.readableBytes();
        if (length == 0) {
            return;
        }
        if (isContiguous(buffer)) {
            target.add(addressOf(buffer, buffer.readerIndex(), length), length);
            return;
        }
        for (ByteBuffer part : buffer.nioBuffers()) {
            if (part.hasRemaining() && !target.isFull()) {
                target.add(AddressSpace.addressOf(part), part.remaining());
            }
        }
    }
}
