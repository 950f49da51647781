package io.nettysmc.vertx;

import static java.util.Objects.requireNonNull;

import io.netty.channel.Channel;
import io.netty.channel.ChannelFactory;
import io.netty.channel.IoHandlerFactory;
import io.netty.channel.ServerChannel;
import io.nettysmc.channel.Smc;
import io.nettysmc.channel.SmcServerSocketChannel;
import io.nettysmc.channel.SmcSocketChannel;
import io.vertx.core.impl.transports.EpollTransport;
import org.jspecify.annotations.Nullable;

/**
 * Vert.x's epoll transport with other loops and TCP channels. SMC channels take epoll's options, so the rest is
 * inherited. A subclass also follows the methods that Vert.x adds to its SPI.
 */
final class SmcOverEpoll extends EpollTransport {
    /** Null where SMC is unavailable. */
    private final @Nullable IoHandlerFactory handlers;

    SmcOverEpoll(@Nullable IoHandlerFactory handlers) {
        this.handlers = handlers;
    }

    @Override
    public boolean isAvailable() {
        return Smc.isAvailable();
    }

    @Override
    public @Nullable Throwable unavailabilityCause() {
        return Smc.unavailabilityCause();
    }

    @Override
    public IoHandlerFactory ioHandlerFactory() {
        Smc.ensureAvailability();
        return requireNonNull(handlers);
    }

    @Override
    public ChannelFactory<? extends Channel> channelFactory(boolean domainSocket) {
        return domainSocket ? super.channelFactory(true) : SmcSocketChannel::new;
    }

    @Override
    public ChannelFactory<? extends ServerChannel> serverChannelFactory(boolean domainSocket) {
        return domainSocket ? super.serverChannelFactory(true) : SmcServerSocketChannel::new;
    }
}
