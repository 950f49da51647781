package io.nettysmc.agent.emulation;

import io.nettysmc.engine.linux.SocketOptions;
import io.nettysmc.engine.shared.SharedSocket;

/** Follows the socket options that bear on the rings. None of its methods throws. */
public final class Options {
    private static final int TCP_FASTOPEN_CONNECT = 30;

    private Options() {}

    /** The kernel has taken an option. SO_LINGER is given in seconds, and is off if negative. */
    public static void onSet(int fd, int level, int name, int value) {
        try {
            AppSocket socket = Descriptors.findOrAdd(fd);
            // The monitor keeps the engine from overwriting this with an older value that it has read.
            synchronized (socket) {
                note(socket, level, name, value);
            }
        } catch (Throwable t) {
            Descriptors.onFault(fd, t);
        }
    }

    private static void note(AppSocket socket, int level, int name, int value) {
        if (level == SocketOptions.SOL_SOCKET && name == SocketOptions.SO_SNDBUF) {
            socket.settings.sendBufferSize = Math.max(1, value);
        } else if (level == SocketOptions.SOL_SOCKET && name == SocketOptions.SO_RCVBUF) {
            socket.settings.receiveBufferSize = Math.max(1, value);
        } else if (level == SocketOptions.SOL_SOCKET && name == SocketOptions.SO_LINGER) {
            socket.settings.linger = Math.max(-1, value);
        } else if (level == SocketOptions.IPPROTO_TCP && name == SocketOptions.TCP_USER_TIMEOUT) {
            socket.settings.userTimeoutMillis = Math.max(0, value);
            SharedSocket adopted = socket.adopted;
            if (adopted != null) {
                adopted.onOptionChanged();
            }
        } else if (level == SocketOptions.IPPROTO_TCP && name == TCP_FASTOPEN_CONNECT && value != 0) {
            Descriptors.beforeFastOpen(socket.fd);
        }
    }

    /** The kernel has taken an option that was given as bytes. The engine reads them itself when it first can. */
    public static void onSetRaw(int fd, int level, int name) {
        AppSocket socket = Descriptors.find(fd);
        try {
            SocketOptions options = socket == null ? null : socket.options();
            if (options != null && level == SocketOptions.SOL_SOCKET && name == SocketOptions.SO_LINGER) {
                onSet(fd, level, name, options.linger());
            } else if (options != null
                    && level == SocketOptions.IPPROTO_TCP
                    && name == SocketOptions.TCP_USER_TIMEOUT) {
                onSet(fd, level, name, options.get(level, name));
            }
        } catch (Throwable t) {
            Descriptors.onFault(fd, t);
        }
    }

    /** SO_LINGER as the application has set it, for a socket that is adopted. The engine changes the kernel's. */
    public static int linger(int fd) {
        return Descriptors.findOrAdd(fd).settings.linger;
    }
}
