package io.nettysmc.benchmarks.load.netty;

import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.nettysmc.benchmarks.load.Round;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;

/** The handler that makes one connection's load, round after round. Only the event loop touches it. */
@SuppressWarnings("NullAway.Init") // Nothing arrives before the handler is added and a round starts.
abstract class Driver extends ChannelInboundHandlerAdapter {
    ChannelHandlerContext context;
    Round round;
    private CompletableFuture<Boolean> done = new CompletableFuture<>();

    /** Sends the first of a round's load. The subclass calls {@link #finish} once the last has been answered. */
    abstract void begin();

    final CompletableFuture<Boolean> start(Round next) {
        if (!done.isCompletedExceptionally()) {
            done = new CompletableFuture<>();
            round = next;
            begin();
        }
        return done;
    }

    final void finish() {
        done.complete(true);
    }

    @Override
    public final void handlerAdded(ChannelHandlerContext ctx) {
        context = ctx;
    }

    @Override
    public final void channelInactive(ChannelHandlerContext ctx) {
        exceptionCaught(ctx, new IOException("The server closed the connection"));
    }

    @Override
    public final void exceptionCaught(ChannelHandlerContext ctx, Throwable cause) {
        if (!done.completeExceptionally(cause) && !done.isCompletedExceptionally()) {
            // Between rounds, the failure is kept for the next.
            done = CompletableFuture.failedFuture(cause);
        }
        ctx.close();
    }
}
