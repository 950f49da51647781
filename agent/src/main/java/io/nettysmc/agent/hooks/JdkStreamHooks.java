package io.nettysmc.agent.hooks;

import io.nettysmc.agent.emulation.AdoptedSocket;
import io.nettysmc.agent.emulation.Descriptors;
import io.nettysmc.agent.emulation.Ranges;
import io.nettysmc.engine.linux.ErrnoException;
import io.nettysmc.engine.linux.PrivateFields;
import io.nettysmc.engine.status.Log;
import java.io.FileDescriptor;
import java.io.IOException;
import java.net.SocketException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.FileChannel;
import java.nio.channels.SelectableChannel;
import java.nio.channels.WritableByteChannel;

/**
 * The hooks under the streams of the JDK's socket channels. They return as its natives do, and throw nothing but
 * {@link IOException}.
 */
public final class JdkStreamHooks {
    // The values of sun.nio.ch.IOStatus, and of Net's constants for shutdown.
    private static final int UNAVAILABLE = -2;
    private static final int SHUT_RD = 0;
    private static final int SHUT_WR = 1;

    /** For a heap that has no room for a new one. */
    private static final IOException RESET = new IOException("Connection reset");

    private JdkStreamHooks() {}

    public static boolean beforeDispatch(Object dispatcher, FileDescriptor fd) {
        return Descriptors.beforeUse(JdkNumbers.of(fd));
    }

    private static AdoptedSocket adopted(FileDescriptor fd) throws IOException {
        return Descriptors.adopted(JdkNumbers.of(fd));
    }

    public static int read(Object dispatcher, FileDescriptor fd, long address, int length) throws IOException {
        try {
            return (int) result(adopted(fd).read(address, length));
        } catch (Throwable t) {
            throw toReadError(JdkNumbers.of(fd), t);
        }
    }

    /** A read may be short, so it fills only the first place. The JDK passes none that is empty. */
    public static long readIovecs(Object dispatcher, FileDescriptor fd, long array, int count) throws IOException {
        try {
            Ranges places = new Ranges.Iovecs(array, count);
            return result(adopted(fd).read(places.address(0), places.length(0)));
        } catch (Throwable t) {
            throw toReadError(JdkNumbers.of(fd), t);
        }
    }

    public static int write(Object dispatcher, FileDescriptor fd, long address, int length) throws IOException {
        try {
            return (int) result(adopted(fd).write(address, length));
        } catch (Throwable t) {
            throw toJdkError(JdkNumbers.of(fd), t);
        }
    }

    public static long writeAll(Object dispatcher, FileDescriptor fd, long array, int count) throws IOException {
        try {
            return result(adopted(fd).write(new Ranges.Iovecs(array, count)));
        } catch (Throwable t) {
            throw toJdkError(JdkNumbers.of(fd), t);
        }
    }

    /** With anything amiss, the JDK's own method throws before it touches the socket. */
    public static boolean beforeTransfer(Object file, long position, long count, WritableByteChannel target) {
        int fd = JdkNumbers.ofChannel(target);
        return fd >= 0
                && position >= 0
                && count >= 0
                && target.isOpen()
                && ((FileChannel) file).isOpen()
                && Descriptors.beforeUse(fd);
    }

    /** Another thread may close either channel at any time, and its number may then pass to another descriptor. */
    public static long transfer(Object file, long position, long count, WritableByteChannel target) throws IOException {
        int fd = JdkNumbers.ofChannel(target);
        try {
            AdoptedSocket socket = Descriptors.adopted(fd);
            int use = JdkInternals.beginUse(file);
            try {
                int source = PrivateFields.descriptorOf((FileChannel) file);
                if (target.isOpen() && source != PrivateFields.UNKNOWN) {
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

    public static boolean beforeChannelUse(Object channel) {
        return ((SelectableChannel) channel).isOpen() && Descriptors.beforeUse(JdkNumbers.ofChannel(channel));
    }

    /** Refuses, since the kernel would take the byte out of the stream, and the two ends would count differently. */
    @SuppressWarnings("DoNotCallSuggester") // Generated code calls it.
    public static int sendUrgent() throws IOException {
        throw new SocketException("Urgent data cannot be sent on a connection that the SMC agent has adopted");
    }

    /** {@code available} may always understate, and the kernel's count would include the engine's own bytes. */
    public static int available() {
        return 0;
    }

    public static boolean beforePark(Object channel) {
        return Descriptors.isAdopted(JdkNumbers.ofChannel(channel));
    }

    /** Every caller tries its operation again after this. */
    public static void park(Object channel) throws IOException {
        try {
            Descriptors.adopted(JdkNumbers.ofChannel(channel)).pause();
        } catch (Throwable t) {
            throw toJdkError(JdkNumbers.ofChannel(channel), t);
        }
    }

    public static boolean beforeShutdown(FileDescriptor fd) {
        return Descriptors.beforeUse(JdkNumbers.of(fd));
    }

    public static void shutdownChannel(FileDescriptor fd, int how) throws IOException {
        try {
            adopted(fd).shutdown(how != SHUT_WR, how != SHUT_RD);
        } catch (Throwable t) {
            if (!ErrnoException.is(t, ErrnoException.ENOTCONN)) {
                throw toJdkError(JdkNumbers.of(fd), t);
            }
        }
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
