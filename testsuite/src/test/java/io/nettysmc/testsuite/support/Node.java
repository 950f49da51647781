package io.nettysmc.testsuite.support;

import static io.nettysmc.testsuite.support.Waiting.await;
import static io.nettysmc.testsuite.support.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFactory;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.ManualIoEventLoop;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.ServerChannel;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.channel.epoll.EpollSocketChannel;
import io.netty.channel.group.ChannelGroup;
import io.netty.channel.group.DefaultChannelGroup;
import io.netty.channel.socket.SocketChannel;
import io.netty.channel.socket.SocketProtocolFamily;
import io.netty.util.concurrent.ImmediateEventExecutor;
import io.nettysmc.channel.DataPath;
import io.nettysmc.channel.SmcChannelOption;
import io.nettysmc.channel.SmcEventLoopGroup;
import io.nettysmc.channel.SmcIoHandlerConfig;
import io.nettysmc.channel.SmcServerSocketChannel;
import io.nettysmc.channel.SmcSocketChannel;
import io.nettysmc.channel.UpgradeMode;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** An application with one event loop, which listens, connects, or both. Each of its channels has an {@link End}. */
public final class Node implements AutoCloseable {
    private final EventLoopGroup group;
    private final Fabric fabric;
    private final Bootstrap client = new Bootstrap();
    private final ServerBootstrap server = new ServerBootstrap();
    private final ChannelGroup channels = new DefaultChannelGroup(ImmediateEventExecutor.INSTANCE);
    private final BlockingQueue<End> accepted = new LinkedBlockingQueue<>();
    private final List<End> ends = Collections.synchronizedList(new ArrayList<>());
    private volatile Consumer<SocketChannel> initializer = channel -> {};
    private volatile boolean answering;
    private SocketProtocolFamily family;
    private Channel listener;

    private Node(EventLoopGroup group, Fabric fabric) {
        this.group = group;
        this.fabric = fabric;
        client.group(group).option(ChannelOption.CONNECT_TIMEOUT_MILLIS, 0);
        server.group(group).childHandler(initializer(accepted::add));
    }

    /** A node with nothing but the defaults. */
    public static Node smc() {
        return smc(new SmcIoHandlerConfig());
    }

    public static Node smc(SmcIoHandlerConfig config) {
        return smc(Fabric.sharedMemory(), config);
    }

    public static Node smc(Fabric fabric, SmcIoHandlerConfig config) {
        return smc(fabric, new SmcEventLoopGroup(1, config));
    }

    /** A node that takes over {@code group}. */
    public static Node smc(Fabric fabric, EventLoopGroup group) {
        Node node = new Node(group, fabric);
        node.client.channelFactory((ChannelFactory<Channel>) () -> new SmcSocketChannel(node.family));
        node.server.channelFactory((ChannelFactory<ServerChannel>) () -> new SmcServerSocketChannel(node.family));
        // On one machine, shared memory would win.
        return fabric.path() == DataPath.RDMA ? node.option(SmcChannelOption.FABRICS, Set.of(DataPath.RDMA)) : node;
    }

    /** A node that knows nothing of SMC. */
    public static Node epoll() {
        return epoll(new MultiThreadIoEventLoopGroup(1, EpollIoHandler.newFactory()));
    }

    public static Node epoll(EventLoopGroup group) {
        Node node = new Node(group, new Fabric(DataPath.TCP, InetAddress.getLoopbackAddress()));
        node.client.channel(EpollSocketChannel.class);
        node.server.channel(EpollServerSocketChannel.class);
        return node;
    }

    public EventLoopGroup group() {
        return group;
    }

    public Fabric fabric() {
        return fabric;
    }

    /** Sets an option for the connections of later calls to connect and listen. Null removes it. */
    public <T> Node option(ChannelOption<T> option, T value) {
        client.option(option, value);
        server.childOption(option, value);
        return this;
    }

    public Node mode(UpgradeMode mode) {
        return option(SmcChannelOption.UPGRADE, mode);
    }

    /** Makes connections look for their peer at once, not after some traffic, and wait for a slow one. */
    public Node eager() {
        return option(SmcChannelOption.UPGRADE_THRESHOLD, 0).patient();
    }

    /** Makes connections that look for their peer wait for it as long as a test does. */
    public Node patient() {
        return option(SmcChannelOption.MEETING_TIMEOUT_MILLIS, (int) Waiting.DEADLINE.toMillis());
    }

    /** Chooses the family of later SMC sockets. */
    public Node family(SocketProtocolFamily chosen) {
        family = chosen;
        return this;
    }

    /** Binds before connecting, so that no other connection shares a client's port. */
    public Node withOwnPorts() {
        client.localAddress(fabric.address(), 0);
        return this;
    }

    /** Makes later connections from this address, which they may share. */
    public Node from(InetSocketAddress address) {
        client.localAddress(address).option(ChannelOption.SO_REUSEADDR, true);
        return this;
    }

    public <T> Node listenerOption(ChannelOption<T> option, T value) {
        server.option(option, value);
        return this;
    }

    /** Has {@code action} prepare each channel. Handlers that it adds come before the {@link End}. */
    public Node initializing(Consumer<SocketChannel> action) {
        initializer = action;
        return this;
    }

    /** Makes each end {@linkplain End#answer answer} from the start. */
    public Node answering() {
        answering = true;
        return this;
    }

    private ChannelHandler initializer(Consumer<End> onActive) {
        return new ChannelInitializer<SocketChannel>() {
            @Override
            protected void initChannel(SocketChannel channel) {
                channels.add(channel);
                initializer.accept(channel);
                channel.pipeline().addLast(new End(channel, answering, onActive));
            }
        };
    }

    /** Listens on a free port of the fabric's address. */
    public InetSocketAddress listen() {
        return listen(new InetSocketAddress(fabric.address(), 0));
    }

    public InetSocketAddress listen(InetSocketAddress address) {
        ChannelFuture bound = server.bind(address);
        finish(bound);
        listener = bound.channel();
        channels.add(listener);
        return (InetSocketAddress) listener.localAddress();
    }

    /** Serves on a channel that the test has made. */
    public void serve(ServerChannel given) {
        finish(new ServerBootstrap()
                .group(group)
                .channelFactory((ChannelFactory<ServerChannel>) () -> given)
                .childHandler(initializer(accepted::add))
                .register());
        channels.add(given);
    }

    /** Registers a channel that the test has made, with this node's options. Completes once that is active. */
    public CompletableFuture<End> adopt(Channel given) {
        CompletableFuture<End> active = new CompletableFuture<>();
        given.config().setOptions(client.config().options());
        given.pipeline().addLast(initializer(active::complete));
        ChannelFuture registered = group.register(given);
        registered.awaitUninterruptibly(Waiting.DEADLINE.toMillis());
        if (registered.cause() != null) {
            active.completeExceptionally(registered.cause());
        }
        return active;
    }

    /** The channel of the latest {@link #listen}. */
    public Channel listener() {
        return listener;
    }

    /** Waits for the next accepted channel to become active. */
    public End accept() {
        eventually(() -> {
            runIfManual();
            assertThat(accepted).as("accepted channels").isNotEmpty();
        });
        return remember(accepted.remove());
    }

    /** The accepted channels that have become active, and that {@link #accept} has not returned yet. */
    public Queue<End> backlog() {
        return accepted;
    }

    public End connect(InetSocketAddress address) {
        return remember(finish(startConnecting(address)));
    }

    public CompletableFuture<End> startConnecting(InetSocketAddress address) {
        CompletableFuture<End> active = new CompletableFuture<>();
        client.clone().handler(initializer(active::complete)).connect(address).addListener(connect -> {
            if (!connect.isSuccess()) {
                active.completeExceptionally(connect.cause());
            }
        });
        return active;
    }

    private End remember(End end) {
        ends.add(end);
        return end;
    }

    /** What {@link #connect} and {@link #accept} have returned since the last {@link #closeChannels}. */
    public List<End> ends() {
        return ends;
    }

    /** The latest of {@link #ends}. */
    public End end() {
        return ends.get(ends.size() - 1);
    }

    /** Closes and forgets every channel, listeners too. */
    public void closeChannels() {
        finish(channels.close());
        ends.clear();
        accepted.clear();
    }

    /** Waits for {@code future}, meanwhile running the loop if that is up to this thread. */
    private <T> T finish(Future<T> future) {
        if (group instanceof ManualIoEventLoop) {
            eventually(() -> {
                runIfManual();
                assertThat(future).isDone();
            });
        }
        return await(future);
    }

    private void runIfManual() {
        if (group instanceof ManualIoEventLoop loop) {
            loop.runNow();
        }
    }

    @Override
    public void close() {
        finish(group.shutdownGracefully(0, Waiting.DEADLINE.toSeconds() / 2, TimeUnit.SECONDS));
    }
}
