package io.nettysmc.benchmarks.load.netty;

import io.netty.bootstrap.Bootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandler.Sharable;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.EventLoopGroup;
import io.nettysmc.benchmarks.load.Client;
import io.nettysmc.benchmarks.load.Messages;
import io.nettysmc.benchmarks.load.Round;
import io.nettysmc.benchmarks.load.Scenario;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.stream.Stream;

/** Keeps a number of connections open, each for its lifetime of exchanges, and replaces each as it ends. */
@SuppressWarnings("NullAway.Init") // Nothing arrives before a round starts.
final class Dialer implements Client {
    /** Mixed lifetimes are spread evenly over this many doublings: from 1 exchange to 511. */
    private static final int MIXED_DOUBLINGS = 9;

    private final EventLoopGroup loop;
    private final List<Caller> callers;
    private final Payload payload;
    private final Payload last;
    private final int exchanges;
    private final SplittableRandom random = new SplittableRandom(1);
    /** How many of the round's connections had their last answer on each path. */
    private final Map<String, Integer> numEndedOn = new ConcurrentHashMap<>();

    private Round round;
    private CompletableFuture<Boolean> done;
    private int numBusy;

    Dialer(Bootstrap bootstrap, Scenario scenario) {
        this.loop = bootstrap.config().group();
        this.callers = Stream.generate(() -> new Caller(bootstrap))
                .limit(scenario.connections())
                .toList();
        this.payload = new Payload(Messages.ordinary(scenario.size()));
        this.last = new Payload(Messages.last(scenario.size()));
        this.exchanges = scenario.exchanges();
    }

    @Override
    public Future<?> run(Round next) {
        round = next;
        done = new CompletableFuture<>();
        numBusy = callers.size();
        numEndedOn.clear();
        loop.execute(() -> {
            long start = next.begin();
            callers.forEach(caller -> caller.dial(start));
        });
        return done;
    }

    /** The path of most. Traffic does not wait for a move, so any one connection may end before its own. */
    @Override
    public List<String> paths() {
        return numEndedOn.entrySet().stream().max(Map.Entry.comparingByValue()).map(Map.Entry::getKey).stream()
                .toList();
    }

    /** Opens one connection after another. */
    @Sharable
    private final class Caller extends ChannelInboundHandlerAdapter {
        private final ChannelFutureListener connectListener = this::onConnect;
        private final Bootstrap bootstrap;
        private long dialedAt;
        private int exchangesLeft;
        private int missing;

        Caller(Bootstrap template) {
            bootstrap = template.clone().handler(this);
        }

        private void dial(long now) {
            dialedAt = now;
            exchangesLeft =
                    exchanges != Scenario.MIXED ? exchanges : (int) Math.pow(2, random.nextDouble(MIXED_DOUBLINGS));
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
            } else if (missing == 0) {
                numEndedOn.merge(NettyClient.pathOf(ctx.channel()), 1, Integer::sum);
            }
        }

        @Override
        public void channelInactive(ChannelHandlerContext ctx) {
            if (missing != 0 || exchangesLeft > 0) {
                done.completeExceptionally(new IOException("The server closed too early"));
                return;
            }
            long now = System.nanoTime();
            round.record(now - dialedAt);
            if (!round.isOver(now)) {
                dial(now);
            } else if (--numBusy == 0) {
                round.end();
                done.complete(true);
            }
        }

        @Override
        public void exceptionCaught(ChannelHandlerContext ctx, Throwable cause) {
            done.completeExceptionally(cause);
            ctx.close();
        }
    }
}
