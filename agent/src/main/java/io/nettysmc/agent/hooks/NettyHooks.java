package io.nettysmc.agent.hooks;

import io.nettysmc.agent.emulation.Descriptors;
import io.nettysmc.agent.emulation.Engine;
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
                Descriptors.beforeConnect(fd, new InetSocketAddress(InetAddress.getByAddress(address), port), true);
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
                Descriptors.onAccepted(result);
            } else if (result == -ErrnoException.EMFILE) {
                Engine.onOutOfDescriptors();
            }
        } catch (Throwable t) {
            Descriptors.onFault(result, t);
        }
    }

    /** On a TCP socket this is Fast Open. A connect follows if it has sent only the SYN, and must not be tracked. */
    public static void onSendTo(int fd) {
        Descriptors.bar(fd);
    }

    public static boolean beforeClose(int fd) {
        return Descriptors.beforeClose(fd);
    }

    public static int close(int fd) {
        Descriptors.close(fd);
        return 0;
    }

    public static void onAdd(Class<?> caller, int epoll, int fd) {
        try {
            if (Descriptors.isAdopted(fd) || NettyCopies.isFullyHooked(caller)) {
                Descriptors.onRegistered(epoll, fd);
            }
        } catch (Throwable t) {
            Descriptors.onFault(fd, t);
        }
    }

    public static boolean beforeInterest(int epoll, int fd, int mask) {
        return Descriptors.beforeInterest(epoll, fd, mask);
    }

    public static boolean beforeDelete(int epoll, int fd) {
        return Descriptors.beforeInterest(epoll, fd, 0);
    }

    /** Stands in for an epoll_ctl that the kernel must not see. The JDK's selector uses it too. */
    public static int succeed() {
        return 0;
    }

    public static boolean beforeWait(int epoll) {
        return Descriptors.beforeWait(epoll);
    }

    /** The JDK's selector uses it too. */
    public static int waitMillis(int epoll, long events, int capacity, int millis) {
        return Descriptors.await(epoll, events, capacity, millis < 0 ? -1 : TimeUnit.MILLISECONDS.toNanos(millis));
    }

    /** Netty's own looks once and returns. Nobody wakes a loop that waits in this way. */
    public static int waitBusily(int epoll, long events, int capacity) {
        return Descriptors.await(epoll, events, capacity, 0);
    }

    /**
     * A time of zero disarms Netty's timer and one of -1 leaves it, and both wait for ever. The count is returned in
     * the upper half. The lower one says that the timer was not used, so that Netty passes its time again.
     */
    public static long waitWithTimer(int epoll, long events, int capacity, int timer, int seconds, int nanos) {
        long timeout = TimeUnit.SECONDS.toNanos(seconds) + nanos;
        return (long) Descriptors.await(epoll, events, capacity, timeout > 0 ? timeout : -1) << Integer.SIZE;
    }

    public static void onWakeUp(int eventFd) {
        Descriptors.onWakeUp(eventFd);
    }
}
