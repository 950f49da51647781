package io.nettysmc.doctor;

import io.netty.bootstrap.Bootstrap;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.nettysmc.channel.DataPath;
import io.nettysmc.channel.SmcChannelOption;
import io.nettysmc.channel.SmcEventLoopGroup;
import io.nettysmc.channel.SmcIoHandlerConfig;
import io.nettysmc.channel.SmcSocketChannel;
import io.nettysmc.channel.UpgradeMode;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The connecting end of a test, on a loop of its own. */
final class EchoClient implements AutoCloseable {
    private final EventLoopGroup group;

    EchoClient(SmcIoHandlerConfig config) {
        group = new SmcEventLoopGroup(1, config);
    }

    /** Connects to an {@link EchoServer}. Null leaves an option at its default. */
    Echoes connect(
            InetSocketAddress address, UpgradeMode mode, @Nullable Set<DataPath> fabrics, @Nullable Integer sendBuffer)
            throws IOException, InterruptedException {
        Echoes echoes = new Echoes();
        ChannelFuture connected = new Bootstrap()
                .group(group)
                .channel(SmcSocketChannel.class)
                .option(SmcChannelOption.UPGRADE, mode)
                .option(SmcChannelOption.FABRICS, fabrics)
                .option(ChannelOption.SO_SNDBUF, sendBuffer)
                .handler(echoes)
                .connect(address)
                .await();
        if (!connected.isSuccess()) {
            throw connected.cause() instanceof IOException cause ? cause : new IOException(connected.cause());
        }
        connected.channel().writeAndFlush(Unpooled.wrappedBuffer(new byte[] {EchoServer.ECHO}));
        return echoes;
    }

    @Override
    public void close() {
        group.shutdownGracefully(0, 1, TimeUnit.SECONDS).awaitUninterruptibly(1, TimeUnit.MINUTES);
    }
}
