package io.nettysmc.agent.hooks;

import static io.nettysmc.agent.emulation.Streams.AGAIN;
import static io.nettysmc.agent.emulation.Streams.KERNEL;

import io.nettysmc.agent.emulation.Call;
import io.nettysmc.agent.emulation.Controls;
import io.nettysmc.agent.emulation.Descriptors;
import io.nettysmc.agent.emulation.Streams;
import io.nettysmc.engine.linux.AddressSpace;
import io.nettysmc.engine.linux.ErrnoException;
import io.nettysmc.engine.linux.Pipe;
import io.nettysmc.engine.linux.PrivateFields;
import io.nettysmc.engine.shared.Ranges;
import io.nettysmc.engine.shared.SharedSocket;
import io.nettysmc.engine.status.Log;
import java.io.IOException;
import java.nio.ByteBuffer;

/**
 * The hooks under the streams of Netty's epoll. As its natives do, they return a count or {@code -errno}, and Netty
 * words the error, or else they return as {@link Streams} says. None throws, but for {@link #beforePassing}.
 */
public final class NettyStreamHooks {
    private static final int END = -1;

    private NettyStreamHooks() {}

    public static long readBuffer(int fd, ByteBuffer buffer, int position, int limit) {
        SharedSocket socket = Streams.beginRead(fd);
        try {
            return socket == null ? KERNEL : read(socket, startOf(buffer) + position, limit - position);
        } catch (Throwable t) {
            return failure(fd, t);
        }
    }

    public static long readAddress(int fd, long address, int position, int limit) {
        SharedSocket socket = Streams.beginRead(fd);
        try {
            return socket == null ? KERNEL : read(socket, address + position, limit - position);
        } catch (Throwable t) {
            return failure(fd, t);
        }
    }

    private static long read(SharedSocket socket, long address, int length) throws IOException {
        return readResult(socket.stream().read(address, length, /* forSplice= */ false));
    }

    public static void afterRead(long result, int fd) {
        Streams.end(fd, Call.READ, result);
    }

    public static long writeBuffer(int fd, ByteBuffer buffer, int position, int limit) {
        SharedSocket socket = Streams.beginWrite(fd);
        try {
            return socket == null ? KERNEL : write(socket, startOf(buffer) + position, limit - position);
        } catch (Throwable t) {
            return failure(fd, t);
        }
    }

    public static long writeAddress(int fd, long address, int position, int limit) {
        SharedSocket socket = Streams.beginWrite(fd);
        try {
            return socket == null ? KERNEL : write(socket, address + position, limit - position);
        } catch (Throwable t) {
            return failure(fd, t);
        }
    }

    private static long write(SharedSocket socket, long address, int length) throws IOException {
        return writeResult(socket.stream().write(address, length, /* blocks= */ false), length > 0);
    }

    public static long writeBuffers(int fd, ByteBuffer[] buffers, int offset, int count) {
        SharedSocket socket = Streams.beginWrite(fd);
        try {
            return socket == null ? KERNEL : write(socket, new Buffers(buffers, offset, count));
        } catch (Throwable t) {
            return failure(fd, t);
        }
    }

    public static long writeIovecs(int fd, long array, int count) {
        SharedSocket socket = Streams.beginWrite(fd);
        try {
            return socket == null ? KERNEL : write(socket, new Ranges.Iovecs(array, count));
        } catch (Throwable t) {
            return failure(fd, t);
        }
    }

    private static long write(SharedSocket socket, Ranges ranges) throws IOException {
        long count = socket.stream().write(ranges, /* blocks= */ false);
        return writeResult(count, count == 0 && ranges.length() > 0);
    }

    public static long sendFile(int fd, Object region, long start, long offset, long length) {
        SharedSocket socket = Streams.beginWrite(fd);
        if (socket == null) {
            return KERNEL;
        }
        try {
            // Netty takes 0 as it takes EAGAIN, having checked the file's size.
            long count = socket.stream().sendFile(PrivateFields.fileOf(region), start + offset, length, false);
            if (count != AGAIN) {
                PrivateFields.setTransferred(region, offset + count);
            }
            return count;
        } catch (Throwable t) {
            return failure(fd, t);
        }
    }

    public static void afterWrite(long result, int fd) {
        Streams.end(fd, Call.WRITE, result);
    }

    /** One of the two is a pipe, as splice requires. */
    public static long splice(int from, long fromOffset, int to, long toOffset, long length) {
        SharedSocket source = Streams.beginRead(from);
        SharedSocket target = source == null ? Streams.beginWrite(to) : null;
        try {
            if (source != null) {
                return readResult(Streams.spliceBuffer(from).read(source.stream(), new Pipe(to), length));
            }
            if (target == null) {
                return KERNEL;
            }
            Streams.end(from, Call.READ, 0);
            return writeResult(Streams.spliceBuffer(to).write(target.stream(), new Pipe(from), length), true);
        } catch (Throwable t) {
            return failure(source != null ? from : to, t);
        }
    }

    public static void afterSplice(long result, int from, long fromOffset, int to) {
        afterRead(result, from);
        afterWrite(result, to);
    }

    public static long shutdown(int fd, boolean input, boolean output) {
        try {
            return Controls.shutdown(fd, input, output);
        } catch (Throwable t) {
            return failure(fd, t);
        }
    }

    public static void afterShutdown(long result, int fd) {
        Controls.end(fd);
    }

    /**
     * The descriptor {@code fd} is about to go to another process, by the Unix socket {@code carrier}. If it cannot,
     * Netty fails the write with this exception, which says more than an errno could.
     */
    public static void beforePassing(int carrier, int fd) throws IOException {
        try {
            Descriptors.beforePassing(fd);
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
        return count == 0 ? -ErrnoException.EAGAIN : count == END ? 0 : count;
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
