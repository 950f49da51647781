package io.nettysmc.doctor;

import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.SimpleChannelInboundHandler;
import io.nettysmc.channel.DataPath;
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
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The listening end of a test. A connection's first byte says what it is for. The first that asks for control begins
 * the test, which ends with it. Only its host is served from then on.
 */
final class EchoServer implements AutoCloseable {
    /** Opens the control connection. Each further byte asks for a line on why the latest connection is on TCP. */
    static final byte CONTROL = 'c';

    /** Opens a connection whose further bytes are echoed. */
    static final byte ECHO = 'e';

    /** Completes with true when the test has ended. */
    final CompletableFuture<Boolean> ended = new CompletableFuture<>();

    private final EventLoopGroup group;

    // These belong to the one loop.
    private @Nullable InetAddress tester;
    private @Nullable SmcSocketChannel latest;

    /** A {@code tester} that is known already needs no control connection. */
    EchoServer(SmcIoHandlerConfig config, @Nullable InetAddress tester) {
        this.group = new SmcEventLoopGroup(1, config);
        this.tester = tester;
    }

    /** Returns the address with its port. Null leaves the fabrics to the setting. */
    InetSocketAddress bind(InetSocketAddress address, @Nullable Set<DataPath> fabrics, Duration meeting)
            throws IOException, InterruptedException {
        ChannelFuture bound = new ServerBootstrap()
                .group(group)
                .channel(SmcServerSocketChannel.class)
                .childOption(SmcChannelOption.UPGRADE, UpgradeMode.AUTO)
                .childOption(SmcChannelOption.FABRICS, fabrics)
                .childOption(SmcChannelOption.UPGRADE_THRESHOLD, 0)
                .childOption(SmcChannelOption.MEETING_TIMEOUT_MILLIS, (int) meeting.toMillis())
                .childHandler(new ChannelInitializer<SmcSocketChannel>() {
                    @Override
                    protected void initChannel(SmcSocketChannel channel) {
                        if (channel.remoteAddress().getAddress().equals(tester)) {
                            latest = channel;
                        }
                        channel.pipeline().addLast(new Visitor(channel));
                    }
                })
                .bind(address)
                .await();
        if (!bound.isSuccess()) {
            throw new IOException("cannot listen on " + address + ": "
                    + bound.cause().getMessage() + ". It needs an address of this host, and a free port");
        }
        return (InetSocketAddress) bound.channel().localAddress();
    }

    /** Asks on the loop, since that tells the client first and notes the reason afterwards. */
    String askWhy() throws InterruptedException {
        return group.submit(this::whyOnTcp).sync().getNow();
    }

    /** Why the latest connection is on TCP, or the empty text. */
    private String whyOnTcp() {
        Fallback why = latest == null ? null : latest.fallback();
        return why == null ? "" : why.reason() + ": " + why.message();
    }

    @Override
    public void close() {
        group.shutdownGracefully(0, 1, TimeUnit.SECONDS).awaitUninterruptibly(1, TimeUnit.MINUTES);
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
                ctx.writeAndFlush(Unpooled.copiedBuffer(whyOnTcp() + '\n', StandardCharsets.UTF_8));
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
