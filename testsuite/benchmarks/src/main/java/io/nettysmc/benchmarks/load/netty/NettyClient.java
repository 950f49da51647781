package io.nettysmc.benchmarks.load.netty;

import io.netty.bootstrap.Bootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoop;
import io.netty.channel.FixedRecvByteBufAllocator;
import io.netty.channel.unix.DomainSocketAddress;
import io.netty.channel.unix.DomainSocketChannel;
import io.netty.handler.codec.http.HttpClientCodec;
import io.netty.util.concurrent.EventExecutor;
import io.nettysmc.benchmarks.load.Client;
import io.nettysmc.benchmarks.load.Messages;
import io.nettysmc.benchmarks.load.Round;
import io.nettysmc.benchmarks.load.Scenario;
import io.nettysmc.benchmarks.load.Transport;
import io.nettysmc.channel.DataPath;
import io.nettysmc.channel.Fallback;
import io.nettysmc.channel.SmcChannelOption;
import io.nettysmc.channel.SmcEventLoopGroup;
import io.nettysmc.channel.SmcIoHandlerConfig;
import io.nettysmc.channel.SmcSocketChannel;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A scenario's client, on any of Netty's transports. */
public final class NettyClient implements Client {
    /** Fewer than the smallest listen backlog in common use. */
    private static final int CONNECT_BATCH = 100;
    /** Twice what SMC takes for the sign of a busy connection. */
    private static final int EXCHANGES_BEFORE_IDLE = 16;
    /** Enough for the handshake to end too. */
    private static final int EXCHANGES_BEFORE_LOAD = 64;

    /** How long a connection that must have a link goes on with its exchanges. */
    private static final long LINK_PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(20);

    private static final Payload SMALL = new Payload(Messages.ordinary(64));

    private final Stack stack;
    private final Bootstrap bootstrap;
    private final Scenario scenario;
    private final List<EventLoop> loops = new ArrayList<>();
    private final SplittableRandom random = new SplittableRandom(1);
    private final List<Driver> idle = new ArrayList<>();
    private final List<Driver> busy = new ArrayList<>();
    private final Rest rest;

    private NettyClient(Transport transport, Scenario scenario, SocketAddress server) {
        this.scenario = scenario;
        rest = new Rest(loops, scenario);
        stack = Stack.of(transport);
        stack.newLoops(scenario.loops()).forEach(loop -> loops.add((EventLoop) loop));
        bootstrap = new Bootstrap()
                .channel(stack.client())
                .option(ChannelOption.CONNECT_TIMEOUT_MILLIS, (int) Stack.HANDSHAKE_TIMEOUT.toMillis())
                .remoteAddress(server);
        if (transport == Transport.SMC && !scenario.autocorking()) {
            bootstrap.option(SmcChannelOption.AUTOCORK_SIZE, 0);
        }
    }

    /** Opens the scenario's connections. */
    public static Client connect(Transport transport, Scenario scenario, String host, String address)
            throws InterruptedException, ExecutionException {
        NettyClient client = new NettyClient(
                transport,
                scenario,
                transport == Transport.UNIX
                        ? new DomainSocketAddress(address)
                        : new InetSocketAddress(host, Integer.parseInt(address)));
        Payload payload = new Payload(Messages.ordinary(scenario.size()));
        return switch (scenario.pattern()) {
            case PING_PONG, PING_PONG_ON_POOL -> client.open(() -> new PingPongDriver(payload));
            case PACED -> client.open(() -> new PacedDriver(payload, scenario.rate(), /* counted= */ true));
            case FULL_RINGS -> client.openFullRings(payload);
            case SLOW_READERS -> client.openSlowReaders();
            case STREAM -> client.open(() -> new StreamDriver(payload));
            case HTTP -> client.open(() -> new HttpDriver(scenario.size()));
            case CONNECT, START -> new Dialer(client.bootstrap.clone(client.loops.get(0)), scenario);
            case GRPC, GRPC_DIRECT, GRPC_SHADED -> throw new IllegalArgumentException("gRPC has a client of its own");
        };
    }

    private Client open(Supplier<Driver> drivers) throws InterruptedException, ExecutionException {
        if (scenario.idleOnOwnLinks()) {
            openIdleLinks();
        } else {
            idle.addAll(openPrimed(scenario.idleConnections(), EXCHANGES_BEFORE_IDLE));
        }
        while (busy.size() < scenario.connections()) {
            busy.addAll(openBatch(Math.min(scenario.connections() - busy.size(), CONNECT_BATCH), drivers));
        }
        return this;
    }

    private void openIdleLinks() throws InterruptedException, ExecutionException {
        // These loops stand for other hosts, and so must not take this one's cores.
        SmcIoHandlerConfig sleeping = new SmcIoHandlerConfig().setAlwaysPoll(false);
        for (EventExecutor loop : new SmcEventLoopGroup(scenario.idleConnections(), sleeping)) {
            PingPongDriver driver = new PingPongDriver(SMALL);
            Channel channel = connect(driver, (EventLoop) loop).sync().channel();
            driver.use(SMALL, EXCHANGES_BEFORE_IDLE);
            long start = System.nanoTime();
            while (pathOf(channel).equals(DataPath.TCP.name())) {
                if (System.nanoTime() - start > LINK_PATIENCE_NANOS) {
                    throw new IllegalStateException("An idle connection has no link. " + fallbackOf(List.of(channel)));
                }
                run(List.of(driver), new Round(Long.MAX_VALUE, false)).get();
            }
            idle.add(driver);
        }
    }

    private Client openFullRings(Payload payload) throws InterruptedException, ExecutionException {
        for (PingPongDriver driver : openPrimed(scenario.connections(), EXCHANGES_BEFORE_LOAD)) {
            driver.use(payload, 1);
            busy.add(driver);
        }
        return this;
    }

    private Client openSlowReaders() throws InterruptedException, ExecutionException {
        bootstrap.option(ChannelOption.RECVBUF_ALLOCATOR, new FixedRecvByteBufAllocator(scenario.size()));
        for (PingPongDriver driver : openPrimed(scenario.connections(), EXCHANGES_BEFORE_LOAD)) {
            SlowReader reader = new SlowReader(scenario.size());
            driver.context.executor().submit(() -> reader.takeOver(driver)).sync();
            busy.add(reader);
        }
        // The paced connection shares a loop with the streams only where they are written.
        loops.set(0, stack.newLoops(1).next());
        busy.addAll(openBatch(1, () -> new PacedDriver(SMALL, scenario.rate(), /* counted= */ false)));
        return this;
    }

    /** Opens connections, and makes small exchanges on each, which are not measured, so that it upgrades. */
    private List<PingPongDriver> openPrimed(int count, int exchanges) throws InterruptedException, ExecutionException {
        List<PingPongDriver> all = new ArrayList<>();
        while (all.size() < count) {
            List<PingPongDriver> batch =
                    openBatch(Math.min(count - all.size(), CONNECT_BATCH), () -> new PingPongDriver(SMALL));
            batch.forEach(driver -> driver.use(SMALL, exchanges));
            run(batch, new Round(Long.MAX_VALUE, false)).get();
            batch.forEach(driver -> driver.use(SMALL, Long.MAX_VALUE));
            all.addAll(batch);
        }
        return all;
    }

    private <D extends Driver> List<D> openBatch(int count, Supplier<D> drivers) throws InterruptedException {
        List<D> batch = Stream.generate(drivers).limit(count).toList();
        List<ChannelFuture> connects = batch.stream().map(this::connect).toList();
        for (ChannelFuture connect : connects) {
            connect.sync();
        }
        return batch;
    }

    /** The server takes its loops in turn. Were the client to do so too, each loop would meet only one other. */
    private ChannelFuture connect(Driver driver) {
        return connect(driver, loops.get(random.nextInt(loops.size())));
    }

    private ChannelFuture connect(Driver driver, EventLoop loop) {
        return bootstrap
                .clone(loop)
                .handler(new ChannelInitializer<>() {
                    @Override
                    protected void initChannel(Channel channel) {
                        if (driver instanceof HttpDriver) {
                            channel.pipeline().addLast(new HttpClientCodec());
                        }
                        channel.pipeline().addLast(driver);
                    }
                })
                .connect();
    }

    @Override
    public Future<?> run(Round round) {
        for (int i = 0; i < scenario.turnover(); i++) {
            idle.add(busy.remove(0));
            busy.add(idle.remove(0));
        }
        rest.end();
        return run(busy, round).thenRun(rest::begin);
    }

    private static CompletableFuture<Void> run(List<? extends Driver> drivers, Round round) {
        Map<EventExecutor, List<Driver>> byLoop =
                drivers.stream().collect(Collectors.groupingBy(driver -> driver.context.executor()));
        round.begin();
        List<CompletableFuture<Round>> parts = new ArrayList<>();
        byLoop.forEach((loop, own) -> parts.add(CompletableFuture.completedFuture(round.newPart())
                .thenComposeAsync(
                        part -> allOf(own.stream()
                                        .map(driver -> driver.start(part))
                                        .toList())
                                .thenApply(done -> part),
                        loop)));
        return allOf(parts).thenRun(() -> {
            round.end();
            parts.forEach(part -> round.add(part.join()));
        });
    }

    private static CompletableFuture<Void> allOf(List<? extends CompletableFuture<?>> futures) {
        return CompletableFuture.allOf(futures.toArray(CompletableFuture<?>[]::new));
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
