package io.nettysmc.examples;

import io.netty.channel.Channel;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.IoHandlerFactory;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.channel.epoll.EpollSocketChannel;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.ServerSocketChannel;
import io.netty.channel.socket.SocketChannel;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.nettysmc.channel.DataPath;
import io.nettysmc.channel.Fallback;
import io.nettysmc.channel.SmcIoHandler;
import io.nettysmc.channel.SmcServerSocketChannel;
import io.nettysmc.channel.SmcSocketChannel;
import java.util.Locale;

/** All that differs between transports: the {@code IoHandler} and the channel classes. */
public enum Transport {
    SMC(SmcServerSocketChannel.class, SmcSocketChannel.class),
    EPOLL(EpollServerSocketChannel.class, EpollSocketChannel.class),
    NIO(NioServerSocketChannel.class, NioSocketChannel.class);

    final Class<? extends ServerSocketChannel> serverChannel;
    final Class<? extends SocketChannel> channel;

    Transport(Class<? extends ServerSocketChannel> serverChannel, Class<? extends SocketChannel> channel) {
        this.serverChannel = serverChannel;
        this.channel = channel;
    }

    /** Creates a group of one event loop. */
    public EventLoopGroup newGroup() {
        IoHandlerFactory factory = switch (this) {
            case SMC -> SmcIoHandler.newFactory();
            case EPOLL -> EpollIoHandler.newFactory();
            case NIO -> NioIoHandler.newFactory();
        };
        return new MultiThreadIoEventLoopGroup(1, factory);
    }

    /** Names a channel's {@link DataPath}, with the reason if an SMC channel is on TCP. */
    public static String describePath(Channel channel) {
        if (channel instanceof SmcSocketChannel smc) {
            Fallback fallback = smc.fallback();
            return smc.dataPath() + (fallback == null ? "" : " (" + fallback.message() + ")");
        }
        return DataPath.TCP.name();
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
