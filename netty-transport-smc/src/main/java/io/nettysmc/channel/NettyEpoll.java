package io.nettysmc.channel;

import io.netty.channel.epoll.Epoll;

/** Whether Netty's epoll transport works here. It may be absent, or of another release than the rest of Netty. */
final class NettyEpoll {
    private static final boolean AVAILABLE = probe();

    private NettyEpoll() {}

    static boolean isAvailable() {
        return AVAILABLE;
    }

    private static boolean probe() {
        try {
            return Epoll.isAvailable();
        } catch (LinkageError e) {
            return false;
        }
    }
}
