package io.nettysmc.channel;

import io.netty.channel.ChannelException;
import io.netty.channel.unix.Errors;
import io.nettysmc.engine.linux.ErrnoException;
import io.nettysmc.engine.status.Refusal;
import java.io.IOException;
import java.net.ConnectException;
import java.net.NoRouteToHostException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.NotYetConnectedException;
import java.util.Map;

/** Gives the engine's errors the types and the words that epoll's have, by which frameworks tell them apart. */
final class NettyErrors {
    private static final Map<String, String> EPOLL_CALLS =
            Map.of("recv", "recvAddress", "send", "sendAddress", "writev", "writevAddresses");

    private NettyErrors() {}

    /** Returns an {@link IOException}, except that ENOTCONN becomes a {@link NotYetConnectedException}. */
    static Exception of(IOException cause) {
        if (cause instanceof Refusal refusal) {
            return new SmcException(refusal);
        }
        if (!(cause instanceof ErrnoException error)) {
            return cause;
        }
        if (error.call().equals("connect") || error.call().equals("finishConnect")) {
            boolean noRoute =
                    error.errno() == ErrnoException.ENETUNREACH || error.errno() == ErrnoException.EHOSTUNREACH;
            return noRoute ? new NoRouteToHostException() : new ConnectException(describe(error.call(), error));
        }
        String call = EPOLL_CALLS.getOrDefault(error.call(), error.call());
        return switch (error.errno()) {
            case ErrnoException.EBADF -> new ClosedChannelException();
            case ErrnoException.ENOTCONN -> new NotYetConnectedException();
            // Netty's own class takes its words from epoll's library.
            default ->
                NettyEpoll.isAvailable()
                        ? Errors.newIOException(call, -error.errno())
                        : new IOException(describe(call, error));
        };
    }

    /** For methods that can throw no checked exception. */
    static ChannelException unchecked(IOException cause) {
        return new ChannelException(of(cause));
    }

    private static String describe(String call, ErrnoException error) {
        return call + "(..) failed with error(" + -error.errno() + "): " + error.description();
    }
}
