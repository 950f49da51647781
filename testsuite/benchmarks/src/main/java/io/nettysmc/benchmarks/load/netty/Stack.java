package io.nettysmc.benchmarks.load.netty;

import io.netty.channel.Channel;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.IoHandlerFactory;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.ServerChannel;
import io.netty.channel.epoll.EpollDomainSocketChannel;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.epoll.EpollServerDomainSocketChannel;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.channel.epoll.EpollSocketChannel;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.channel.uring.IoUringIoHandler;
import io.netty.channel.uring.IoUringServerSocketChannel;
import io.netty.channel.uring.IoUringSocketChannel;
import io.nettysmc.benchmarks.load.Transport;
import io.nettysmc.channel.SmcIoHandler;
import io.nettysmc.channel.SmcIoHandlerConfig;
import io.nettysmc.channel.SmcServerSocketChannel;
import io.nettysmc.channel.SmcSocketChannel;
import java.time.Duration;

/** All that differs between Netty's transports. Each has the default for every setting that bears on speed. */
record Stack(IoHandlerFactory factory, Class<? extends ServerChannel> server, Class<? extends Channel> client) {
    /** Two cold JVMs on one emulated core need more than the default for their first contact. */
    static final Duration HANDSHAKE_TIMEOUT = Duration.ofMinutes(1);

    static Stack of(Transport transport) {
        return switch (transport) {
            case SMC ->
                new Stack(
                        SmcIoHandler.newFactory(new SmcIoHandlerConfig().setHandshakeTimeout(HANDSHAKE_TIMEOUT)),
                        SmcServerSocketChannel.class,
                        SmcSocketChannel.class);
            case NIO, AGENT_NIO ->
                new Stack(NioIoHandler.newFactory(), NioServerSocketChannel.class, NioSocketChannel.class);
            case EPOLL, AGENT_EPOLL, KERNEL ->
                new Stack(EpollIoHandler.newFactory(), EpollServerSocketChannel.class, EpollSocketChannel.class);
            case IO_URING ->
                new Stack(IoUringIoHandler.newFactory(), IoUringServerSocketChannel.class, IoUringSocketChannel.class);
            case UNIX ->
                new Stack(
                        EpollIoHandler.newFactory(),
                        EpollServerDomainSocketChannel.class,
                        EpollDomainSocketChannel.class);
            case PLAIN, AGENT, AERON, VERBS_POLL, VERBS_SLEEP ->
                throw new IllegalArgumentException(transport + " is not a Netty transport");
        };
    }

    EventLoopGroup newLoops(int count) {
        return new MultiThreadIoEventLoopGroup(count, factory);
    }
}
