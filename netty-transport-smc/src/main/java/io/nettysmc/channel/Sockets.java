package io.nettysmc.channel;

import io.netty.channel.socket.SocketProtocolFamily;
import io.netty.util.NetUtil;
import io.nettysmc.engine.linux.InetSocket;
import io.nettysmc.engine.settings.SettingSources;
import io.nettysmc.engine.settings.SocketSettings;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Opens and adopts the channels' sockets, having checked that the transport can work. */
final class Sockets {
    private Sockets() {}

    /** A socket of the engine's, made from the kernel's. */
    interface Wrapper<T> {
        T wrap(InetSocket socket, SocketSettings settings) throws IOException;
    }

    /** Settled once, as Netty does for its own transports. */
    private static final class Preference {
        static final boolean IPV6 = !NetUtil.isIpV4StackPreferred() && InetSocket.hostHasIpv6();
    }

    /** The settings of a channel that has no parent. They come first, so that a bad property leaks no socket. */
    static SocketSettings defaultSettings() {
        Smc.ensureAvailability();
        return SocketSettings.of(SettingSources.readForChannel());
    }

    static InetSocket open(@Nullable SocketProtocolFamily family) {
        try {
            return InetSocket.openTcp(family == null ? Preference.IPV6 : family == SocketProtocolFamily.INET6);
        } catch (IOException e) {
            throw NettyErrors.unchecked(e);
        }
    }

    static InetSocket adopt(int fd) {
        if (!InetSocket.isTcp(fd)) {
            throw new IllegalArgumentException("fd: " + fd + " (expected: the descriptor of an open TCP socket)");
        }
        try {
            return InetSocket.adoptTcp(fd);
        } catch (IOException e) {
            throw NettyErrors.unchecked(e);
        }
    }

    static <T> T wrap(SocketSettings settings, InetSocket socket, Wrapper<T> wrapper) {
        try {
            return wrapper.wrap(socket, settings);
        } catch (IOException e) {
            socket.close();
            throw NettyErrors.unchecked(e);
        } catch (RuntimeException | Error e) {
            socket.close();
            throw e;
        }
    }
}
