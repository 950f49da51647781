package io.nettysmc.agent.hooks;

import io.nettysmc.agent.emulation.Descriptors;
import java.io.FileDescriptor;
import java.net.InetSocketAddress;
import java.net.ProtocolFamily;
import java.net.SocketAddress;
import java.nio.channels.Selector;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The hooks that follow the JDK's socket channels from their opening to their close, and its selector. None throws.
 * Those that track a socket run under its channel's locks, which keep the descriptor open.
 */
public final class JdkHooks {
    private static final int EPOLL_CTL_DEL = 2;
    private static final long SELECTOR_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

    /** Netty attaches its channel, or from 4.2 on its registration, to each key. */
    private static final ClassValue<Boolean> IS_NETTYS = new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
            return type.getName().matches(".*\\.channel\\.nio\\.(AbstractNioChannel|NioIoHandler\\$.*)")
                    || (type.getSuperclass() != null && get(type.getSuperclass()));
        }
    };

    private JdkHooks() {}

    public static void onChannelConnect(ProtocolFamily family, FileDescriptor fd, SocketAddress remote) {
        if (JdkNumbers.areKnown() && remote instanceof InetSocketAddress address) {
            Descriptors.beforeConnect(JdkNumbers.of(fd), address, false);
        }
    }

    public static void onChannelAccepted(Object listener, FileDescriptor accepted) {
        if (JdkNumbers.areKnown()) {
            Descriptors.onAccepted(JdkNumbers.of(accepted));
        }
    }

    public static void onKey(Object selector, Object channel, int interest, @Nullable Object attachment) {
        int fd = JdkNumbers.ofChannel(channel);
        int epoll = JdkNumbers.ofSelector(selector);
        if (epoll < 0 || !((Selector) selector).isOpen()) {
            return;
        }
        try {
            boolean nettys = attachment != null && IS_NETTYS.get(attachment.getClass());
            if (fd >= 0 && (nettys || Descriptors.isAdopted(fd))) {
                Descriptors.onRegistered(epoll, fd);
            } else if (nettys && JdkInternals.descriptorOfListener(channel) >= 0) {
                Descriptors.beforeListen(JdkInternals.descriptorOfListener(channel)); // Netty binds it next.
            }
        } catch (Throwable t) {
            Descriptors.onFault(fd, t);
        }
    }

    public static boolean beforeChannelClose(Object dispatcher, FileDescriptor fd) {
        return Descriptors.beforeClose(JdkNumbers.of(fd));
    }

    public static void closeChannel(Object dispatcher, FileDescriptor fd) {
        Descriptors.close(JdkNumbers.of(fd));
    }

    public static boolean beforeControl(int epoll, int operation, int fd, int mask) {
        return Descriptors.beforeInterest(epoll, fd, operation == EPOLL_CTL_DEL ? 0 : mask);
    }

    /**
     * A virtual thread would sleep until the kernel has an event, which it never has for a socket that has moved here
     * from another loop. The selector looks again after this.
     */
    public static void pauseSelector(int epoll, long nanos) {
        try {
            LockSupport.parkNanos(nanos == 0 ? SELECTOR_PAUSE_NANOS : Math.min(nanos, SELECTOR_PAUSE_NANOS));
        } catch (OutOfMemoryError ignored) {
            // It looks again at once.
        }
    }

    public static void onSelectorWoken(Object selector) {
        Descriptors.onWakeUp(JdkNumbers.ofSelector(selector));
    }

    public static void onSelectorClose(Object selector) {
        Descriptors.beforeClose(JdkNumbers.ofSelector(selector));
    }
}
