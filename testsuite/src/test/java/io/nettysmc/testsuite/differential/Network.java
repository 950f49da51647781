package io.nettysmc.testsuite.differential;

import static io.nettysmc.testsuite.support.Waiting.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.bootstrap.AbstractBootstrap;
import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.channel.epoll.EpollSocketChannel;
import io.netty.channel.socket.SocketChannel;
import io.netty.channel.unix.RawUnixChannelOption;
import io.netty.util.concurrent.Promise;
import io.nettysmc.channel.DataPath;
import io.nettysmc.channel.SmcChannelOption;
import io.nettysmc.channel.SmcEventLoopGroup;
import io.nettysmc.channel.SmcIoHandlerConfig;
import io.nettysmc.channel.SmcServerSocketChannel;
import io.nettysmc.channel.SmcSocketChannel;
import io.nettysmc.channel.UpgradeMode;
import io.nettysmc.testsuite.support.Agent;
import io.nettysmc.testsuite.support.Fabric;
import io.nettysmc.testsuite.support.Waiting;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** A client's event loop and a server's, joined by one {@link Path}. */
final class Network implements AutoCloseable {
    /** The most hops that one operation sets off: the CDC that aborts, its completion, the reset, and a reply. */
    private static final int ROUND_TRIPS = 4;

    private static final byte[] RENO = "reno".getBytes(StandardCharsets.US_ASCII);
    private static final RawUnixChannelOption TCP_CONGESTION =
            new RawUnixChannelOption("TCP_CONGESTION", 6, 13, RENO.length);

    /** The two ends of a connection. */
    record Pair(End client, End server) {
        List<End> ends() {
            return List.of(client, server);
        }
    }

    final Path path;
    final EventLoopGroup clientGroup;
    final EventLoopGroup serverGroup;

    private final InetAddress address;
    private Pair marker;

    Network(Path path) {
        this(path, new SmcIoHandlerConfig());
    }

    Network(Path path, SmcIoHandlerConfig config) {
        this.path = path;
        address = (path.dataPath == DataPath.RDMA ? Fabric.rdma() : Fabric.sharedMemory()).address();
        clientGroup = newGroup(path.isEpoll(), config);
        serverGroup = newGroup(path.isEpoll() || path == Path.EPOLL_PEER, config);
    }

    private static EventLoopGroup newGroup(boolean epoll, SmcIoHandlerConfig config) {
        return epoll
                ? new MultiThreadIoEventLoopGroup(1, EpollIoHandler.newFactory())
                : new SmcEventLoopGroup(1, config.setHandshakeTimeout(Waiting.DEADLINE));
    }

    /** Returns a connection that has reached its path. {@code setUp} configures each end before it is active. */
    Pair connect(Consumer<SocketChannel> setUp) {
        return connect(setUp, setUp);
    }

    Pair connect(Consumer<SocketChannel> onClient, Consumer<SocketChannel> onServer) {
        if (path == Path.AGENT) {
            // Its channels do not show their path, and no other connection is moving just now.
            long before = Agent.count("UPGRADES");
            Pair adopted = start(path.mode, 0, onClient, onServer);
            Agent.awaitCount("UPGRADES", before + 2);
            adopted.ends().forEach(end -> end.bestPath = path.dataPath);
            return adopted;
        }
        Pair pair = start(path.mode, 0, onClient, onServer);
        for (End end : pair.ends()) {
            end.await("on " + path.dataPath, view -> end.bestPath == path.dataPath);
        }
        return pair;
    }

    /** Returns a connection as soon as both ends are active. */
    Pair start(UpgradeMode mode, int threshold, Consumer<SocketChannel> onClient, Consumer<SocketChannel> onServer) {
        Promise<End> server = serverGroup.next().newPromise();
        Promise<End> client = clientGroup.next().newPromise();
        Channel listener = listen(mode, threshold, onServer, server::setSuccess);
        await(client(mode, threshold, onClient, client::setSuccess).connect(listener.localAddress()));
        Pair pair = new Pair(await(client), await(server));
        pair.ends().forEach(end -> end.await("active", view -> view.has("active")));
        await(listener.close());
        return pair;
    }

    Channel listen(UpgradeMode mode, int threshold, Consumer<SocketChannel> setUp, Consumer<End> onEnd) {
        ServerBootstrap bootstrap = new ServerBootstrap().group(serverGroup).childHandler(initializer(setUp, onEnd));
        if (serverGroup instanceof SmcEventLoopGroup) {
            configure(bootstrap.channel(SmcServerSocketChannel.class), mode, threshold);
        } else {
            bootstrap.channel(EpollServerSocketChannel.class);
        }
        ChannelFuture bound = bootstrap.bind(address, 0);
        await(bound);
        avoidPacing(bound.channel());
        return bound.channel();
    }

    Bootstrap client(UpgradeMode mode, int threshold, Consumer<SocketChannel> setUp, Consumer<End> onEnd) {
        Bootstrap bootstrap =
                new Bootstrap().group(clientGroup).handler(initializer(setUp.andThen(Network::avoidPacing), onEnd));
        bootstrap.option(ChannelOption.CONNECT_TIMEOUT_MILLIS, (int) Waiting.DEADLINE.toMillis());
        if (clientGroup instanceof SmcEventLoopGroup) {
            configure(bootstrap.channel(SmcSocketChannel.class), mode, threshold);
        } else {
            bootstrap.channel(EpollSocketChannel.class);
        }
        return bootstrap;
    }

    /**
     * A small write must have reached the peer when the call returns. BBR, the default of some hosts, may leave it to a
     * timer, which {@link #settle} then overtakes. Any user may choose Reno, and accepted sockets inherit it.
     */
    private static void avoidPacing(Channel channel) {
        assertThat(channel.config().setOption(TCP_CONGESTION, ByteBuffer.wrap(RENO)))
                .isTrue();
    }

    private void configure(AbstractBootstrap<?, ?> bootstrap, UpgradeMode mode, int threshold) {
        bootstrap.option(SmcChannelOption.UPGRADE, mode);
        bootstrap.option(SmcChannelOption.UPGRADE_THRESHOLD, threshold);
        if (path.hasFabric()) {
            bootstrap.option(SmcChannelOption.FABRICS, Set.of(path.dataPath));
            bootstrap.option(SmcChannelOption.MEETING_TIMEOUT_MILLIS, (int) Waiting.DEADLINE.toMillis());
        }
    }

    private static ChannelInitializer<SocketChannel> initializer(Consumer<SocketChannel> setUp, Consumer<End> onEnd) {
        return new ChannelInitializer<>() {
            @Override
            protected void initChannel(SocketChannel channel) {
                End end = new End(channel);
                setUp.accept(channel);
                onEnd.accept(end);
            }
        };
    }

    /**
     * Waits until what is in flight has arrived, even where no application can see it. It plays ping-pong on another
     * connection between the same two loops, whose messages cannot overtake those sent earlier on their link.
     */
    void settle() {
        if (marker == null) {
            marker = path == Path.AGENT
                    ? connect(channel -> {})
                    : start(path.hasFabric() ? UpgradeMode.REQUIRED : path.mode, 0, channel -> {}, channel -> {});
            End client = marker.client;
            End server = marker.server;
            server.onRead = () -> server.channel.writeAndFlush(server.next(1));
            client.onRead = () -> {
                if (client.written() % ROUND_TRIPS != 0) {
                    client.channel.writeAndFlush(client.next(1));
                }
            };
        }
        End client = marker.client;
        long total = client.written() + ROUND_TRIPS;
        client.channel.eventLoop().execute(() -> client.channel.writeAndFlush(client.next(1)));
        client.awaitReceived(total);
    }

    /** Fails unless both ends reached the path, and under REQUIRED wrote nothing to TCP. */
    void assertPathTaken(Pair pair) {
        for (End end : pair.ends()) {
            assertThat(end.bestPath).as("the path of %s", end).isEqualTo(path.dataPath);
            if (path.mode == UpgradeMode.REQUIRED) {
                assertThat(((SmcSocketChannel) end.channel).snapshot().tcpBytesWritten())
                        .as("the TCP bytes of %s", end)
                        .isZero();
            }
        }
    }

    /** Shuts both groups down at once, with a time-out that outlasts the deadline and so cannot hide a hang. */
    @Override
    public void close() {
        long timeout = 2 * Waiting.DEADLINE.toSeconds();
        clientGroup.shutdownGracefully(0, timeout, TimeUnit.SECONDS);
        serverGroup.shutdownGracefully(0, timeout, TimeUnit.SECONDS);
        await(clientGroup.terminationFuture());
        await(serverGroup.terminationFuture());
    }
}
