package io.nettysmc.agent.emulation;

import io.nettysmc.engine.shared.SharedSocket;
import io.nettysmc.engine.shared.SharedStream;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Sends each call on a socket's stream to whoever has that. A method returns as {@link SharedStream}'s does, or
 * {@link #KERNEL}. What it throws is the engine's, for a socket that is adopted.
 */
public final class Streams {
    /** The call is to go to the kernel, and {@link #end} or {@link Controls#end} must follow. */
    public static final long KERNEL = Long.MIN_VALUE;

    /** Nothing has been done, and the call is to be made again. */
    public static final long AGAIN = SharedStream.GIVEN_BACK;

    private Streams() {}

    /** Returns null if the kernel is to take the call. It never throws. */
    static @Nullable SharedSocket begin(@Nullable AppSocket socket, Call call) {
        if (socket == null) {
            return null;
        }
        try {
            return socket.begin(call);
        } catch (Throwable t) {
            return socket.onFault(t);
        }
    }

    /** Follows a call to the kernel, whose {@code result} is a number of bytes if it is above 0. It never throws. */
    public static void end(int fd, Call call, long result) {
        AppSocket socket = Descriptors.find(fd);
        try {
            if (socket != null) {
                socket.end(call, result);
            }
        } catch (Throwable t) {
            Descriptors.onFault(fd, t);
        }
    }

    /** Returns null if the kernel is to take the read. It never throws. */
    public static @Nullable SharedSocket beginRead(int fd) {
        return begin(Descriptors.find(fd), Call.READ);
    }

    /** Returns null if the kernel is to take the write. It never throws. */
    public static @Nullable SharedSocket beginWrite(int fd) {
        return begin(Descriptors.find(fd), Call.WRITE);
    }

    /** Whether a write of the socket's returns only when all its bytes are taken. */
    public static boolean writesBlock(int fd) {
        AppSocket socket = Descriptors.find(fd);
        return socket != null && socket.writesBlock();
    }

    /** As {@link SharedStream#await}, for {@link Call#POLL_IN} or {@link Call#POLL_OUT}. */
    public static long poll(int fd, Call call, int events, long timeoutNanos) throws IOException {
        SharedSocket adopted = begin(Descriptors.find(fd), call);
        if (adopted == null) {
            return KERNEL;
        }
        adopted.stream().await(events, timeoutNanos);
        return 0;
    }

    /** Null unless the engine has the socket just now. It never throws. */
    public static @Nullable SharedSocket adopted(int fd) {
        AppSocket socket = Descriptors.find(fd);
        return socket == null ? null : socket.adopted;
    }

    /** For a socket that has just been found adopted. It stays so from now on, since the buffer may hold bytes. */
    public static SpliceBuffer spliceBuffer(int fd) {
        AppSocket socket = Descriptors.findOrAdd(fd);
        synchronized (socket) {
            SpliceBuffer buffer = socket.spliced;
            if (buffer == null) {
                buffer = new SpliceBuffer();
                socket.spliced = buffer;
            }
            return buffer;
        }
    }
}
