package io.nettysmc.reactor;

import io.netty.channel.Channel;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.socket.ServerSocketChannel;
import io.netty.channel.socket.SocketChannel;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.netty.util.concurrent.FastThreadLocalThread;
import io.nettysmc.channel.Smc;
import io.nettysmc.channel.SmcEventLoopGroup;
import io.nettysmc.channel.SmcIoHandlerConfig;
import io.nettysmc.channel.SmcServerSocketChannel;
import io.nettysmc.channel.SmcSettings;
import io.nettysmc.channel.SmcSocketChannel;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.NonBlocking;
import reactor.netty.resources.LoopResources;

/**
 * Event loops for Reactor Netty's {@code runOn}, whose TCP servers and clients use SMC channels. Datagram and Unix
 * sockets use epoll's or NIO's channels on the same loops.
 * The threads are daemons, and {@code preferNative} has no effect.
 */
public final class SmcLoopResources implements LoopResources {
    private final EventLoopGroup group;
    /** Keeps a client that a server's handler starts on that handler's loop, as Reactor Netty's own loops do. */
    private final EventLoopGroup colocated;

    private final Map<ChannelOption<?>, Object> options;

    private SmcLoopResources(
            String prefix, int threads, SmcIoHandlerConfig config, Map<ChannelOption<?>, Object> options) {
        this.group = new SmcEventLoopGroup(threads, new LoopThreadFactory(prefix), config);
        this.options = options;
        this.colocated = LoopResources.colocate(group);
    }

    /**
     * Creates Reactor Netty's default number of loops, with the default settings.
     *
     * @param prefix the start of the threads' names
     * @throws UnsatisfiedLinkError unless {@link Smc#isAvailable}
     */
    public static SmcLoopResources create(String prefix) {
        return create(prefix, DEFAULT_IO_WORKER_COUNT, new SmcIoHandlerConfig());
    }

    /**
     * Creates {@code threads} loops, or Netty's default number for 0, with the given settings.
     *
     * @param prefix the start of the threads' names
     * @throws UnsatisfiedLinkError unless {@link Smc#isAvailable}
     */
    public static SmcLoopResources create(String prefix, int threads, SmcIoHandlerConfig config) {
        return new SmcLoopResources(prefix, threads, config, Map.of());
    }

    /**
     * Creates Reactor Netty's default number of loops, with the given settings for them and for their channels.
     *
     * @param prefix the start of the threads' names
     * @throws UnsatisfiedLinkError unless {@link Smc#isAvailable}
     */
    public static SmcLoopResources create(String prefix, SmcSettings settings) {
        return new SmcLoopResources(
                prefix, DEFAULT_IO_WORKER_COUNT, settings.handlerConfig(), settings.channelOptions());
    }

    @Override
    public EventLoopGroup onServer(boolean useNative) {
        return group;
    }

    @Override
    public EventLoopGroup onClient(boolean useNative) {
        return colocated;
    }

    @Override
    public <C extends Channel> C onChannel(Class<C> type, EventLoopGroup loops) {
        if (type == SocketChannel.class) {
            return type.cast(configure(new SmcSocketChannel()));
        }
        if (type == ServerSocketChannel.class) {
            return type.cast(configure(new SmcServerSocketChannel()));
        }
        return LoopResources.super.onChannel(type, loops);
    }

    private Channel configure(Channel channel) {
        channel.config().setOptions(options);
        return channel;
    }

    @Override
    public <C extends Channel> Class<? extends C> onChannelClass(Class<C> type, EventLoopGroup loops) {
        if (type == SocketChannel.class) {
            return SmcSocketChannel.class.asSubclass(type);
        }
        if (type == ServerSocketChannel.class) {
            return SmcServerSocketChannel.class.asSubclass(type);
        }
        return LoopResources.super.onChannelClass(type, loops);
    }

    @Override
    public boolean daemon() {
        return true;
    }

    @Override
    public boolean isDisposed() {
        return group.isShuttingDown();
    }

    @Override
    public Mono<Void> disposeLater(Duration quietPeriod, Duration timeout) {
        return Mono.create(sink -> group.shutdownGracefully(
                        quietPeriod.toNanos(), timeout.toNanos(), TimeUnit.NANOSECONDS)
                .addListener(end -> {
                    if (end.isSuccess()) {
                        sink.success();
                    } else {
                        sink.error(end.cause());
                    }
                }));
    }

    private static final class LoopThreadFactory extends DefaultThreadFactory {
        LoopThreadFactory(String prefix) {
            super(prefix + "-smc", /* daemon= */ true);
        }

        @Override
        protected Thread newThread(Runnable task, String name) {
            return new LoopThread(task, name);
        }
    }

    /** On a thread with this marker, Reactor makes {@code block()} throw, where it would otherwise stall the loop. */
    private static final class LoopThread extends FastThreadLocalThread implements NonBlocking {
        LoopThread(Runnable task, String name) {
            super(task, name);
        }
    }
}
