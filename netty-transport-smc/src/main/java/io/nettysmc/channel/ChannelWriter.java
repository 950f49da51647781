package io.nettysmc.channel;

import static java.util.Objects.requireNonNull;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelOutboundBuffer;
import io.netty.channel.DefaultFileRegion;
import io.netty.channel.FileRegion;
import io.netty.channel.unix.UnixChannelUtil;
import io.netty.util.ReferenceCountUtil;
import io.netty.util.internal.StringUtil;
import io.nettysmc.engine.connection.Connection;
import io.nettysmc.engine.connection.Gather;
import io.nettysmc.engine.linux.TcpCalls;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.WritableByteChannel;
import org.jspecify.annotations.Nullable;

/** Moves flushed messages from a channel's outbound buffer into its connection. */
final class ChannelWriter implements ChannelOutboundBuffer.MessageProcessor {
    private static final int FILE_CHUNK = 64 * 1024;

    private final SmcSocketChannel channel;
    private final Connection connection;

    // Valid within one write.
    private @Nullable Gather gather;
    private long capacity;

    ChannelWriter(SmcSocketChannel channel, Connection connection) {
        this.channel = channel;
        this.connection = connection;
    }

    /** Copies heap buffers as epoll does, at once, since programs that reuse them after {@code write} rely on it. */
    Object filter(Object message) {
        if (message instanceof ByteBuf buffer) {
            if (!UnixChannelUtil.isBufferCopyNeededForWrite(buffer)) {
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
        throw new UnsupportedOperationException("unsupported message type: " + StringUtil.simpleClassName(message)
                + " (expected: ByteBuf, FileRegion)");
    }

    /** Writes up to {@code attempts} times. Whatever is left goes when the connection next wakes the channel. */
    void write(ChannelOutboundBuffer outbound, Gather shared, int attempts) throws IOException {
        int left = attempts;
        Object message;
        // A listener may close the channel, and with SO_LINGER its messages are not failed at once.
        while (channel.isUsable() && (message = outbound.current()) != null) {
            if (isSpent(message) && removeSpent(outbound, message)) {
                continue;
            }
            if (left-- == 0) {
                connection.wake();
                return;
            }
            long pending = outbound.totalPendingWriteBytes();
            // Tested for the class, not for the interface: before Java 23, failing an interface's test is slow.
            capacity = connection.writeCapacity(
                    message instanceof ByteBuf ? pending : pending + rest((FileRegion) message));
            if (capacity == 0) {
                return;
            }
            if (message instanceof ByteBuf buffer) {
                outbound.removeBytes(writeBuffers(outbound, buffer, shared));
            } else {
                long count = writeRegion((FileRegion) message);
                if (count > 0) {
                    outbound.progress(count);
                }
            }
        }
    }

    private static boolean isSpent(Object message) {
        return message instanceof ByteBuf buffer ? !buffer.isReadable() : rest((FileRegion) message) <= 0;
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

    private static long rest(FileRegion region) {
        return region.count() - region.transferred();
    }

    private long writeBuffers(ChannelOutboundBuffer outbound, ByteBuf first, Gather buffers) throws IOException {
        if (outbound.size() == 1) {
            return connection.write(first);
        }
        gather = buffers;
        try {
            outbound.forEachFlushedMessage(this);
            return connection.write(buffers);
        } catch (IOException | RuntimeException e) {
            throw e;
        } catch (Exception e) {
            throw new IllegalStateException(e); // Only our own processMessage runs, and it declares none.
        } finally {
            buffers.clear();
        }
    }

    @Override
    public boolean processMessage(Object message) {
        Gather buffers = requireNonNull(gather);
        return message instanceof ByteBuf buffer && buffers.add(buffer) && buffers.bytes() < capacity;
    }

    private long writeRegion(FileRegion region) throws IOException {
        if (region instanceof DefaultFileRegion plain) {
            plain.open();
            FileChannel file = channel.fileOf(plain);
            if (file != null && UnixChannelUtil.isFileChannelImpl(file)) {
                long count = connection.isPlain() ? connection.sendFile(plain, file) : copyFile(plain, file);
                if (count == 0) {
                    channel.checkFileSize(plain);
                }
                return count;
            }
        }
        return region.transferTo(new RegionSink(region), region.transferred());
    }

    /** The JDK would pass the file through the heap, 8 KiB at a time. */
    private long copyFile(DefaultFileRegion region, FileChannel file) throws IOException {
        int length = (int) Math.min(Math.min(capacity, FILE_CHUNK), rest(region));
        ByteBuf chunk = channel.alloc().directBuffer(length);
        try {
            if (chunk.writeBytes(file, region.position() + region.transferred(), length) <= 0) {
                return 0;
            }
            long count = connection.write(chunk);
            TcpCalls.advance(region, count);
            return count;
        } finally {
            chunk.release();
        }
    }

    /** What any other region transfers itself to. */
    private final class RegionSink implements WritableByteChannel {
        private long pending;

        RegionSink(FileRegion region) {
            pending = rest(region);
        }

        @Override
        public int write(ByteBuffer source) throws IOException {
            int length = (int) Math.min(source.remaining(), connection.writeCapacity(pending));
            if (length == 0) {
                return 0;
            }
            ByteBuffer part =
                    source.slice(source.position(), source.isDirect() ? length : Math.min(length, FILE_CHUNK));
            ByteBuf buffer = part.isDirect()
                    ? Unpooled.wrappedBuffer(part)
                    : channel.alloc().directBuffer(part.remaining()).writeBytes(part);
            try {
                int count = (int) connection.write(buffer);
                source.position(source.position() + count);
                pending -= count;
                return count;
            } finally {
                buffer.release();
            }
        }

        @Override
        public boolean isOpen() {
            return channel.isOpen();
        }

        /** The channel is the pipeline's to close. */
        @Override
        public void close() {}
    }
}
