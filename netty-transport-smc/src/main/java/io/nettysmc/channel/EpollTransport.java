package io.nettysmc.channel;

import io.netty.channel.IoHandle;
import io.netty.channel.IoHandlerFactory;
import io.netty.channel.IoOps;
import io.netty.channel.epoll.EpollIoHandle;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.epoll.EpollIoOps;

/** Netty's epoll transport. This class is used only where that works. */
final class EpollTransport implements OtherTransport {
    @Override
    public boolean isCompatible(Class<? extends IoHandle> handleType) {
        return EpollIoHandle.class.isAssignableFrom(handleType);
    }

    @Override
    public IoHandlerFactory newFactory() {
        return EpollIoHandler.newFactory();
    }

    @Override
    public int descriptorOf(IoHandle handle) {
        return ((EpollIoHandle) handle).fd().intValue();
    }

    @Override
    public int eventsOf(IoOps ops) {
        return ((EpollIoOps) ops).value();
    }
}
