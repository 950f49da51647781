package io.nettysmc.benchmarks.load.netty;

import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelPipeline;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.unix.DomainSocketAddress;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.util.concurrent.DefaultEventExecutorGroup;
import io.netty.util.concurrent.EventExecutorGroup;
import io.nettysmc.benchmarks.load.Scenario;
import io.nettysmc.benchmarks.load.Server;
import io.nettysmc.benchmarks.load.Transport;
import io.nettysmc.channel.SmcChannelOption;
import java.net.InetSocketAddress;
import java.util.UUID;

/** A scenario's server, on any of Netty's transports. */
public final class NettyServer implements Server {
    private static final int POOL_THREADS = 4;

    private final String address;
    private final Rest rest;

    public NettyServer(Transport transport, Scenario scenario, String host) throws InterruptedException {
        Stack stack = Stack.of(transport);
        // Its threads start only if it is used.
        EventExecutorGroup pool = new DefaultEventExecutorGroup(POOL_THREADS);
        EventLoopGroup loops = stack.newLoops(scenario.loops());
        rest = new Rest(loops, scenario);
        ServerBootstrap bootstrap = new ServerBootstrap()
                .group(loops)
                .channel(stack.server())
                .childHandler(new ChannelInitializer<>() {
                    @Override
                    protected void initChannel(Channel channel) {
                        addHandlers(channel.pipeline(), scenario, pool);
                    }
                });
        if (transport == Transport.SMC && !scenario.autocorking()) {
            bootstrap.childOption(SmcChannelOption.AUTOCORK_SIZE, 0);
        }
        if (transport == Transport.UNIX) {
            // An abstract name, which leaves no file behind.
            address = "\0smc-bench-" + UUID.randomUUID();
            bootstrap.bind(new DomainSocketAddress(address)).sync();
        } else {
            Channel listener = bootstrap.bind(host, 0).sync().channel();
            address = Integer.toString(((InetSocketAddress) listener.localAddress()).getPort());
        }
    }

    @SuppressWarnings("deprecation") // Netty 4.2 has no other way to put a handler on a pool.
    private static void addHandlers(ChannelPipeline pipeline, Scenario scenario, EventExecutorGroup pool) {
        switch (scenario.pattern()) {
            case PING_PONG, PACED, FULL_RINGS -> pipeline.addLast(new Responders.Echo());
            case SLOW_READERS -> pipeline.addLast(new Responders.EchoThenSource());
            case PING_PONG_ON_POOL -> pipeline.addLast(pool, new Responders.EchoAfterWork());
            case STREAM -> pipeline.addLast(new Responders.Sink());
            case HTTP -> pipeline.addLast(new HttpServerCodec(), new Responders.Http(pipeline.channel(), scenario));
            case CONNECT, START -> pipeline.addLast(new Responders.EchoUntilEnd());
            case GRPC, GRPC_DIRECT, GRPC_SHADED -> throw new IllegalArgumentException("gRPC has a server of its own");
        }
    }

    @Override
    public String address() {
        return address;
    }

    @Override
    public void beginRound() {
        rest.end();
    }

    @Override
    public void endRound() {
        rest.begin();
    }
}
