package io.nettysmc.benchmarks.load.netty;

import io.netty.bootstrap.Bootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandler.Sharable;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.nettysmc.benchmarks.load.Client;
import io.nettysmc.benchmarks.load.Round;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;

/** Opens one connection after another, each for a single exchange. */
@Sharable
@SuppressWarnings("NullAway.Init") // Nothing arrives before a round starts.
final class Dialer extends ChannelInboundHandlerAdapter implements Client {
    private final Bootstrap bootstrap;
    private final ByteBuf payload;
    private final ChannelFutureListener connectListener = this::onConnect;
    private Round round;
    private CompletableFuture<Boolean> done;
    private long dialedAt;
    private int received;
    private String lastPath = "";

    Dialer(Bootstrap bootstrap, ByteBuf payload) {
        this.bootstrap = bootstrap.clone().handler(this);
        this.payload = payload;
    }

    @Override
    public Future<?> run(Round next) {
        round = next;
        done = new CompletableFuture<>();
        bootstrap.config().group().execute(() -> dial(next.begin()));
        return done;
    }

    private void dial(long now) {
        dialedAt = now;
        received = 0;
        bootstrap.connect().addListener(connectListener);
    }

    private void onConnect(ChannelFuture connect) {
        if (!connect.isSuccess()) {
            done.completeExceptionally(connect.cause());
        }
    }

    @Override
    public void channelActive(ChannelHandlerContext ctx) {
        ctx.writeAndFlush(payload.retainedDuplicate(), ctx.voidPromise());
    }

    @Override
    public void channelRead(ChannelHandlerContext ctx, Object message) {
        ByteBuf bytes = (ByteBuf) message;
        received += bytes.readableBytes();
        bytes.release();
        lastPath = NettyClient.pathOf(ctx.channel());
    }

    @Override
    public void channelInactive(ChannelHandlerContext ctx) {
        if (received != payload.readableBytes()) {
            done.completeExceptionally(new IOException("The server closed after " + received + " bytes"));
            return;
        }
        long now = System.nanoTime();
        round.record(now - dialedAt);
        if (round.isOver(now)) {
            round.end();
            done.complete(true);
        } else {
            dial(now);
        }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext ctx, Throwable cause) {
        done.completeExceptionally(cause);
        ctx.close();
    }

    @Override
    public List<String> paths() {
        return List.of(lastPath);
    }
}
