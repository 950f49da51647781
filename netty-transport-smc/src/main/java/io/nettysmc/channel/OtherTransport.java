package io.nettysmc.channel;

import io.netty.channel.IoHandle;
import io.netty.channel.IoHandlerFactory;
import io.netty.channel.IoOps;
import java.util.List;

/** One of Netty's own transports, whose channels can run on an SMC loop beside ours. */
interface OtherTransport {
    /** NIO, and epoll where it has loaded. */
    static List<OtherTransport> available() {
        return NettyEpoll.isAvailable()
                ? List.of(new EpollTransport(), new NioTransport())
                : List.of(new NioTransport());
    }

    boolean isCompatible(Class<? extends IoHandle> handleType);

    IoHandlerFactory newFactory();

    int descriptorOf(IoHandle handle);

    /** The events of {@link FdSelector} that {@code ops} ask for. */
    int eventsOf(IoOps ops);
}
