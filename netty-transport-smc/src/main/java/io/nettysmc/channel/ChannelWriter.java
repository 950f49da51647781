package io.nettysmc.channel;

import static java.util.Objects.requireNonNull;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelOutboundBuffer;
import io.netty.channel.FileRegion;
import io.netty.util.ReferenceCountUtil;
import io.nettysmc.engine.SmcSocket;
import io.nettysmc.engine.linux.Gather;
import io.nettysmc.engine.stream.ConnectionWriter;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Moves flushed messages from a channel's outbound buffer into its socket. */
final class ChannelWriter implements Gather.Source, ChannelOutboundBuffer.MessageProcessor {

    private final SmcSocketChannel channel;
    private final SmcSocket socket;
    private final ConnectionWriter output;

    // Valid within one write.
    private @Nullable Gather gather;
    private long capacity;

    ChannelWriter(SmcSocketChannel channel, SmcSocket socket) {
        this.channel = channel;
        this.socket = socket;
        this.output = socket.writer();
    }

    /** Copies heap buffers as epoll does, at once, since programs that reuse them after {@code write} rely on it. */
    Object filter(Object message) {
        if (message instanceof ByteBuf buffer) {
            if (DirectBuffers.isWritableInPlace(buffer)) {
                return buffer;
            }
            int length = buffer.readableBytes();
            ByteBuf copy = length == 0
                    ? Unpooled.EMPTY_BUFFER
                    : channel.alloc().directBuffer(length).writeBytes(buffer, buffer.readerIndex(), length);
            ReferenceCountUtil.safeRelease(buffer);
            return copy;
        }
        if (message instanceof FileRegion) {
            return message;
        }
        throw new UnsupportedOperationException(
                "unsupported message type: " + message.getClass().getSimpleName() + " (expected: ByteBuf, FileRegion)");
    }

    /** Writes up to {@code attempts} times. Whatever is left goes when the socket next wakes the channel. */
    void write(ChannelOutboundBuffer outbound, int attempts) throws IOException {
        int left = attempts;
        Object message;
        // A listener may close the channel, and with SO_LINGER its messages are not failed at once.
        while (channel.isUsable() && (message = outbound.current()) != null) {
            if (isSpent(message) && removeSpent(outbound, message)) {
                continue;
            }
            if (left-- == 0) {
                socket.wake();
                return;
            }
            long pending = outbound.totalPendingWriteBytes();
            long count;
            // Tested for the class, not for the interface: before Java 23, failing an interface's test is slow.
            if (message instanceof ByteBuf buffer) {
                count = output.tryDefer(pending) ? 0 : writeBuffers(outbound, buffer);
                if (count > 0) {
                    outbound.removeBytes(count);
                }
            } else {
                FileRegion region = (FileRegion) message;
                count = RegionWriter.write(region, channel, output, pending + RegionWriter.rest(region));
                if (count > 0) {
                    outbound.progress(count);
                }
            }
            if (count == 0 && !output.isWritable()) {
                return;
            }
        }
    }

    private static boolean isSpent(Object message) {
        return message instanceof ByteBuf buffer ? !buffer.isReadable() : RegionWriter.rest((FileRegion) message) <= 0;
    }

    /** As on epoll, empty buffers stay if bytes follow them, and succeed or fail with those. */
    private static boolean removeSpent(ChannelOutboundBuffer outbound, Object message) {
        if (message instanceof FileRegion) {
            return outbound.remove();
        }
        outbound.nioBuffers(1, 1);
        if (outbound.nioBufferCount() > 0) {
            return false;
        }
        outbound.removeBytes(0);
        return true;
    }

    private long writeBuffers(ChannelOutboundBuffer outbound, ByteBuf first) throws IOException {
        if (outbound.size() > 1 || !DirectBuffers.isContiguous(first)) {
            return output.write(this);
        }
        int length = first.readableBytes();
        return output.write(DirectBuffers.addressOf(first, first.readerIndex(), length), length);
    }

    @Override
    public void gather(Gather target, long bytes) {
        gather = target;
        capacity = bytes;
        try {
            channel.unsafe().outboundBuffer().forEachFlushedMessage(this);
        } catch (RuntimeException e) {
            throw e;
        } catch (Exception e) {
            throw new IllegalStateException(e); // Only our own processMessage runs, and it declares none.
        }
    }

    @Override
    public boolean processMessage(Object message) {
        Gather target = requireNonNull(gather);
        if (!(message instanceof ByteBuf buffer)) {
            return false;
        }
        DirectBuffers.gather(buffer, target);
        return !target.isFull() && target.bytes() < capacity;
    }
}
