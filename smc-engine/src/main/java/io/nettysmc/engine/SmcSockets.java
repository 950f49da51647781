package io.nettysmc.engine;

import io.nettysmc.engine.linux.InetSocket;
import io.nettysmc.engine.linux.SocketOptions;
import io.nettysmc.engine.settings.SocketSettings;
import io.nettysmc.engine.status.Reason;
import io.nettysmc.engine.status.Refusal;
import java.io.IOException;
import java.net.InetSocketAddress;

/** Makes {@link SmcSocket}s of the kernel's sockets, whatever those have been through. */
public final class SmcSockets {
    private static final Refusal OFFSETS_UNKNOWN = new Refusal(
            Reason.DISABLED,
            "The descriptor was connected already, so the place in its stream is unknown. Pass the listener, or a"
                    + " socket that has yet to connect.");

    private SmcSockets() {}

    /** Takes over a socket that has just been opened. */
    public static SmcSocket unconnected(InetSocket socket, SocketSettings settings) throws IOException {
        return new SmcSocket(socket, null, true, settings, null);
    }

    /** Takes over a socket that has just been accepted: no byte of it may have been read or written. */
    public static SmcSocket accepted(InetSocket socket, InetSocketAddress remote, SocketSettings settings)
            throws IOException {
        return new SmcSocket(socket, remote, false, settings, null);
    }

    /** Takes over a socket of which nothing is known. If it is connected, it stays on TCP. */
    public static SmcSocket adopted(InetSocket socket, SocketSettings settings) throws IOException {
        takeOverOptions(socket, settings);
        socket.options().setResetOnClose(settings.linger == 0);
        InetSocketAddress remote = socket.remoteAddress();
        return new SmcSocket(socket, remote, remote == null, settings, remote == null ? null : OFFSETS_UNKNOWN);
    }

    static void takeOverOptions(InetSocket socket, SocketSettings settings) throws IOException {
        settings.linger = socket.options().linger();
        settings.userTimeoutMillis = socket.options().get(SocketOptions.IPPROTO_TCP, SocketOptions.TCP_USER_TIMEOUT);
    }
}
