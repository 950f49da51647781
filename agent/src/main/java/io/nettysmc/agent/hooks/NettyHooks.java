package io.nettysmc.agent.hooks;

import io.nettysmc.agent.emulation.Descriptors;
import io.nettysmc.agent.emulation.Ranges;
import io.nettysmc.engine.linux.AddressSpace;
import io.nettysmc.engine.linux.ErrnoException;
import io.nettysmc.engine.linux.Pipe;
import io.nettysmc.engine.linux.SocketOptions;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

/**
 * The hooks under Netty's epoll. As its natives do, they return a count or {@code -errno}, and Netty words the error.
 */
public final class NettyHooks {
    /** The prefixes of the copies of Netty in which every hook is in place. */
    private static final Set<String> FULLY_HOOKED = ConcurrentHashMap.newKeySet();

    private NettyHooks() {}

    /**
     * Says whether every hook is in place in the copy of Netty that has this prefix. Only then are its sockets tracked.
     */
    public static void setFullyHooked(String prefix, boolean fullyHooked) {
        if (fullyHooked) {
            FULLY_HOOKED.add(prefix);
        } else {
            FULLY_HOOKED.remove(prefix);
        }
    }

    @Hook
    public static void onConnect(String prefix, int fd) {
        if (FULLY_HOOKED.contains(prefix)) {
            Descriptors.onConnection(fd, true);
        }
    }

    @Hook
    public static void onAccepted(int result, String prefix) {
        if (result >= 0 && FULLY_HOOKED.contains(prefix)) {
            Descriptors.onConnection(result, false);
        }
    }

    @Hook
    public static boolean beforeUse(int fd) {
        return Descriptors.beforeUse(fd);
    }

    @Hook
    public static int readBuffer(int fd, ByteBuffer buffer, int position, int limit) {
        return readAddress(fd, startOf(buffer), position, limit);
    }

    @Hook
    public static int readAddress(int fd, long address, int position, int limit) {
        try {
            return readResult(Descriptors.adopted(fd).read(address + position, limit - position));
        } catch (IOException e) {
            return failure(e);
        }
    }

    @Hook
    public static int writeBuffer(int fd, ByteBuffer buffer, int position, int limit) {
        return writeAddress(fd, startOf(buffer), position, limit);
    }

    @Hook
    public static int writeAddress(int fd, long address, int position, int limit) {
        try {
            return (int)
                    writeResult(Descriptors.adopted(fd).write(address + position, limit - position), limit > position);
        } catch (IOException e) {
            return failure(e);
        }
    }

    @Hook
    public static long writeBuffers(int fd, ByteBuffer[] buffers, int offset, int count, long maxBytes) {
        return write(fd, new Buffers(buffers, offset, count));
    }

    @Hook
    public static long writeIovecs(int fd, long array, int count) {
        return write(fd, new Ranges.Iovecs(array, count));
    }

    private static long write(int fd, Ranges ranges) {
        try {
            long count = Descriptors.adopted(fd).write(ranges);
            return writeResult(count, count == 0 && ranges.length() > 0);
        } catch (IOException e) {
            return failure(e);
        }
    }

    @Hook
    public static long sendFile(int fd, Object region, long start, long offset, long length) {
        FileRegionFields fields = FileRegionFields.of(region);
        try {
            // Netty takes 0 as it takes EAGAIN, having checked the file's size.
            long count = Descriptors.adopted(fd).sendFile(fields.descriptor(region), start + offset, length);
            fields.setTransferred(region, offset + count);
            return count;
        } catch (IOException e) {
            return failure(e);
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
        } catch (IOException e) {
            return failure(e);
        }
    }

    @Hook
    public static int shutdown(int fd, boolean input, boolean output) {
        try {
            Descriptors.adopted(fd).shutdown(input, output);
            return 0;
        } catch (IOException e) {
            return failure(e);
        }
    }

    @Hook
    public static boolean beforeClose(int fd) {
        return Descriptors.beforeClose(fd);
    }

    @Hook
    public static int close(int fd) {
        try {
            Descriptors.close(fd);
            return 0;
        } catch (IOException e) {
            return failure(e);
        }
    }

    @Hook
    public static boolean beforeAdd(int epoll, int fd, int mask) {
        Descriptors.onRegistered(epoll, fd);
        return Descriptors.beforeInterest(epoll, fd, mask);
    }

    @Hook
    public static boolean beforeModify(int epoll, int fd, int mask) {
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
        return await(epoll, events, capacity, millis < 0 ? -1 : TimeUnit.MILLISECONDS.toNanos(millis));
    }

    @Hook
    public static int waitBusily(int epoll, long events, int capacity) {
        return await(epoll, events, capacity, -1);
    }

    /**
     * A time of zero disarms Netty's timer and one of -1 leaves it, and both wait for ever. The count is returned in
     * the upper half. The lower one says that the timer was not used, so that Netty passes its time again.
     */
    @Hook
    public static long waitWithTimer(int epoll, long events, int capacity, int timer, int seconds, int nanos) {
        long timeout = TimeUnit.SECONDS.toNanos(seconds) + nanos;
        return (long) await(epoll, events, capacity, timeout > 0 ? timeout : -1) << Integer.SIZE;
    }

    private static int await(int epoll, long events, int capacity, long nanos) {
        try {
            return Descriptors.await(epoll, events, capacity, nanos);
        } catch (IOException e) {
            return failure(e);
        }
    }

    @Hook
    public static void onWakeUp(int eventFd) {
        Descriptors.onWakeUp(eventFd);
    }

    @Hook
    public static void onSendBuffer(int fd, int bytes) {
        Descriptors.socket(fd).settings().sendBufferSize = Math.max(1, bytes);
    }

    @Hook
    public static void onReceiveBuffer(int fd, int bytes) {
        Descriptors.socket(fd).settings().receiveBufferSize = Math.max(1, bytes);
    }

    @Hook
    public static void onLinger(int fd, int seconds) {
        Descriptors.socket(fd).settings().linger = Math.max(-1, seconds);
    }

    @Hook
    public static void onUserTimeout(int fd, int millis) {
        Descriptors.socket(fd).setUserTimeout(Math.max(0, millis));
    }

    @Hook
    public static void onIntOption(int fd, int level, int name, int value) {
        if (level == SocketOptions.SOL_SOCKET && name == SocketOptions.SO_SNDBUF) {
            onSendBuffer(fd, value);
        } else if (level == SocketOptions.SOL_SOCKET && name == SocketOptions.SO_RCVBUF) {
            onReceiveBuffer(fd, value);
        } else if (level == SocketOptions.IPPROTO_TCP && name == SocketOptions.TCP_USER_TIMEOUT) {
            onUserTimeout(fd, value);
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
    private static int failure(IOException cause) {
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
