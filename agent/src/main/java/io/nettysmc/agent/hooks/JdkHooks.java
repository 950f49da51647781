package io.nettysmc.agent.hooks;

import io.nettysmc.agent.emulation.AdoptedSocket;
import io.nettysmc.agent.emulation.Descriptors;
import io.nettysmc.agent.emulation.Ranges;
import io.nettysmc.engine.linux.ErrnoException;
import io.nettysmc.engine.linux.JdkDescriptors;
import io.nettysmc.engine.linux.SocketOptions;
import io.nettysmc.engine.status.Log;
import java.io.FileDescriptor;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ProtocolFamily;
import java.net.SocketAddress;
import java.net.SocketException;
import java.net.SocketOption;
import java.net.StandardSocketOptions;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.FileChannel;
import java.nio.channels.SelectableChannel;
import java.nio.channels.Selector;
import java.nio.channels.WritableByteChannel;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The hooks under the JDK's socket channels and its selector. They return as its natives do, and throw nothing but
 * {@link IOException}. Those that track a socket run under its channel's locks, which keep the descriptor open.
 */
public final class JdkHooks {
    // The values of sun.nio.ch.IOStatus, of Net's constants for shutdown, and of epoll's operation.
    private static final int UNAVAILABLE = -2;
    private static final int SHUT_RD = 0;
    private static final int SHUT_WR = 1;
    private static final int EPOLL_CTL_DEL = 2;

    /** The JDK cuts a longer SO_LINGER to this. */
    private static final int MAX_LINGER = 65_535;

    private static final long SELECTOR_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

    /** For a heap that has no room for a new one. */
    private static final IOException RESET = new IOException("Connection reset");

    /** Netty attaches its channel, or from 4.2 on its registration, to each key. */
    private static final ClassValue<Boolean> IS_NETTYS = new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
            return type.getName().matches(".*\\.channel\\.nio\\.(AbstractNioChannel|NioIoHandler\\$.*)")
                    || (type.getSuperclass() != null && get(type.getSuperclass()));
        }
    };

    private static volatile boolean fullyHooked;

    private JdkHooks() {}

    /** Throws {@link LinkageError} if this JDK lacks something that the hooks use. */
    public static void prepare() {
        JdkInternals.check();
    }

    /** Every hook is in place. Only from now on are sockets tracked. */
    public static void setFullyHooked() {
        fullyHooked = true;
    }

    /** Until every hook is in place, {@link JdkInternals} may be broken. Nothing is known of the number -1. */
    static int numberOf(FileDescriptor fd) {
        return fullyHooked ? JdkInternals.numberOf(fd) : -1;
    }

    private static int numberOfChannel(Object channel) {
        return fullyHooked ? JdkInternals.descriptorOfChannel(channel) : -1;
    }

    private static int numberOfSelector(Object selector) {
        return fullyHooked ? JdkInternals.descriptorOfSelector(selector) : -1;
    }

    @Hook
    public static void onChannelConnect(ProtocolFamily family, FileDescriptor fd, SocketAddress remote) {
        if (fullyHooked && remote instanceof InetSocketAddress address) {
            Descriptors.beforeConnect(numberOf(fd), address, false);
        }
    }

    @Hook
    public static void onChannelAccepted(Object listener, FileDescriptor accepted) {
        if (fullyHooked) {
            Descriptors.onAccepted(numberOf(accepted));
        }
    }

    @Hook
    public static void onChannelOption(FileDescriptor fd, SocketOption<?> option, Object value) {
        if (!fullyHooked || !(value instanceof Integer number)) {
            return;
        }
        if (option == StandardSocketOptions.SO_SNDBUF) {
            Descriptors.onOption(numberOf(fd), SocketOptions.SOL_SOCKET, SocketOptions.SO_SNDBUF, number);
        } else if (option == StandardSocketOptions.SO_RCVBUF) {
            Descriptors.onOption(numberOf(fd), SocketOptions.SOL_SOCKET, SocketOptions.SO_RCVBUF, number);
        } else if (option == StandardSocketOptions.SO_LINGER) {
            int seconds = Math.min(number, MAX_LINGER);
            Descriptors.onOption(numberOf(fd), SocketOptions.SOL_SOCKET, SocketOptions.SO_LINGER, seconds);
        }
    }

    /** This is how the JDK turns SO_LINGER off before it leaves a close to the selector's thread. */
    @Hook
    public static void onFamilyOption(FileDescriptor fd, ProtocolFamily family, SocketOption<?> option, Object value) {
        onChannelOption(fd, option, value);
    }

    @Hook
    public static boolean beforeChannelOptionRead(FileDescriptor fd, SocketOption<?> option) {
        return option == StandardSocketOptions.SO_LINGER && Descriptors.isAdopted(numberOf(fd));
    }

    @Hook
    public static boolean beforeFamilyOptionRead(FileDescriptor fd, ProtocolFamily family, SocketOption<?> option) {
        return beforeChannelOptionRead(fd, option);
    }

    @Hook
    public static Object channelLinger(FileDescriptor fd) throws IOException {
        try {
            return adopted(fd).linger();
        } catch (Throwable t) {
            throw toJdkError(numberOf(fd), t);
        }
    }

    @Hook
    public static void onKey(Object selector, Object channel, int interest, @Nullable Object attachment) {
        int fd = numberOfChannel(channel);
        int epoll = numberOfSelector(selector);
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

    @Hook
    public static boolean beforeDispatch(Object dispatcher, FileDescriptor fd) {
        return Descriptors.beforeUse(numberOf(fd));
    }

    private static AdoptedSocket adopted(FileDescriptor fd) throws IOException {
        return Descriptors.adopted(numberOf(fd));
    }

    @Hook
    public static int read(Object dispatcher, FileDescriptor fd, long address, int length) throws IOException {
        try {
            return (int) result(adopted(fd).read(address, length));
        } catch (Throwable t) {
            throw toReadError(numberOf(fd), t);
        }
    }

    /** A read may be short, so it fills only the first place. The JDK passes none that is empty. */
    @Hook
    public static long readIovecs(Object dispatcher, FileDescriptor fd, long array, int count) throws IOException {
        try {
            Ranges places = new Ranges.Iovecs(array, count);
            return result(adopted(fd).read(places.address(0), places.length(0)));
        } catch (Throwable t) {
            throw toReadError(numberOf(fd), t);
        }
    }

    @Hook
    public static int write(Object dispatcher, FileDescriptor fd, long address, int length) throws IOException {
        try {
            return (int) result(adopted(fd).write(address, length));
        } catch (Throwable t) {
            throw toJdkError(numberOf(fd), t);
        }
    }

    @Hook
    public static long writeAll(Object dispatcher, FileDescriptor fd, long array, int count) throws IOException {
        try {
            return result(adopted(fd).write(new Ranges.Iovecs(array, count)));
        } catch (Throwable t) {
            throw toJdkError(numberOf(fd), t);
        }
    }

    /** With anything amiss, the JDK's own method throws before it touches the socket. */
    @Hook
    public static boolean beforeTransfer(Object file, long position, long count, WritableByteChannel target) {
        int fd = numberOfChannel(target);
        return fd >= 0
                && position >= 0
                && count >= 0
                && target.isOpen()
                && ((FileChannel) file).isOpen()
                && Descriptors.beforeUse(fd);
    }

    /** Another thread may close either channel at any time, and its number may then pass to another descriptor. */
    @Hook
    public static long transfer(Object file, long position, long count, WritableByteChannel target) throws IOException {
        int fd = numberOfChannel(target);
        try {
            AdoptedSocket socket = Descriptors.adopted(fd);
            int use = JdkInternals.beginUse(file);
            try {
                int source = JdkDescriptors.of((FileChannel) file);
                if (target.isOpen() && source != JdkDescriptors.UNKNOWN) {
                    return socket.sendFile(source, position, count);
                }
            } finally {
                JdkInternals.endUse(file, use);
            }
        } catch (Throwable t) {
            if (target.isOpen()) {
                throw toJdkError(fd, t);
            }
        }
        throw new ClosedChannelException();
    }

    @Hook
    public static boolean beforeChannelUse(Object channel) {
        return ((SelectableChannel) channel).isOpen() && Descriptors.beforeUse(numberOfChannel(channel));
    }

    /** Refuses, since the kernel would take the byte out of the stream, and the two ends would count differently. */
    @Hook
    @SuppressWarnings("DoNotCallSuggester") // Generated code calls it.
    public static int sendUrgent() throws IOException {
        throw new SocketException("Urgent data cannot be sent on a connection that the SMC agent has adopted");
    }

    /** {@code available} may always understate, and the kernel's count would include the engine's own bytes. */
    @Hook
    public static int available() {
        return 0;
    }

    @Hook
    public static boolean beforePark(Object channel) {
        return Descriptors.isAdopted(numberOfChannel(channel));
    }

    /** Every caller tries its operation again after this. */
    @Hook
    public static void park(Object channel) throws IOException {
        try {
            Descriptors.adopted(numberOfChannel(channel)).pause();
        } catch (Throwable t) {
            throw toJdkError(numberOfChannel(channel), t);
        }
    }

    @Hook
    public static boolean beforeShutdown(FileDescriptor fd) {
        return Descriptors.beforeUse(numberOf(fd));
    }

    @Hook
    public static void shutdownChannel(FileDescriptor fd, int how) throws IOException {
        try {
            adopted(fd).shutdown(how != SHUT_WR, how != SHUT_RD);
        } catch (Throwable t) {
            if (!ErrnoException.is(t, ErrnoException.ENOTCONN)) {
                throw toJdkError(numberOf(fd), t);
            }
        }
    }

    @Hook
    public static boolean beforeChannelClose(Object dispatcher, FileDescriptor fd) {
        return Descriptors.beforeClose(numberOf(fd));
    }

    @Hook
    public static void closeChannel(Object dispatcher, FileDescriptor fd) {
        Descriptors.close(numberOf(fd));
    }

    @Hook
    public static boolean beforeControl(int epoll, int operation, int fd, int mask) {
        return Descriptors.beforeInterest(epoll, fd, operation == EPOLL_CTL_DEL ? 0 : mask);
    }

    @Hook
    public static int select(int epoll, long events, int capacity, int millis) {
        return Descriptors.await(epoll, events, capacity, millis < 0 ? -1 : TimeUnit.MILLISECONDS.toNanos(millis));
    }

    /**
     * A virtual thread would sleep until the kernel has an event, which it never has for a socket that has moved here
     * from another loop. The selector looks again after this.
     */
    @Hook
    public static void pauseSelector(int epoll, long nanos) {
        try {
            LockSupport.parkNanos(nanos == 0 ? SELECTOR_PAUSE_NANOS : Math.min(nanos, SELECTOR_PAUSE_NANOS));
        } catch (OutOfMemoryError ignored) {
            // It looks again at once.
        }
    }

    @Hook
    public static void onSelectorWoken(Object selector) {
        Descriptors.onWakeUp(numberOfSelector(selector));
    }

    @Hook
    public static void onSelectorClose(Object selector) {
        Descriptors.beforeClose(numberOfSelector(selector));
    }

    private static long result(long count) {
        return count == 0 ? UNAVAILABLE : count;
    }

    /** What has no errno, such as a peer's violation or a fault, ends the connection as a reset does. */
    private static IOException toReadError(int fd, Throwable cause) {
        IOException error = toJdkError(fd, cause);
        boolean reset = !(cause instanceof ErrnoException failed) || failed.errno() == ErrnoException.ECONNRESET;
        return reset ? JdkInternals.newReset(error) : error;
    }

    private static IOException toJdkError(int fd, Throwable cause) {
        if (!(cause instanceof IOException)) {
            Descriptors.onFault(fd, cause);
        }
        try {
            return cause instanceof IOException
                    ? new IOException(
                            cause instanceof ErrnoException error ? error.description() : Log.describe(cause), cause)
                    : new IOException(RESET.getMessage());
        } catch (Throwable t) {
            return RESET;
        }
    }
}
