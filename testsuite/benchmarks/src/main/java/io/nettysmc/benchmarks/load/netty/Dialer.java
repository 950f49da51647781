package io.nettysmc.benchmarks.load.netty;

import io.netty.bootstrap.Bootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandler.Sharable;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.nettysmc.benchmarks.load.Client;
import io.nettysmc.benchmarks.load.Messages;
import io.nettysmc.benchmarks.load.Round;
import io.nettysmc.benchmarks.load.Scenario;
import java.io.IOException;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;

/** Opens one connection after another, each for its lifetime of exchanges. */
@Sharable
@SuppressWarnings("NullAway.Init") // Nothing arrives before a round starts.
final class Dialer extends ChannelInboundHandlerAdapter implements Client {
    /** Mixed lifetimes are spread evenly over this many doublings: from 1 exchange to 511. */
    private static final int MIXED_DOUBLINGS = 9;

    private final Bootstrap bootstrap;
    private final Payload payload;
    private final Payload last;
    private final int exchanges;
    private final SplittableRandom random = new SplittableRandom(1);
    private final ChannelFutureListener connectListener = this::onConnect;
    private Round round;
    private CompletableFuture<Boolean> done;
    private long dialedAt;
    private int exchangesLeft;
    private int missing;
    private String lastPath = "";

    Dialer(Bootstrap bootstrap, Scenario scenario) {
        this.bootstrap = bootstrap.clone().handler(this);
        this.payload = new Payload(Messages.ordinary(scenario.size()));
        this.last = new Payload(Messages.last(scenario.size()));
        this.exchanges = scenario.exchanges();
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
        exchangesLeft = exchanges != Scenario.MIXED ? exchanges : (int) Math.pow(2, random.nextDouble(MIXED_DOUBLINGS));
        bootstrap.connect().addListener(connectListener);
    }

    private void onConnect(ChannelFuture connect) {
        if (!connect.isSuccess()) {
            done.completeExceptionally(connect.cause());
        }
    }

    @Override
    public void channelActive(ChannelHandlerContext ctx) {
        send(ctx);
    }

    private void send(ChannelHandlerContext ctx) {
        missing = payload.size();
        ctx.writeAndFlush((--exchangesLeft > 0 ? payload : last).newBuffer(ctx));
    }

    @Override
    public void channelRead(ChannelHandlerContext ctx, Object message) {
        ByteBuf bytes = (ByteBuf) message;
        missing -= bytes.readableBytes();
        bytes.release();
        if (missing == 0 && exchangesLeft > 0) {
            send(ctx);
        }
        lastPath = NettyClient.pathOf(ctx.channel());
    }

    @Override
    public void channelInactive(ChannelHandlerContext ctx) {
        if (missing != 0 || exchangesLeft > 0) {
            done.completeExceptionally(new IOException("The server closed too early"));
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
