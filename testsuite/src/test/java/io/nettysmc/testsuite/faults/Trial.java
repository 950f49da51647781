package io.nettysmc.testsuite.faults;

import static io.nettysmc.testsuite.support.Scale.KIB;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.DefaultFileRegion;
import io.netty.channel.ManualIoEventLoop;
import io.netty.channel.socket.SocketChannel;
import io.nettysmc.channel.DataPath;
import io.nettysmc.channel.FallbackReason;
import io.nettysmc.channel.SmcChannelOption;
import io.nettysmc.channel.SmcIoHandler;
import io.nettysmc.channel.SmcIoHandlerConfig;
import io.nettysmc.channel.SmcServerSocketChannel;
import io.nettysmc.channel.SmcSocketChannel;
import io.nettysmc.engine.ProcessState;
import io.nettysmc.engine.linux.Disposal;
import io.nettysmc.engine.linux.Memory;
import io.nettysmc.engine.status.Counter;
import io.nettysmc.testsuite.support.Footprint;
import io.nettysmc.testsuite.support.Waiting;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/** The whole life of a connection on one thread, during which one end meets a fault, and the checks that follow. */
final class Trial {
    /** System properties, for addresses other than the loopback's. */
    static final String LISTEN_AT = "smc.test.listenAt";

    static final String CONNECT_TO = "smc.test.connectTo";

    private static final String LOOPBACK = "127.0.0.1";
    private static final int RING = 16 * KIB;
    private static final int FILE = 40 * KIB;
    private static final int MEETING_MILLIS = 200;
    private static final List<Counter> GAUGES =
            List.of(Counter.OPEN_ON_TCP, Counter.OPEN_ON_SHARED_MEMORY, Counter.OPEN_SHARED_MEMORY_LINKS);

    /** What became of the connection. */
    enum Outcome {
        ON_SHARED_MEMORY,
        ON_TCP,
        FAILED_LOUDLY
    }

    private final Path file;
    private final long patienceMillis;
    private final ManualIoEventLoop clientLoop;
    private final ManualIoEventLoop serverLoop;
    private Party client;
    private Party server;
    private Channel listener;

    private Trial(Path file, long patienceMillis) {
        this.file = file;
        this.patienceMillis = patienceMillis;
        this.clientLoop = newLoop();
        this.serverLoop = newLoop();
    }

    /** Initialises the classes, which happens once in a process's life, and can take longer than a move may. */
    static void warmUp(boolean clientIsVictim, Path file) {
        new Trial(file, Waiting.DEADLINE.toMillis()).play(clientIsVictim);
    }

    /** Runs one trial, which overwrites {@code file}. */
    static Outcome run(boolean clientIsVictim, Path file) {
        long mapped = Memory.totalMapped();
        Outcome outcome = new Trial(file, MEETING_MILLIS).play(clientIsVictim);
        assertThat(Memory.totalMapped()).as("mapped memory").isEqualTo(mapped);
        return outcome;
    }

    private ManualIoEventLoop newLoop() {
        return new ManualIoEventLoop(
                Thread.currentThread(),
                SmcIoHandler.newFactory(new SmcIoHandlerConfig()
                        .setRingSize(RING)
                        .setSpinLimit(Duration.ZERO)
                        .setLinkIdleTimeout(Duration.ofMillis(1))
                        .setHandshakeTimeout(Duration.ofMillis(patienceMillis))));
    }

    private Outcome play(boolean clientIsVictim) {
        try {
            listen();
            // Other threads may still be closing descriptors of the last trial.
            Waiting.eventually(() -> assertThat(Disposal.pending()).isZero());
            List<Long> before = holdings();
            client = new Party(clientLoop, clientIsVictim);
            server = new Party(serverLoop, !clientIsVictim);
            Outcome outcome = live();
            closeBoth();
            turnUntil("nothing has leaked from " + before, () -> holdings().equals(before));

            client = new Party(clientLoop, false);
            server = new Party(serverLoop, false);
            assertThat(connect(Waiting.DEADLINE.toMillis()) && upgrade() && exchange(100))
                    .as("a new connection is served: %s", this)
                    .isTrue();
            assertThat(server.channel.dataPath()).as(this::toString).isEqualTo(DataPath.SHARED_MEMORY);
            closeBoth();
            return outcome;
        } finally {
            for (ManualIoEventLoop loop : List.of(clientLoop, serverLoop)) {
                loop.shutdownGracefully(0, 0, TimeUnit.SECONDS);
                while (!loop.isTerminated()) {
                    loop.runNow();
                }
            }
        }
    }

    private static List<Long> holdings() {
        return Stream.concat(
                        Stream.of(Footprint.descriptorsNow(), ProcessState.CURRENT.budget.totalMemoryUsed()),
                        GAUGES.stream().map(ProcessState.CURRENT.totals::get))
                .toList();
    }

    private Outcome live() {
        boolean moved = false;
        if (connect(patienceMillis) && upgrade()) {
            moved = server.channel.dataPath() == DataPath.SHARED_MEMORY;
            if (exchange(100) && exchange(3 * RING) && sendFiles() && overflow() && changeLoops() && end()) {
                return moved ? Outcome.ON_SHARED_MEMORY : Outcome.ON_TCP;
            }
        }
        assertThat(hasFailed()).as("somebody is told: %s", this).isTrue();
        for (Party reader : parties()) {
            long accepted = (reader == client ? server : client).accepted;
            assertThat(reader.received() >= accepted || !reader.sawEnd || reader.hasFailed())
                    .as("a clean end loses no byte: %s", this)
                    .isTrue();
        }
        return Outcome.FAILED_LOUDLY;
    }

    private List<Party> parties() {
        return List.of(client, server);
    }

    private boolean hasFailed() {
        return client.hasFailed() || server.hasFailed();
    }

    private void listen() {
        ChannelFuture bound = new ServerBootstrap()
                .group(serverLoop)
                .channel(SmcServerSocketChannel.class)
                .handler(new ChannelInboundHandlerAdapter() {
                    @Override
                    public void exceptionCaught(ChannelHandlerContext ctx, Throwable cause) {
                        server.exceptionCaught(ctx, cause);
                    }
                })
                .childHandler(new ChannelInitializer<SocketChannel>() {
                    @Override
                    protected void initChannel(SocketChannel channel) {
                        prepare(channel, server);
                    }
                })
                .bind(System.getProperty(LISTEN_AT, LOOPBACK), 0);
        while (!bound.isDone()) {
            serverLoop.runNow();
        }
        listener = bound.channel();
    }

    private static void prepare(SocketChannel channel, Party party) {
        channel.config().setAllowHalfClosure(true);
        channel.pipeline().addLast(party);
    }

    private boolean connect(long meetingMillis) {
        client.act(() -> client.watch(new Bootstrap()
                .group(clientLoop)
                .channel(SmcSocketChannel.class)
                .handler(new ChannelInitializer<SocketChannel>() {
                    @Override
                    protected void initChannel(SocketChannel channel) {
                        prepare(channel, client);
                    }
                })
                .connect(
                        System.getProperty(CONNECT_TO, LOOPBACK),
                        ((InetSocketAddress) listener.localAddress()).getPort())));
        if (!goesOnUntil("connected", () -> client.sawEnd || (client.channel != null && server.channel != null))) {
            return false;
        }
        if (client.sawEnd) {
            // As on any transport, Netty closes a child that it cannot register, and logs the cause.
            server.exceptionCaught(null, new IOException("The accepted channel was closed"));
        }
        if (hasFailed() || !exchange(1)) {
            return false;
        }
        for (Party party : parties()) {
            party.channel.config().setOption(SmcChannelOption.MEETING_TIMEOUT_MILLIS, (int) meetingMillis);
            party.channel.config().setOption(SmcChannelOption.UPGRADE_THRESHOLD, 1);
        }
        return true;
    }

    /** An end that has given up is not waited for by the other, which would only run out its time. */
    private boolean upgrade() {
        return exchange(1)
                && goesOnUntil(
                        "the attempt is over",
                        () -> parties().stream().allMatch(party -> party.channel.fallback() == null)
                                || parties().stream()
                                        .map(party -> party.channel.fallback())
                                        .anyMatch(why -> why != null && why.reason() != FallbackReason.NOT_YET));
    }

    private boolean exchange(int length) {
        for (Party party : parties()) {
            party.act(() -> {
                party.write(length);
                party.write(1);
                party.channel.flush();
            });
        }
        return allArrives();
    }

    private boolean allArrives() {
        return goesOnUntil(
                "all arrives", () -> client.received() == server.sent() && server.received() == client.sent());
    }

    private boolean sendFiles() {
        for (Party party : parties()) {
            try {
                Files.write(file, party.next(FILE));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            party.act(() -> {
                party.write(new DefaultFileRegion(file.toFile(), 0, FILE), FILE);
                party.channel.flush();
            });
            if (!allArrives()) {
                return false;
            }
        }
        return true;
    }

    /** Neither reads, so both make a detour. The bytes stay unread for the next step. */
    private boolean overflow() {
        for (Party party : parties()) {
            party.act(() -> party.channel.config().setAutoRead(false));
        }
        for (Party party : parties()) {
            party.act(() -> {
                party.write(2 * RING);
                party.channel.flush();
            });
        }
        return goesOnUntil("the writes complete", () -> client.pendingWrites + server.pendingWrites == 0);
    }

    private boolean changeLoops() {
        AtomicBoolean back = new AtomicBoolean();
        client.act(() -> client.watch(client.channel.deregister())
                .addListener(left -> clientLoop.execute(
                        () -> client.watch(clientLoop.register(client.channel)).addListener(done -> back.set(true)))));
        if (!goesOnUntil("registered again", back::get)) {
            return false;
        }
        for (Party party : parties()) {
            party.act(() -> {
                party.channel.config().setAutoRead(true);
            });
        }
        return allArrives() && exchange(1) && exchange(1) && exchange(1);
    }

    private boolean end() {
        client.act(() -> {
            client.write(2 * RING);
            client.channel.flush();
            client.watch(client.channel.shutdownOutput());
        });
        if (!goesOnUntil("the server reads the end", () -> server.sawEnd)) {
            return false;
        }
        server.act(() -> {
            server.write(2 * RING);
            server.channel.flush();
            server.watch(server.channel.close());
        });
        if (!goesOnUntil("the client reads the end", () -> client.sawEnd)) {
            return false;
        }
        assertThat(List.of(client.received(), server.received()))
                .as(this::toString)
                .containsExactly(server.sent(), client.sent());
        return true;
    }

    private void closeBoth() {
        for (Party party : parties()) {
            party.act(() -> {
                if (party.channel != null) {
                    party.channel.close();
                }
            });
        }
        turnUntil(
                "both close, and every write completes",
                () -> parties().stream()
                        .allMatch(party ->
                                party.pendingWrites == 0 && (party.channel == null || !party.channel.isOpen())));
    }

    /** Returns false if either application is told of a failure first. */
    private boolean goesOnUntil(String what, BooleanSupplier condition) {
        turnUntil(what, () -> hasFailed() || condition.getAsBoolean());
        return !hasFailed();
    }

    private void turnUntil(String what, BooleanSupplier condition) {
        long deadline = System.nanoTime() + Waiting.DEADLINE.toNanos() / 4;
        while (!condition.getAsBoolean()) {
            if (System.nanoTime() - deadline > 0) {
                throw new AssertionError("Never true: " + what + ". Holding " + holdings() + ". " + this);
            }
            client.turn();
            server.turn();
        }
    }

    @Override
    public String toString() {
        return "client: " + client + "; server: " + server;
    }
}
