package io.nettysmc.channel;

import io.netty.buffer.ByteBuf;
import io.netty.channel.DefaultFileRegion;
import io.netty.channel.FileRegion;
import io.nettysmc.engine.linux.AddressSpace;
import io.nettysmc.engine.linux.PrivateFields;
import io.nettysmc.engine.stream.ConnectionWriter;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.WritableByteChannel;

/**
 * Writes file regions. Through {@link FileRegion#transferTo} the JDK would pass a file through the heap, 8 KiB at a
 * time, and not every release of Netty offers a region's file. So this reads and updates the two fields of
 * {@link DefaultFileRegion} that epoll's library does, and uses {@code transferTo} wherever they are not found.
 */
final class RegionWriter {
    private static final int MAX_COPY = 64 * 1024;

    private RegionWriter() {}

    static long rest(FileRegion region) {
        return region.count() - region.transferred();
    }

    /** Returns the number of bytes that the socket took. */
    static long write(FileRegion region, SmcSocketChannel channel, ConnectionWriter output, long pending)
            throws IOException {
        if (output.tryDefer(pending)) {
            return 0;
        }
        if (region instanceof DefaultFileRegion plain) {
            plain.open();
            int file = PrivateFields.fileOf(plain);
            if (file != PrivateFields.UNKNOWN) {
                long count = output.sendFile(file, plain.position() + plain.transferred(), rest(plain));
                PrivateFields.setTransferred(plain, plain.transferred() + count);
                if (count == 0 && output.isWritable()) {
                    channel.checkFileSize(plain);
                }
                return count;
            }
        }
        return region.transferTo(new Sink(channel, output, pending), region.transferred());
    }

    private static final class Sink implements WritableByteChannel {
        private final SmcSocketChannel channel;
        private final ConnectionWriter output;
        private long pending;

        Sink(SmcSocketChannel channel, ConnectionWriter output, long pending) {
            this.channel = channel;
            this.output = output;
            this.pending = pending;
        }

        @Override
        public int write(ByteBuffer source) throws IOException {
            if (!source.hasRemaining() || output.tryDefer(pending)) {
                return 0;
            }
            int count = (int)
                    (source.isDirect()
                            ? output.write(AddressSpace.addressOf(source), source.remaining())
                            : writeCopy(source));
            source.position(source.position() + count);
            pending -= count;
            return count;
        }

        private long writeCopy(ByteBuffer source) throws IOException {
            int length = Math.min(source.remaining(), MAX_COPY);
            ByteBuf copy = channel.alloc().directBuffer(length);
            try {
                copy.writeBytes(source.slice(source.position(), length));
                return output.write(DirectBuffers.addressOf(copy, copy.readerIndex(), length), length);
            } finally {
                copy.release();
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
