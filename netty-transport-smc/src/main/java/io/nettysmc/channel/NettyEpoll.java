package io.nettysmc.channel;

import io.netty.channel.epoll.Epoll;
import io.netty.channel.epoll.EpollIoHandle;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.epoll.EpollIoOps;

/** Whether Netty's epoll transport works here. It may be absent, or of another release than the rest of Netty. */
final class NettyEpoll {
    private static final boolean AVAILABLE = probe();

    private NettyEpoll() {}

    static boolean isAvailable() {
        return AVAILABLE;
    }

    /** It must be available. */
    static OtherTransport transport() {
        return new OtherTransport(
                EpollIoHandle.class,
                EpollIoHandler::newFactory,
                handle -> ((EpollIoHandle) handle).fd().intValue(),
                ops -> ((EpollIoOps) ops).value());
    }

    private static boolean probe() {
        try {
            return Epoll.isAvailable();
        } catch (LinkageError e) {
            return false;
        }
    }
}
