package io.nettysmc.agent.hooks;

import io.nettysmc.agent.emulation.Descriptors;
import io.nettysmc.agent.emulation.Ranges;
import io.nettysmc.engine.linux.AddressSpace;
import io.nettysmc.engine.linux.ErrnoException;
import io.nettysmc.engine.linux.Pipe;
import io.nettysmc.engine.linux.SocketOptions;
import io.nettysmc.engine.status.Log;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.concurrent.TimeUnit;

/**
 * The hooks under Netty's epoll. As its natives do, they return a count or {@code -errno}, and Netty words the error.
 * None throws, but for {@link #beforePassing}.
 */
public final class NettyHooks {
    private NettyHooks() {}

    /** Netty gives every address as 16 bytes, IPv4's mapped. */
    @Hook
    public static void onConnect(Class<?> caller, int fd, boolean ipv6, byte[] address, int scope, int port) {
        try {
            if (NettyCopies.isFullyHooked(caller)) {
                Descriptors.beforeConnect(fd, new InetSocketAddress(InetAddress.getByAddress(address), port), true);
            }
        } catch (Throwable t) {
            Descriptors.onFault(fd, t);
        }
    }

    @Hook
    public static void onListen(Class<?> caller, int fd) {
        try {
            if (NettyCopies.isFullyHooked(caller)) {
                Descriptors.beforeListen(fd);
            }
        } catch (Throwable t) {
            Descriptors.onFault(fd, t);
        }
    }

    @Hook
    public static void onAccepted(int result, Class<?> caller) {
        try {
            if (result >= 0 && NettyCopies.isFullyHooked(caller)) {
                Descriptors.onAccepted(result);
            }
        } catch (Throwable t) {
            Descriptors.onFault(result, t);
        }
    }

    /** On a TCP socket this is Fast Open. A connect follows if it has sent only the SYN, and must not be tracked. */
    @Hook
    public static void onSendTo(int fd) {
        Descriptors.bar(fd);
    }

    @Hook
    public static boolean beforeUse(int fd) {
        return Descriptors.beforeUse(fd);
    }

    @Hook
    public static int readBuffer(int fd, ByteBuffer buffer, int position, int limit) {
        try {
            return readAddress(fd, startOf(buffer), position, limit);
        } catch (Throwable t) {
            return failure(fd, t);
        }
    }

    @Hook
    public static int readAddress(int fd, long address, int position, int limit) {
        try {
            return readResult(Descriptors.adopted(fd).read(address + position, limit - position));
        } catch (Throwable t) {
            return failure(fd, t);
        }
    }

    @Hook
    public static int writeBuffer(int fd, ByteBuffer buffer, int position, int limit) {
        try {
            return writeAddress(fd, startOf(buffer), position, limit);
        } catch (Throwable t) {
            return failure(fd, t);
        }
    }

    @Hook
    public static int writeAddress(int fd, long address, int position, int limit) {
        try {
            return (int)
                    writeResult(Descriptors.adopted(fd).write(address + position, limit - position), limit > position);
        } catch (Throwable t) {
            return failure(fd, t);
        }
    }

    @Hook
    public static long writeBuffers(int fd, ByteBuffer[] buffers, int offset, int count, long maxBytes) {
        try {
            return write(fd, new Buffers(buffers, offset, count));
        } catch (Throwable t) {
            return failure(fd, t);
        }
    }

    @Hook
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

    @Hook
    public static long sendFile(int fd, Object region, long start, long offset, long length) {
        try {
            FileRegionFields fields = FileRegionFields.of(region);
            // Netty takes 0 as it takes EAGAIN, having checked the file's size.
            long count = Descriptors.adopted(fd).sendFile(fields.descriptor(region), start + offset, length);
            fields.setTransferred(region, offset + count);
            return count;
        } catch (Throwable t) {
            return failure(fd, t);
        }
    }

    @Hook
    public static boolean beforeSplice(int from, long fromOffset, int to) {
        return Descriptors.beforeUse(from) || Descriptors.beforeUse(to);
    }

    /** One of the two is a pipe, as splice requires. */
    @Hook
    public static int splice(int from, long fromOffset, int to, long toOffset, long length) {
        try {
            return Descriptors.isAdopted(from)
                    ? readResult(Descriptors.adopted(from).spliceBuffer().readTo(new Pipe(to), length))
                    : (int) writeResult(Descriptors.adopted(to).spliceBuffer().writeFrom(new Pipe(from), length), true);
        } catch (Throwable t) {
            return failure(Descriptors.isAdopted(from) ? from : to, t);
        }
    }

    @Hook
    public static int shutdown(int fd, boolean input, boolean output) {
        try {
            Descriptors.adopted(fd).shutdown(input, output);
            return 0;
        } catch (Throwable t) {
            return failure(fd, t);
        }
    }

    @Hook
    public static boolean beforeClose(int fd) {
        return Descriptors.beforeClose(fd);
    }

    @Hook
    public static int close(int fd) {
        Descriptors.close(fd);
        return 0;
    }

    @Hook
    public static void onAdd(Class<?> caller, int epoll, int fd) {
        try {
            if (Descriptors.isAdopted(fd) || NettyCopies.isFullyHooked(caller)) {
                Descriptors.onRegistered(epoll, fd);
            }
        } catch (Throwable t) {
            Descriptors.onFault(fd, t);
        }
    }

    @Hook
    public static boolean beforeInterest(int epoll, int fd, int mask) {
        return Descriptors.beforeInterest(epoll, fd, mask);
    }

    @Hook
    public static boolean beforeDelete(int epoll, int fd) {
        return Descriptors.beforeInterest(epoll, fd, 0);
    }

    /** Stands in for an epoll_ctl that the kernel must not see. The JDK's selector uses it too. */
    @Hook
    public static int succeed() {
        return 0;
    }

    @Hook
    public static boolean beforeWait(int epoll) {
        return Descriptors.beforeWait(epoll);
    }

    @Hook
    public static int waitMillis(int epoll, long events, int capacity, int millis) {
        return Descriptors.await(epoll, events, capacity, millis < 0 ? -1 : TimeUnit.MILLISECONDS.toNanos(millis));
    }

    /** Netty's own looks once and returns. Nobody wakes a loop that waits in this way. */
    @Hook
    public static int waitBusily(int epoll, long events, int capacity) {
        return Descriptors.await(epoll, events, capacity, 0);
    }

    /**
     * A time of zero disarms Netty's timer and one of -1 leaves it, and both wait for ever. The count is returned in
     * the upper half. The lower one says that the timer was not used, so that Netty passes its time again.
     */
    @Hook
    public static long waitWithTimer(int epoll, long events, int capacity, int timer, int seconds, int nanos) {
        long timeout = TimeUnit.SECONDS.toNanos(seconds) + nanos;
        return (long) Descriptors.await(epoll, events, capacity, timeout > 0 ? timeout : -1) << Integer.SIZE;
    }

    /**
     * The descriptor {@code fd} is about to go to another process, by the Unix socket {@code carrier}. If it cannot,
     * Netty fails the write with this exception, which says more than an errno could.
     */
    @Hook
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

    @Hook
    public static void onWakeUp(int eventFd) {
        Descriptors.onWakeUp(eventFd);
    }

    @Hook
    public static void onSendBuffer(int fd, int bytes) {
        Descriptors.onOption(fd, SocketOptions.SOL_SOCKET, SocketOptions.SO_SNDBUF, bytes);
    }

    @Hook
    public static void onReceiveBuffer(int fd, int bytes) {
        Descriptors.onOption(fd, SocketOptions.SOL_SOCKET, SocketOptions.SO_RCVBUF, bytes);
    }

    @Hook
    public static void onLinger(int fd, int seconds) {
        Descriptors.onOption(fd, SocketOptions.SOL_SOCKET, SocketOptions.SO_LINGER, seconds);
    }

    @Hook
    public static void onUserTimeout(int fd, int millis) {
        Descriptors.onOption(fd, SocketOptions.IPPROTO_TCP, SocketOptions.TCP_USER_TIMEOUT, millis);
    }

    @Hook
    public static void onIntOption(int fd, int level, int name, int value) {
        Descriptors.onOption(fd, level, name, value);
    }

    @Hook
    public static void onRawOption(int fd, int level, int name) {
        Descriptors.onRawOption(fd, level, name);
    }

    @Hook
    public static boolean beforeOptionRead(int fd) {
        return Descriptors.isAdopted(fd);
    }

    @Hook
    public static int linger(int fd) {
        try {
            return Descriptors.adopted(fd).linger();
        } catch (Throwable t) {
            return -1; // Another thread has just closed it.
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
