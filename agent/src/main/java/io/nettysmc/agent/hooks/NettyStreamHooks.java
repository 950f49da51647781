package io.nettysmc.agent.hooks;

import io.nettysmc.agent.emulation.Descriptors;
import io.nettysmc.agent.emulation.Ranges;
import io.nettysmc.engine.linux.AddressSpace;
import io.nettysmc.engine.linux.ErrnoException;
import io.nettysmc.engine.linux.Pipe;
import io.nettysmc.engine.linux.PrivateFields;
import io.nettysmc.engine.status.Log;
import java.io.IOException;
import java.nio.ByteBuffer;

/**
 * The hooks under the streams of Netty's epoll. As its natives do, they return a count or {@code -errno}, and Netty
 * words the error. None throws, but for {@link #beforePassing}.
 */
public final class NettyStreamHooks {
    private NettyStreamHooks() {}

    public static boolean beforeUse(int fd) {
        return Descriptors.beforeUse(fd);
    }

    public static int readBuffer(int fd, ByteBuffer buffer, int position, int limit) {
        try {
            return readAddress(fd, startOf(buffer), position, limit);
        } catch (Throwable t) {
            return failure(fd, t);
        }
    }

    public static int readAddress(int fd, long address, int position, int limit) {
        try {
            return readResult(Descriptors.adopted(fd).read(address + position, limit - position));
        } catch (Throwable t) {
            return failure(fd, t);
        }
    }

    public static int writeBuffer(int fd, ByteBuffer buffer, int position, int limit) {
        try {
            return writeAddress(fd, startOf(buffer), position, limit);
        } catch (Throwable t) {
            return failure(fd, t);
        }
    }

    public static int writeAddress(int fd, long address, int position, int limit) {
        try {
            return (int)
                    writeResult(Descriptors.adopted(fd).write(address + position, limit - position), limit > position);
        } catch (Throwable t) {
            return failure(fd, t);
        }
    }

    public static long writeBuffers(int fd, ByteBuffer[] buffers, int offset, int count, long maxBytes) {
        try {
            return write(fd, new Buffers(buffers, offset, count));
        } catch (Throwable t) {
            return failure(fd, t);
        }
    }

    public static long writeIovecs(int fd, long array, int count) {
        try {
            return write(fd, new Ranges.Iovecs(array, count));
        } catch (Throwable t) {
            return failure(fd, t);
        }
    }

    private static long write(int fd, Ranges ranges) throws IOException {
        long count = Descriptors.adopted(fd).write(ranges);
        return writeResult(count, count == 0 && ranges.length() > 0);
    }

    public static long sendFile(int fd, Object region, long start, long offset, long length) {
        try {
            // Netty takes 0 as it takes EAGAIN, having checked the file's size.
            long count = Descriptors.adopted(fd).sendFile(PrivateFields.fileOf(region), start + offset, length);
            PrivateFields.setTransferred(region, offset + count);
            return count;
        } catch (Throwable t) {
            return failure(fd, t);
        }
    }

    public static boolean beforeSplice(int from, long fromOffset, int to) {
        return Descriptors.beforeUse(from) || Descriptors.beforeUse(to);
    }

    /** One of the two is a pipe, as splice requires. */
    public static int splice(int from, long fromOffset, int to, long toOffset, long length) {
        try {
            return Descriptors.isAdopted(from)
                    ? readResult(Descriptors.adopted(from).spliceBuffer().readTo(new Pipe(to), length))
                    : (int) writeResult(Descriptors.adopted(to).spliceBuffer().writeFrom(new Pipe(from), length), true);
        } catch (Throwable t) {
            return failure(Descriptors.isAdopted(from) ? from : to, t);
        }
    }

    public static int shutdown(int fd, boolean input, boolean output) {
        try {
            Descriptors.adopted(fd).shutdown(input, output);
            return 0;
        } catch (Throwable t) {
            return failure(fd, t);
        }
    }

    /**
     * The descriptor {@code fd} is about to go to another process, by the Unix socket {@code carrier}. If it cannot,
     * Netty fails the write with this exception, which says more than an errno could.
     */
    public static void beforePassing(int carrier, int fd) throws IOException {
        try {
            Descriptors.giveBack(fd, carrier);
        } catch (Throwable t) {
            if (!(t instanceof IOException)) {
                Descriptors.onFault(fd, t);
            }
            throw new IOException("The SMC agent cannot return the connection to plain TCP, so its descriptor was not"
                    + " passed: " + Log.describe(t));
        }
    }

    private static long startOf(ByteBuffer buffer) {
        return AddressSpace.addressOf(buffer) - buffer.position();
    }

    private static int readResult(int count) {
        return count == 0 ? -ErrnoException.EAGAIN : Math.max(0, count);
    }

    private static long writeResult(long count, boolean offered) {
        return count == 0 && offered ? -ErrnoException.EAGAIN : count;
    }

    /** What has no errno, such as a peer's violation, ends the connection as a reset does. */
    private static int failure(int fd, Throwable cause) {
        if (!(cause instanceof IOException)) {
            Descriptors.onFault(fd, cause);
        }
        return -(cause instanceof ErrnoException error ? error.errno() : ErrnoException.ECONNRESET);
    }

    @SuppressWarnings("ArrayRecordComponent") // It lives for one call.
    private record Buffers(ByteBuffer[] buffers, int offset, int count) implements Ranges {
        @Override
        public long address(int index) {
            return AddressSpace.addressOf(buffers[offset + index]);
        }

        @Override
        public int length(int index) {
            return buffers[offset + index].remaining();
        }
    }
}
