package io.nettysmc.agent.hooks;

import io.nettysmc.agent.emulation.Controls;
import io.nettysmc.agent.emulation.Descriptors;
import io.nettysmc.agent.emulation.Kind;
import io.nettysmc.agent.emulation.Streams;
import java.io.FileDescriptor;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ProtocolFamily;
import java.net.SocketAddress;

/**
 * The hooks that follow the JDK's sockets and socket channels from their opening to their close. None throws. They run
 * under the JDK's own locks, which keep the descriptor open.
 */
public final class JdkHooks {
    private JdkHooks() {}

    public static void onChannelConnect(ProtocolFamily family, FileDescriptor fd, SocketAddress remote) {
        if (JdkNumbers.areKnown() && remote instanceof InetSocketAddress server) {
            Descriptors.beforeConnect(JdkNumbers.of(fd), Kind.CHANNEL, server);
        }
    }

    public static void onSocketConnect(FileDescriptor fd, InetAddress server, int port) {
        try {
            if (JdkNumbers.areKnown()) {
                Descriptors.beforeConnect(JdkNumbers.of(fd), Kind.SOCKET, new InetSocketAddress(server, port));
            }
        } catch (Throwable t) {
            Descriptors.onFault(JdkNumbers.of(fd), t);
        }
    }

    public static void onJdkListen(FileDescriptor fd) {
        if (JdkNumbers.areKnown()) {
            Descriptors.beforeListen(JdkNumbers.of(fd));
        }
    }

    public static int onChannelAccepted(int result, FileDescriptor listener, FileDescriptor accepted) {
        return onAccepted(result, accepted, Kind.CHANNEL);
    }

    public static int onSocketAccepted(int result, FileDescriptor listener, FileDescriptor accepted) {
        return onAccepted(result, accepted, Kind.SOCKET);
    }

    private static int onAccepted(int result, FileDescriptor accepted, Kind kind) {
        if (result > 0 && JdkNumbers.areKnown()) {
            Descriptors.onAccepted(JdkNumbers.of(accepted), kind);
        }
        return result;
    }

    public static long setBlocking(FileDescriptor fd, boolean blocking) {
        return JdkNumbers.areKnown() ? Controls.setBlocking(JdkNumbers.of(fd), blocking) : Streams.KERNEL;
    }

    public static void afterJdkControl(long result, FileDescriptor fd) {
        Controls.end(JdkNumbers.of(fd));
    }

    /** The JDK would put another socket in the descriptor's place, to end the calls of threads that are blocked. */
    public static long preClose(Object dispatcher, FileDescriptor fd) {
        return Descriptors.beginClosing(JdkNumbers.of(fd)) ? 0 : Streams.KERNEL;
    }

    /** Up to Java 24, this alone ends the calls of virtual threads. */
    public static void onStopPoll(int fd) {
        Descriptors.beginClosing(fd);
    }

    public static long closeChannel(Object dispatcher, FileDescriptor fd) {
        return Descriptors.tryClose(JdkNumbers.of(fd)) ? 0 : Streams.KERNEL;
    }
}
