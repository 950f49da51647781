package io.nettysmc.channel;

import io.netty.channel.IoHandle;
import io.netty.channel.IoHandlerFactory;
import io.netty.channel.IoOps;
import io.netty.channel.nio.NioIoHandle;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.nio.NioIoOps;
import io.nettysmc.engine.linux.PrivateFields;
import java.nio.channels.SelectionKey;
import java.util.List;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;

/**
 * One of Netty's own transports, whose channels can run on an SMC loop beside ours.
 *
 * @param events gives the events of epoll that a registration's operations ask for
 */
record OtherTransport(
        Class<? extends IoHandle> handles,
        Supplier<IoHandlerFactory> factory,
        ToIntFunction<IoHandle> descriptor,
        ToIntFunction<IoOps> events) {
    private static final int EPOLLIN = 1;
    private static final int EPOLLOUT = 4;

    /** NIO, and epoll where it has loaded. */
    static List<OtherTransport> available() {
        OtherTransport nio = new OtherTransport(
                NioIoHandle.class,
                NioIoHandler::newFactory,
                OtherTransport::descriptorOfNio,
                OtherTransport::eventsOfNio);
        return NettyEpoll.isAvailable() ? List.of(NettyEpoll.transport(), nio) : List.of(nio);
    }

    boolean isCompatible(Class<? extends IoHandle> handleType) {
        return handles.isAssignableFrom(handleType);
    }

    private static int descriptorOfNio(IoHandle handle) {
        int fd = PrivateFields.descriptorOf(((NioIoHandle) handle).selectableChannel());
        if (fd == PrivateFields.UNKNOWN) {
            throw new IllegalArgumentException("An SMC loop can wait only for open sockets of the JDK's: " + handle);
        }
        return fd;
    }

    private static int eventsOfNio(IoOps ops) {
        int interest = ((NioIoOps) ops).value();
        return ((interest & (SelectionKey.OP_READ | SelectionKey.OP_ACCEPT)) != 0 ? EPOLLIN : 0)
                | ((interest & (SelectionKey.OP_WRITE | SelectionKey.OP_CONNECT)) != 0 ? EPOLLOUT : 0);
    }
}
