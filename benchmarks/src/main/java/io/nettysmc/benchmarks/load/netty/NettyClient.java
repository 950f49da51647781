package io.nettysmc.benchmarks.load.netty;

import io.netty.bootstrap.Bootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.WriteBufferWaterMark;
import io.netty.channel.unix.DomainSocketAddress;
import io.netty.channel.unix.DomainSocketChannel;
import io.netty.handler.codec.http.HttpClientCodec;
import io.nettysmc.benchmarks.load.Client;
import io.nettysmc.benchmarks.load.Messages;
import io.nettysmc.benchmarks.load.Round;
import io.nettysmc.benchmarks.load.Scenario;
import io.nettysmc.benchmarks.load.Scenario.Pattern;
import io.nettysmc.benchmarks.load.Transport;
import io.nettysmc.channel.DataPath;
import io.nettysmc.channel.Fallback;
import io.nettysmc.channel.SmcChannelOption;
import io.nettysmc.channel.SmcSocketChannel;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.function.Supplier;

/** A scenario's client, on any of Netty's transports. */
public final class NettyClient implements Client {
    /** Fewer than the smallest listen backlog in common use. */
    private static final int CONNECT_BATCH = 100;
    /** Twice what SMC takes for the sign of a busy connection. */
    private static final int EXCHANGES_BEFORE_IDLE = 16;
    /** Netty's default high water mark would stop a stream after each large message. */
    private static final int MESSAGES_IN_FLIGHT = 8;

    private final Bootstrap bootstrap;
    private final List<Driver> idle = new ArrayList<>();
    private final List<Driver> busy = new ArrayList<>();

    private NettyClient(Bootstrap bootstrap) {
        this.bootstrap = bootstrap;
    }

    /** Opens the scenario's connections. */
    public static Client connect(Transport transport, Scenario scenario, String host, String address)
            throws InterruptedException, ExecutionException {
        Stack stack = Stack.of(transport);
        int high = Math.max(WriteBufferWaterMark.DEFAULT.high(), MESSAGES_IN_FLIGHT * scenario.size());
        Bootstrap bootstrap = new Bootstrap()
                .group(stack.newLoop())
                .channel(stack.client())
                .option(ChannelOption.CONNECT_TIMEOUT_MILLIS, (int) Stack.HANDSHAKE_TIMEOUT.toMillis())
                .option(ChannelOption.AUTO_READ, scenario.pattern() != Pattern.HTTP_MANUAL_READ)
                .option(ChannelOption.WRITE_BUFFER_WATER_MARK, new WriteBufferWaterMark(high / 2, high))
                .remoteAddress(
                        transport == Transport.UNIX
                                ? new DomainSocketAddress(address)
                                : new InetSocketAddress(host, Integer.parseInt(address)));
        if (!scenario.autocorking()) {
            bootstrap.option(SmcChannelOption.AUTOCORK_SIZE, 0);
        }
        ByteBuf payload =
                ByteBufAllocator.DEFAULT.directBuffer(scenario.size()).writeBytes(Messages.ordinary(scenario.size()));
        return switch (scenario.pattern()) {
            case PING_PONG -> open(bootstrap, scenario, payload, () -> new PingPongDriver(payload, Long.MAX_VALUE));
            case PACED -> open(bootstrap, scenario, payload, () -> new PacedDriver(payload, scenario.rate()));
            case STREAM -> open(bootstrap, scenario, payload, () -> new StreamDriver(payload));
            case HTTP, HTTP_MANUAL_READ -> open(bootstrap, scenario, payload, () -> new HttpDriver(scenario));
            case CONNECT -> new Dialer(bootstrap, payload);
            case GRPC, GRPC_DIRECT -> throw new IllegalArgumentException("gRPC has a client of its own");
        };
    }

    private static Client open(Bootstrap bootstrap, Scenario scenario, ByteBuf payload, Supplier<Driver> drivers)
            throws InterruptedException, ExecutionException {
        NettyClient client = new NettyClient(bootstrap);
        // Its exchanges are not measured, and its clock never runs out.
        Round priming = new Round(Long.MAX_VALUE, false);
        while (client.idle.size() < scenario.idleConnections()) {
            List<Driver> batch = client.openBatch(
                    scenario.idleConnections() - client.idle.size(),
                    () -> new PingPongDriver(payload, EXCHANGES_BEFORE_IDLE));
            client.run(batch, priming).get();
            client.idle.addAll(batch);
        }
        while (client.busy.size() < scenario.connections()) {
            client.busy.addAll(client.openBatch(scenario.connections() - client.busy.size(), drivers));
        }
        return client;
    }

    private List<Driver> openBatch(int wanted, Supplier<Driver> drivers) throws InterruptedException {
        List<Driver> batch = new ArrayList<>();
        List<ChannelFuture> connects = new ArrayList<>();
        while (batch.size() < Math.min(wanted, CONNECT_BATCH)) {
            Driver driver = drivers.get();
            batch.add(driver);
            connects.add(bootstrap
                    .clone()
                    .handler(new ChannelInitializer<>() {
                        @Override
                        protected void initChannel(Channel channel) {
                            if (driver instanceof HttpDriver) {
                                channel.pipeline().addLast(new HttpClientCodec());
                            }
                            channel.pipeline().addLast(driver);
                        }
                    })
                    .connect());
        }
        for (ChannelFuture connect : connects) {
            connect.sync();
        }
        return batch;
    }

    @Override
    public Future<?> run(Round round) {
        return run(busy, round);
    }

    private Future<?> run(List<Driver> drivers, Round round) {
        return CompletableFuture.completedFuture(round)
                .thenComposeAsync(
                        ignored -> {
                            round.begin();
                            return CompletableFuture.allOf(drivers.stream()
                                            .map(driver -> driver.start(round))
                                            .toArray(CompletableFuture<?>[]::new))
                                    .thenRun(round::end);
                        },
                        bootstrap.config().group());
    }

    @Override
    public List<String> paths() {
        return busy.stream()
                .map(driver -> pathOf(driver.context.channel()))
                .distinct()
                .toList();
    }

    @Override
    public String fallback() {
        return fallbackOf(busy.stream().map(driver -> driver.context.channel()).toList());
    }

    static String fallbackOf(List<Channel> channels) {
        for (Channel channel : channels) {
            Fallback fallback = channel instanceof SmcSocketChannel smc ? smc.fallback() : null;
            if (fallback != null) {
                return fallback.message();
            }
        }
        return "";
    }

    @Override
    public int upgradedIdleConnections() {
        return (int) idle.stream()
                .filter(driver ->
                        driver.context.channel() instanceof SmcSocketChannel smc && smc.dataPath() != DataPath.TCP)
                .count();
    }

    static String pathOf(Channel channel) {
        if (channel instanceof SmcSocketChannel smc) {
            return smc.dataPath().name();
        }
        return channel instanceof DomainSocketChannel ? Transport.UNIX.name() : DataPath.TCP.name();
    }
}
