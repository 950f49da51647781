package io.nettysmc.doctor;

import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.SimpleChannelInboundHandler;
import io.nettysmc.channel.Fallback;
import io.nettysmc.channel.SmcChannelOption;
import io.nettysmc.channel.SmcEventLoopGroup;
import io.nettysmc.channel.SmcIoHandlerConfig;
import io.nettysmc.channel.SmcServerSocketChannel;
import io.nettysmc.channel.SmcSocketChannel;
import io.nettysmc.channel.UpgradeMode;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The listening end of a {@link PeerTest}. A connection's first byte says what it is for. The first that asks for
 * control begins the test, which ends with it. Only its host is served from then on.
 */
final class PeerListener {
    /** Opens the control connection. Each further byte asks for a line on why the latest connection is on TCP. */
    static final byte CONTROL = 'c';

    /** Opens a connection whose further bytes are echoed. */
    static final byte ECHO = 'e';

    static final Duration LIFETIME = Duration.ofMinutes(15);

    private final CompletableFuture<Boolean> ended = new CompletableFuture<>();

    // These belong to the one loop.
    private @Nullable InetAddress tester;
    private @Nullable SmcSocketChannel latest;

    private PeerListener() {}

    /** Returns whether a test has come and gone. */
    static boolean serve(InetSocketAddress address) throws IOException, InterruptedException {
        EventLoopGroup group = new SmcEventLoopGroup(1, new SmcIoHandlerConfig());
        try {
            PeerListener listener = new PeerListener();
            ChannelFuture bound = listener.bind(group, address).await();
            if (!bound.isSuccess()) {
                throw new IOException("cannot listen on " + address + ": "
                        + bound.cause().getMessage() + ". Give --listen an address of this host, and a free port");
            }
            int port = ((InetSocketAddress) bound.channel().localAddress()).getPort();
            System.err.println("Waiting for one test. On the other host, run: doctor --peer THIS_HOST:" + port);
            return listener.ended
                    .completeOnTimeout(false, LIFETIME.toSeconds(), TimeUnit.SECONDS)
                    .join();
        } finally {
            group.shutdownGracefully(0, 1, TimeUnit.SECONDS).await(1, TimeUnit.MINUTES);
        }
    }

    private ChannelFuture bind(EventLoopGroup group, InetSocketAddress address) {
        return new ServerBootstrap()
                .group(group)
                .channel(SmcServerSocketChannel.class)
                .childOption(SmcChannelOption.UPGRADE, UpgradeMode.AUTO)
                .childOption(SmcChannelOption.FABRICS, PeerTest.unlessNamed())
                .childOption(SmcChannelOption.UPGRADE_THRESHOLD, 0)
                .childOption(SmcChannelOption.MEETING_TIMEOUT_MILLIS, (int) PeerTest.MEETING.toMillis())
                .childHandler(new ChannelInitializer<SmcSocketChannel>() {
                    @Override
                    protected void initChannel(SmcSocketChannel channel) {
                        if (channel.remoteAddress().getAddress().equals(tester)) {
                            latest = channel;
                        }
                        channel.pipeline().addLast(new Visitor(channel));
                    }
                })
                .bind(address);
    }

    private final class Visitor extends SimpleChannelInboundHandler<ByteBuf> {
        private final SmcSocketChannel channel;
        private byte purpose;

        Visitor(SmcSocketChannel channel) {
            this.channel = channel;
        }

        @Override
        protected void channelRead0(ChannelHandlerContext ctx, ByteBuf bytes) {
            if (purpose == 0 && !admit(bytes.readByte())) {
                ctx.close();
            } else if (purpose == ECHO) {
                ctx.writeAndFlush(bytes.retain());
                ctx.channel().config().setAutoRead(ctx.channel().isWritable());
            } else if (bytes.isReadable()) {
                Fallback why = latest == null ? null : latest.fallback();
                String line = why == null ? "" : why.reason() + ": " + why.message();
                ctx.writeAndFlush(Unpooled.copiedBuffer(line + '\n', StandardCharsets.UTF_8));
            }
        }

        private boolean admit(byte asked) {
            InetAddress host = channel.remoteAddress().getAddress();
            if (asked == CONTROL && tester == null) {
                tester = host;
                channel.closeFuture().addListener(closed -> ended.complete(true));
                purpose = CONTROL;
            } else if (asked == ECHO && host.equals(tester)) {
                purpose = ECHO;
            }
            return purpose != 0;
        }

        @Override
        public void channelWritabilityChanged(ChannelHandlerContext ctx) {
            ctx.channel().config().setAutoRead(ctx.channel().isWritable());
        }

        @Override
        public void exceptionCaught(ChannelHandlerContext ctx, Throwable cause) {
            ctx.close(); // The other end reports it.
        }
    }
}
