package io.nettysmc.channel;

import io.netty.channel.IoHandle;
import io.netty.channel.IoHandlerFactory;
import io.netty.channel.IoOps;

/** One of Netty's own transports, whose channels can run on an SMC loop beside ours. */
interface OtherTransport {
    /** Epoll where it works, since frameworks prefer it, and otherwise NIO. */
    static OtherTransport choose() {
        return NettyEpoll.isAvailable() ? new EpollTransport() : new NioTransport();
    }

    boolean isCompatible(Class<? extends IoHandle> handleType);

    IoHandlerFactory newFactory();

    int descriptorOf(IoHandle handle);

    /** The events of {@link FdSelector} that {@code ops} ask for. */
    int eventsOf(IoOps ops);
}
