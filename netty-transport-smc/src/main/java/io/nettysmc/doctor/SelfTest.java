package io.nettysmc.doctor;

import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.util.concurrent.Future;
import io.nettysmc.channel.DataPath;
import io.nettysmc.channel.Fallback;
import io.nettysmc.channel.FallbackReason;
import io.nettysmc.channel.SmcChannelOption;
import io.nettysmc.channel.SmcEventLoopGroup;
import io.nettysmc.channel.SmcException;
import io.nettysmc.channel.SmcIoHandlerConfig;
import io.nettysmc.channel.SmcServerSocketChannel;
import io.nettysmc.channel.SmcSocketChannel;
import io.nettysmc.channel.UpgradeMode;
import java.io.IOException;
import java.net.InetAddress;
import java.time.Duration;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** An echo within this process, of more than a ring holds. The client requires the fabric, so no byte can take TCP. */
final class SelfTest {
    private static final int SIZE = 1 << 20;
    private static final Duration HANDSHAKE_TIMEOUT = Duration.ofSeconds(30);
    private static final int DEADLINE_SECONDS = 60;
    private static final Set<FallbackReason> TURNED_AWAY =
            Set.of(FallbackReason.PEER_DECLINED, FallbackReason.PEER_CLOSED);

    private final CompletableFuture<Boolean> outcome = new CompletableFuture<>();

    private volatile @Nullable SmcSocketChannel accepted;

    private SelfTest() {}

    static void run(DataPath fabric, InetAddress address, SmcIoHandlerConfig config) throws IOException {
        EventLoopGroup group = new SmcEventLoopGroup(2, config.setHandshakeTimeout(HANDSHAKE_TIMEOUT));
        SelfTest test = new SelfTest();
        try {
            if (!test.start(group, fabric, address).get(DEADLINE_SECONDS, TimeUnit.SECONDS)) {
                throw new IOException("It came back changed. Please report this as a bug.");
            }
        } catch (ExecutionException e) {
            throw new IOException(test.explain(e.getCause()), e);
        } catch (TimeoutException e) {
            throw new IOException("It was not back within " + DEADLINE_SECONDS + " seconds.", e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IOException("It was interrupted.", e);
        } finally {
            group.shutdownGracefully(0, 1, TimeUnit.SECONDS).awaitUninterruptibly(DEADLINE_SECONDS, TimeUnit.SECONDS);
        }
    }

    /** A client that was turned away does not know why, but the server does. */
    private String explain(@Nullable Throwable cause) {
        if (!(cause instanceof SmcException refusal)) {
            return String.valueOf(cause);
        }
        SmcSocketChannel server = accepted;
        Fallback theirs = null;
        if (server != null && TURNED_AWAY.contains(refusal.reason())) {
            // Ask on the server's loop, since it tells the client first and notes the reason afterwards.
            Future<Fallback> asked = server.eventLoop().submit(server::fallback);
            asked.awaitUninterruptibly(DEADLINE_SECONDS, TimeUnit.SECONDS);
            theirs = asked.getNow();
        }
        return theirs == null ? String.valueOf(refusal.getMessage()) : theirs.reason() + ": " + theirs.message();
    }

    private CompletableFuture<Boolean> start(EventLoopGroup group, DataPath fabric, InetAddress address) {
        ChannelFuture bound = new ServerBootstrap()
                .group(group)
                .channel(SmcServerSocketChannel.class)
                .childOption(SmcChannelOption.UPGRADE, UpgradeMode.AUTO)
                .childOption(SmcChannelOption.UPGRADE_THRESHOLD, 0)
                .childOption(SmcChannelOption.MEETING_TIMEOUT_MILLIS, (int) HANDSHAKE_TIMEOUT.toMillis())
                .childOption(SmcChannelOption.FABRICS, Set.of(fabric))
                .childHandler(new Server())
                .bind(address, 0);
        Bootstrap client = new Bootstrap()
                .group(group)
                .channel(SmcSocketChannel.class)
                .option(SmcChannelOption.UPGRADE, UpgradeMode.REQUIRED)
                .option(SmcChannelOption.FABRICS, Set.of(fabric))
                .handler(new Client());
        after(bound, () -> after(client.connect(bound.channel().localAddress()), () -> {}));
        return outcome;
    }

    private void after(ChannelFuture step, Runnable next) {
        step.addListener(done -> {
            if (done.isSuccess()) {
                next.run();
            } else {
                outcome.completeExceptionally(done.cause());
            }
        });
    }

    @ChannelHandler.Sharable
    private final class Server extends ChannelInboundHandlerAdapter {
        @Override
        public void handlerAdded(ChannelHandlerContext ctx) {
            accepted = (SmcSocketChannel) ctx.channel();
        }

        @Override
        public void channelRead(ChannelHandlerContext ctx, Object message) {
            ctx.writeAndFlush(message);
        }

        @Override
        public void exceptionCaught(ChannelHandlerContext ctx, Throwable cause) {
            ctx.close(); // The client reports it.
        }
    }

    private final class Client extends SimpleChannelInboundHandler<ByteBuf> {
        private final byte[] message = new byte[SIZE];
        private int received;

        @Override
        public void channelActive(ChannelHandlerContext ctx) {
            new Random().nextBytes(message);
            after(ctx.writeAndFlush(Unpooled.wrappedBuffer(message)), () -> {});
        }

        @Override
        protected void channelRead0(ChannelHandlerContext ctx, ByteBuf part) {
            while (part.isReadable()) {
                if (received == SIZE || part.readByte() != message[received++]) {
                    outcome.complete(false);
                    return;
                }
            }
            if (received == SIZE) {
                outcome.complete(true);
            }
        }

        @Override
        public void exceptionCaught(ChannelHandlerContext ctx, Throwable cause) {
            outcome.completeExceptionally(cause);
        }

        @Override
        public void channelInactive(ChannelHandlerContext ctx) {
            outcome.completeExceptionally(new IOException("The connection closed after " + received + " bytes."));
        }
    }
}
