package io.nettysmc.vertx;

import io.netty.channel.IoHandlerFactory;
import io.nettysmc.channel.Smc;
import io.nettysmc.channel.SmcIoHandler;
import io.nettysmc.channel.SmcIoHandlerConfig;
import io.vertx.core.transport.Transport;
import org.jspecify.annotations.Nullable;

/**
 * The transport for {@code Vertx.builder().withTransport(...)}. TCP servers and clients use SMC channels; datagram and
 * Unix sockets use epoll's where the application has those, and otherwise NIO's.
 * Where it is not {@linkplain #available available}, Vert.x uses NIO.
 */
public final class SmcTransport implements Transport {
    private final io.vertx.core.spi.transport.Transport implementation;

    /** Creates the transport with the default settings. */
    public SmcTransport() {
        this(new SmcIoHandlerConfig());
    }

    /** Creates the transport with settings whose limits hold for all the loops that use it. */
    public SmcTransport(SmcIoHandlerConfig config) {
        IoHandlerFactory handlers = Smc.isAvailable() ? SmcIoHandler.newFactory(config) : null;
        implementation = EPOLL != null && EPOLL.available() ? new SmcOverEpoll(handlers) : new SmcOverNio(handlers);
    }

    @Override
    public String name() {
        return "smc";
    }

    @Override
    public boolean available() {
        return Smc.isAvailable();
    }

    @Override
    public @Nullable Throwable unavailabilityCause() {
        return Smc.unavailabilityCause();
    }

    @Override
    public io.vertx.core.spi.transport.Transport implementation() {
        return implementation;
    }
}
