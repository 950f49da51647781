package io.nettysmc.testsuite.conformance;

import io.netty.bootstrap.AbstractBootstrap;
import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFactory;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOption;
import io.netty.channel.ServerChannel;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.testsuite.transport.TestsuitePermutation.BootstrapComboFactory;
import io.netty.util.NetUtil;
import io.nettysmc.channel.DataPath;
import io.nettysmc.channel.SmcChannelOption;
import io.nettysmc.channel.SmcServerSocketChannel;
import io.nettysmc.channel.SmcSocketChannel;
import io.nettysmc.testsuite.support.Fabric;
import io.nettysmc.testsuite.support.Waiting;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;

/** One test's bootstraps in one row. It puts a {@link Witness} on each of our channels. */
final class Harness implements BootstrapComboFactory<ServerBootstrap, Bootstrap> {
    private final Row row;
    private final Loops loops;
    private final Queue<Witness> witnesses = new ConcurrentLinkedQueue<>();
    private final Cleanup cleanup = new Cleanup();
    private volatile boolean listened;

    Harness(Row row, Loops loops) {
        this.row = row;
        this.loops = loops;
    }

    InetSocketAddress newAddress() {
        return new InetSocketAddress(row.path == DataPath.RDMA ? Fabric.rdma().address() : NetUtil.LOCALHOST, 0);
    }

    @Override
    public ServerBootstrap newServerInstance() {
        ServerBootstrap bootstrap = new ServerBootstrap()
                .group(loops.server())
                .channelFactory((ChannelFactory<ServerChannel>) this::newListener);
        return row == Row.NIO_SERVER ? bootstrap : configure(bootstrap);
    }

    @Override
    public Bootstrap newClientInstance() {
        Bootstrap bootstrap = new Bootstrap()
                .group(loops.client())
                .resolver(DeadEnds.RESOLVER)
                .channelFactory((ChannelFactory<Channel>) this::newClient);
        if (LabTimeouts.IN_LAB) {
            bootstrap.option(ChannelOption.CONNECT_TIMEOUT_MILLIS, (int) LabTimeouts.LIMIT.toMillis());
        }
        return row == Row.NIO_CLIENT ? bootstrap : configure(bootstrap);
    }

    private <B extends AbstractBootstrap<B, ?>> B configure(B bootstrap) {
        if (row.path != DataPath.TCP) {
            bootstrap.option(SmcChannelOption.FABRICS, Set.of(row.path));
            bootstrap.option(SmcChannelOption.MEETING_TIMEOUT_MILLIS, (int) Waiting.DEADLINE.toMillis());
        }
        return bootstrap.option(SmcChannelOption.UPGRADE, row.mode).option(SmcChannelOption.UPGRADE_THRESHOLD, 0);
    }

    private ServerChannel newListener() {
        ServerChannel listener = row == Row.NIO_SERVER ? new NioServerSocketChannel() : new SmcServerSocketChannel();
        listener.pipeline().addFirst(new ChannelInboundHandlerAdapter() {
            @Override
            public void channelRead(ChannelHandlerContext ctx, Object child) {
                ctx.fireChannelRead(watch((Channel) child));
            }
        });
        cleanup.add(listener);
        listened = true;
        return listener;
    }

    private Channel newClient() {
        return watch(row == Row.NIO_CLIENT ? new NioSocketChannel() : new SmcSocketChannel());
    }

    private Channel watch(Channel channel) {
        cleanup.add(channel);
        if (channel instanceof SmcSocketChannel ours) {
            witnesses.add(new Witness(ours));
        }
        return channel;
    }

    boolean hasListened() {
        return listened;
    }

    List<Witness> witnesses() {
        return List.copyOf(witnesses);
    }

    void closeChannels() throws InterruptedException {
        cleanup.run();
    }
}
