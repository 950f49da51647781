package io.nettysmc.agent.hooks;

import io.nettysmc.agent.emulation.AppEpoll;
import io.nettysmc.agent.emulation.Controls;
import io.nettysmc.agent.emulation.Descriptors;
import io.nettysmc.agent.emulation.Engine;
import io.nettysmc.agent.emulation.Kind;
import io.nettysmc.agent.emulation.Streams;
import io.nettysmc.engine.linux.ErrnoException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.concurrent.TimeUnit;

/** The hooks that follow the sockets of Netty's epoll from their opening to their close, and its waits. None throws. */
public final class NettyHooks {
    private NettyHooks() {}

    /** Netty gives every address as 16 bytes, IPv4's mapped. */
    public static void onConnect(Class<?> caller, int fd, boolean ipv6, byte[] address, int scope, int port) {
        try {
            if (NettyCopies.isFullyHooked(caller)) {
                Descriptors.beforeConnect(
                        fd, Kind.NETTY, new InetSocketAddress(InetAddress.getByAddress(address), port));
            }
        } catch (Throwable t) {
            Descriptors.onFault(fd, t);
        }
    }

    public static void onListen(Class<?> caller, int fd) {
        try {
            if (NettyCopies.isFullyHooked(caller)) {
                Descriptors.beforeListen(fd);
            }
        } catch (Throwable t) {
            Descriptors.onFault(fd, t);
        }
    }

    public static void onAccepted(int result, Class<?> caller) {
        try {
            if (result >= 0 && NettyCopies.isFullyHooked(caller)) {
                Descriptors.onAccepted(result, Kind.NETTY);
            } else if (result == -ErrnoException.EMFILE) {
                Engine.onOutOfDescriptors();
            }
        } catch (Throwable t) {
            Descriptors.onFault(result, t);
        }
    }

    /** On a TCP socket this is Fast Open. A connect follows if it has sent only the SYN, and must not be tracked. */
    public static void onSendTo(int fd) {
        Descriptors.beforeFastOpen(fd);
    }

    public static long close(int fd) {
        return Descriptors.tryClose(fd) ? 0 : Streams.KERNEL;
    }

    public static void onAdd(Class<?> caller, int epoll, int fd) {
        try {
            Controls.onRegistered(NettyCopies.isFullyHooked(caller) ? epoll : -1, fd);
        } catch (Throwable t) {
            Descriptors.onFault(fd, t);
        }
    }

    public static long setInterest(int epoll, int fd, int mask) {
        return Controls.setInterest(epoll, fd, mask);
    }

    public static void afterInterest(long result, int epoll, int fd) {
        Controls.afterInterest(fd);
    }

    public static long removeInterest(int epoll, int fd) {
        return Controls.removeInterest(epoll, fd);
    }

    public static void afterRemoval(long result, int epoll, int fd) {
        Controls.end(fd);
    }

    /** The JDK's selector uses it too. */
    public static boolean beforeWait(int epoll, long events, int capacity) {
        return AppEpoll.beforeWait(epoll, events, capacity);
    }

    /** The JDK's selector uses it too. */
    public static int waitMillis(int epoll, long events, int capacity, int millis) {
        return AppEpoll.await(epoll, millis < 0 ? -1 : TimeUnit.MILLISECONDS.toNanos(millis), null);
    }

    /** Netty's own looks once and returns. Nobody wakes a loop that waits in this way. */
    public static int waitBusily(int epoll) {
        return AppEpoll.await(epoll, 0, null);
    }

    /**
     * A time of zero disarms Netty's timer and one of -1 leaves it, and both wait for ever. The count is returned in
     * the upper half. The lower one says that the timer was not used, so that Netty passes its time again.
     */
    public static long waitWithTimer(int epoll, long events, int capacity, int timer, int seconds, int nanos) {
        long timeout = TimeUnit.SECONDS.toNanos(seconds) + nanos;
        return (long) AppEpoll.await(epoll, timeout > 0 ? timeout : -1, null) << Integer.SIZE;
    }

    public static void onWakeUp(int eventFd) {
        Controls.onWritten(eventFd);
    }
}
