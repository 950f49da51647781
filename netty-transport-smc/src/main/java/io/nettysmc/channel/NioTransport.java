package io.nettysmc.channel;

import io.netty.channel.IoHandle;
import io.netty.channel.IoHandlerFactory;
import io.netty.channel.IoOps;
import io.netty.channel.nio.NioIoHandle;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.nio.NioIoOps;
import io.nettysmc.engine.linux.JdkDescriptors;
import io.nettysmc.engine.loop.FdSelector;
import java.nio.channels.SelectionKey;

/** Netty's NIO transport. */
final class NioTransport implements OtherTransport {
    @Override
    public boolean isCompatible(Class<? extends IoHandle> handleType) {
        return NioIoHandle.class.isAssignableFrom(handleType);
    }

    @Override
    public IoHandlerFactory newFactory() {
        return NioIoHandler.newFactory();
    }

    @Override
    public int descriptorOf(IoHandle handle) {
        int fd = JdkDescriptors.of(((NioIoHandle) handle).selectableChannel());
        if (fd == JdkDescriptors.UNKNOWN) {
            throw new IllegalArgumentException("An SMC loop can wait only for open sockets of the JDK's: " + handle);
        }
        return fd;
    }

    @Override
    public int eventsOf(IoOps ops) {
        int interest = ((NioIoOps) ops).value();
        return ((interest & (SelectionKey.OP_READ | SelectionKey.OP_ACCEPT)) != 0 ? FdSelector.READABLE : 0)
                | ((interest & (SelectionKey.OP_WRITE | SelectionKey.OP_CONNECT)) != 0 ? FdSelector.WRITABLE : 0);
    }
}
