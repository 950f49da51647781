package io.nettysmc.agent.hooks;

import io.nettysmc.agent.emulation.AdoptedSocket;
import io.nettysmc.agent.emulation.Descriptors;
import io.nettysmc.agent.emulation.Ranges;
import io.nettysmc.engine.linux.ErrnoException;
import io.nettysmc.engine.linux.JdkDescriptors;
import java.io.FileDescriptor;
import java.io.IOException;
import java.net.SocketException;
import java.net.SocketOption;
import java.net.StandardSocketOptions;
import java.nio.channels.FileChannel;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SocketChannel;
import java.nio.channels.WritableByteChannel;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The hooks under the JDK's socket channels and its selector. They return and throw as its natives do. */
public final class JdkHooks {
    // The values of sun.nio.ch.IOStatus, of Net's constants for shutdown, and of epoll's operation.
    private static final int UNAVAILABLE = -2;
    private static final int SHUT_RD = 0;
    private static final int SHUT_WR = 1;
    private static final int EPOLL_CTL_DEL = 2;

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

    @Hook
    public static void onChannelConnect(Object channel) {
        if (fullyHooked && ((SocketChannel) channel).isOpen()) {
            Descriptors.onConnection(JdkInternals.descriptorOfChannel(channel), true);
        }
    }

    @Hook
    public static void onChannelAccepted(Object listener, FileDescriptor accepted) {
        if (fullyHooked) {
            Descriptors.onConnection(JdkInternals.numberOf(accepted), false);
        }
    }

    @Hook
    public static void onChannelOption(Object channel, SocketOption<?> option, @Nullable Object value) {
        if (!fullyHooked || !(value instanceof Integer number) || !((SocketChannel) channel).isOpen()) {
            return;
        }
        int fd = JdkInternals.descriptorOfChannel(channel);
        if (option == StandardSocketOptions.SO_SNDBUF) {
            NettyHooks.onSendBuffer(fd, number);
        } else if (option == StandardSocketOptions.SO_RCVBUF) {
            NettyHooks.onReceiveBuffer(fd, number);
        } else if (option == StandardSocketOptions.SO_LINGER) {
            NettyHooks.onLinger(fd, number);
        }
    }

    @Hook
    public static void onKey(Object selector, Object channel, int interest, @Nullable Object attachment) {
        int fd = JdkInternals.descriptorOfChannel(channel);
        int epoll = JdkInternals.descriptorOfSelector(selector);
        if (fullyHooked
                && fd >= 0
                && epoll >= 0
                && (Descriptors.isAdopted(fd) || (attachment != null && IS_NETTYS.get(attachment.getClass())))) {
            Descriptors.onRegistered(epoll, fd);
        }
    }

    @Hook
    public static boolean beforeDispatch(Object dispatcher, FileDescriptor fd) {
        return Descriptors.beforeUse(JdkInternals.numberOf(fd));
    }

    private static AdoptedSocket adopted(FileDescriptor fd) throws IOException {
        return Descriptors.adopted(JdkInternals.numberOf(fd));
    }

    @Hook
    public static int read(Object dispatcher, FileDescriptor fd, long address, int length) throws IOException {
        try {
            return (int) result(adopted(fd).read(address, length));
        } catch (IOException e) {
            throw isReset(e) ? JdkInternals.newReset() : toJdkError(e);
        }
    }

    /** A read may be short, so it fills only the first place. The JDK passes none that is empty. */
    @Hook
    public static long readIovecs(Object dispatcher, FileDescriptor fd, long array, int count) throws IOException {
        Ranges places = new Ranges.Iovecs(array, count);
        return read(dispatcher, fd, places.address(0), places.length(0));
    }

    @Hook
    public static int write(Object dispatcher, FileDescriptor fd, long address, int length) throws IOException {
        try {
            return (int) result(adopted(fd).write(address, length));
        } catch (IOException e) {
            throw toJdkError(e);
        }
    }

    @Hook
    public static long writeAll(Object dispatcher, FileDescriptor fd, long array, int count) throws IOException {
        try {
            return result(adopted(fd).write(new Ranges.Iovecs(array, count)));
        } catch (IOException e) {
            throw toJdkError(e);
        }
    }

    /** With anything amiss, the JDK's own method throws before it touches the socket. */
    @Hook
    public static boolean beforeTransfer(Object file, long position, long count, WritableByteChannel target) {
        int fd = JdkInternals.descriptorOfChannel(target);
        return fd >= 0
                && position >= 0
                && count >= 0
                && target.isOpen()
                && ((FileChannel) file).isOpen()
                && Descriptors.beforeUse(fd);
    }

    @Hook
    public static long transfer(Object file, long position, long count, WritableByteChannel target) throws IOException {
        try {
            return Descriptors.adopted(JdkInternals.descriptorOfChannel(target))
                    .sendFile(JdkDescriptors.of((FileChannel) file), position, count);
        } catch (IOException e) {
            throw toJdkError(e);
        }
    }

    @Hook
    public static boolean beforeChannelUse(Object channel) {
        return ((SelectableChannel) channel).isOpen()
                && Descriptors.beforeUse(JdkInternals.descriptorOfChannel(channel));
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
        return Descriptors.isAdopted(JdkInternals.descriptorOfChannel(channel));
    }

    /** Every caller tries its operation again after this. */
    @Hook
    public static void park(Object channel) throws IOException {
        Descriptors.adopted(JdkInternals.descriptorOfChannel(channel)).pause();
    }

    @Hook
    public static boolean beforeShutdown(FileDescriptor fd) {
        return Descriptors.beforeUse(JdkInternals.numberOf(fd));
    }

    @Hook
    public static void shutdownChannel(FileDescriptor fd, int how) throws IOException {
        try {
            adopted(fd).shutdown(how != SHUT_WR, how != SHUT_RD);
        } catch (IOException e) {
            if (!ErrnoException.is(e, ErrnoException.ENOTCONN)) {
                throw toJdkError(e);
            }
        }
    }

    @Hook
    public static boolean beforeChannelClose(Object dispatcher, FileDescriptor fd) {
        return Descriptors.beforeClose(JdkInternals.numberOf(fd));
    }

    @Hook
    public static void closeChannel(Object dispatcher, FileDescriptor fd) throws IOException {
        Descriptors.close(JdkInternals.numberOf(fd));
    }

    @Hook
    public static boolean beforeControl(int epoll, int operation, int fd, int mask) {
        return Descriptors.beforeInterest(epoll, fd, operation == EPOLL_CTL_DEL ? 0 : mask);
    }

    @Hook
    public static int select(int epoll, long events, int capacity, int millis) throws IOException {
        return Descriptors.await(epoll, events, capacity, millis < 0 ? -1 : TimeUnit.MILLISECONDS.toNanos(millis));
    }

    @Hook
    public static void onSelectorWoken(Object selector) {
        Descriptors.onWakeUp(JdkInternals.descriptorOfSelector(selector));
    }

    @Hook
    public static void onSelectorClose(Object selector) {
        Descriptors.beforeClose(JdkInternals.descriptorOfSelector(selector));
    }

    private static long result(long count) {
        return count == 0 ? UNAVAILABLE : count;
    }

    private static boolean isReset(IOException cause) {
        return !(cause instanceof ErrnoException error) || error.errno() == ErrnoException.ECONNRESET;
    }

    private static IOException toJdkError(IOException cause) {
        return new IOException(cause instanceof ErrnoException error ? error.description() : cause.getMessage(), cause);
    }
}
