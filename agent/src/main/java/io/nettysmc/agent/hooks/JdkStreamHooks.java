package io.nettysmc.agent.hooks;

import static io.nettysmc.agent.emulation.Streams.KERNEL;

import io.nettysmc.agent.emulation.Call;
import io.nettysmc.agent.emulation.Controls;
import io.nettysmc.agent.emulation.Descriptors;
import io.nettysmc.agent.emulation.Streams;
import io.nettysmc.engine.linux.ErrnoException;
import io.nettysmc.engine.linux.PrivateFields;
import io.nettysmc.engine.shared.Ranges;
import io.nettysmc.engine.shared.SharedSocket;
import io.nettysmc.engine.status.Log;
import java.io.FileDescriptor;
import java.io.IOException;
import java.net.SocketException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.FileChannel;
import java.nio.channels.WritableByteChannel;
import java.util.concurrent.TimeUnit;

/**
 * The hooks under the streams of the JDK's sockets and socket channels. They return as its natives do, or as
 * {@link Streams} says, and throw nothing but {@link IOException}.
 */
public final class JdkStreamHooks {
    // The values of sun.nio.ch.IOStatus, and of Net's constants for shutdown and poll.
    private static final int UNAVAILABLE = -2;
    private static final int SHUT_RD = 0;
    private static final int SHUT_WR = 1;
    private static final int POLLIN = 1;

    private static final boolean CARRIERS_OWN_IOVECS = Runtime.version().feature() < 23;

    /** For a heap that has no room for a new one. */
    private static final IOException RESET = new IOException("Connection reset");

    private JdkStreamHooks() {}

    public static long read(Object dispatcher, FileDescriptor fd, long address, int length) throws IOException {
        SharedSocket socket = Streams.beginRead(JdkNumbers.of(fd));
        try {
            return socket == null ? KERNEL : result(socket.stream().read(address, length, /* forSplice= */ false));
        } catch (Throwable t) {
            throw toReadError(JdkNumbers.of(fd), t);
        }
    }

    public static long readIovecs(Object dispatcher, FileDescriptor fd, long array, int count) throws IOException {
        if (mustKeepCarrier()) {
            synchronized (Thread.currentThread()) {
                return readIovecs(dispatcher, fd, array, count);
            }
        }
        SharedSocket socket = Streams.beginRead(JdkNumbers.of(fd));
        try {
            return socket == null ? KERNEL : result(socket.stream().read(new Ranges.Iovecs(array, count)));
        } catch (Throwable t) {
            throw toReadError(JdkNumbers.of(fd), t);
        }
    }

    public static void afterJdkRead(long result, Object dispatcher, FileDescriptor fd) {
        Streams.end(JdkNumbers.of(fd), Call.READ, result);
    }

    public static long write(Object dispatcher, FileDescriptor fd, long address, int length) throws IOException {
        int number = JdkNumbers.of(fd);
        SharedSocket socket = Streams.beginWrite(number);
        try {
            return socket == null
                    ? KERNEL
                    : result(socket.stream().write(address, length, Streams.writesBlock(number)));
        } catch (Throwable t) {
            throw toJdkError(number, t);
        }
    }

    public static long writeAll(Object dispatcher, FileDescriptor fd, long array, int count) throws IOException {
        if (mustKeepCarrier()) {
            synchronized (Thread.currentThread()) {
                return writeAll(dispatcher, fd, array, count);
            }
        }
        int number = JdkNumbers.of(fd);
        SharedSocket socket = Streams.beginWrite(number);
        try {
            return socket == null
                    ? KERNEL
                    : result(socket.stream().write(new Ranges.Iovecs(array, count), Streams.writesBlock(number)));
        } catch (Throwable t) {
            throw toJdkError(number, t);
        }
    }

    /**
     * Before Java 23 the array of iovecs belongs to the carrier, whose next virtual thread would overwrite it. There a
     * monitor keeps the carrier. It is not for long, since a virtual thread's channel never blocks in these calls.
     */
    private static boolean mustKeepCarrier() {
        Thread thread = Thread.currentThread();
        return CARRIERS_OWN_IOVECS
                && thread.getClass().getName().equals("java.lang.VirtualThread")
                && !Thread.holdsLock(thread);
    }

    public static void afterJdkWrite(long result, Object dispatcher, FileDescriptor fd) {
        Streams.end(JdkNumbers.of(fd), Call.WRITE, result);
    }

    /** The JDK's sendfile, from Java 21 on. */
    public static long transfer(Object dispatcher, FileDescriptor file, long position, long count, FileDescriptor fd)
            throws IOException {
        int number = JdkNumbers.of(fd);
        SharedSocket socket = Streams.beginWrite(number);
        try {
            return socket == null
                    ? KERNEL
                    : result(socket.stream()
                            .sendFile(JdkNumbers.of(file), position, count, Streams.writesBlock(number)));
        } catch (Throwable t) {
            throw toJdkError(number, t);
        }
    }

    public static void afterTransfer(
            long result, Object dispatcher, FileDescriptor file, long position, long count, FileDescriptor fd) {
        Streams.end(JdkNumbers.of(fd), Call.WRITE, result);
    }

    /** The method of Java 17 that calls sendfile. Another thread may close either channel at any time. */
    public static long transferDirectly(Object file, long position, int count, WritableByteChannel target)
            throws IOException {
        int number = JdkNumbers.ofChannel(target);
        SharedSocket socket = Streams.beginWrite(number);
        if (socket == null) {
            return KERNEL;
        }
        try {
            int use = JdkInternals.beginUse(file);
            try {
                int source = PrivateFields.descriptorOf((FileChannel) file);
                if (target.isOpen() && source != PrivateFields.UNKNOWN) {
                    return socket.stream().sendFile(source, position, count, Streams.writesBlock(number));
                }
            } finally {
                JdkInternals.endUse(file, use);
            }
        } catch (Throwable t) {
            if (target.isOpen()) {
                throw toJdkError(number, t);
            }
        }
        throw new ClosedChannelException();
    }

    public static void afterTransferDirectly(
            long result, Object file, long position, int count, WritableByteChannel target) {
        Streams.end(JdkNumbers.ofChannel(target), Call.WRITE, result);
    }

    /** The kernel would take the byte out of the stream, so that the two ends counted differently. */
    public static void beforeUrgent(FileDescriptor fd) throws IOException {
        try {
            Descriptors.beforeUrgent(JdkNumbers.of(fd));
        } catch (Throwable t) {
            throw new SocketException(toJdkError(JdkNumbers.of(fd), t).getMessage());
        }
    }

    public static long available(FileDescriptor fd) throws IOException {
        SharedSocket socket = Streams.adopted(JdkNumbers.of(fd));
        try {
            return socket == null ? KERNEL : socket.stream().available();
        } catch (Throwable t) {
            throw toJdkError(JdkNumbers.of(fd), t);
        }
    }

    /** A platform thread blocks. Every caller tries its operation again after this. */
    public static long poll(FileDescriptor fd, int event, long millis) throws IOException {
        return block(JdkNumbers.of(fd), event, millis < 0 ? -1 : TimeUnit.MILLISECONDS.toNanos(millis));
    }

    public static void afterPoll(long result, FileDescriptor fd, int event) {
        afterPark(result, JdkNumbers.of(fd), event);
    }

    /** A virtual thread blocks. */
    public static long park(int fd, int event, long nanos) throws IOException {
        return block(fd, event, nanos == 0 ? -1 : nanos);
    }

    public static void afterPark(long result, int fd, int event) {
        Streams.end(fd, callFor(event), 0);
    }

    private static long block(int fd, int event, long nanos) throws IOException {
        try {
            return Streams.poll(fd, callFor(event), event, nanos);
        } catch (Throwable t) {
            throw toJdkError(fd, t);
        }
    }

    private static Call callFor(int event) {
        return event == POLLIN ? Call.POLL_IN : Call.POLL_OUT;
    }

    public static long shutdownChannel(FileDescriptor fd, int how) throws IOException {
        try {
            return Controls.shutdown(JdkNumbers.of(fd), how != SHUT_WR, how != SHUT_RD);
        } catch (Throwable t) {
            if (!ErrnoException.is(t, ErrnoException.ENOTCONN)) {
                throw toJdkError(JdkNumbers.of(fd), t);
            }
            return 0;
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
