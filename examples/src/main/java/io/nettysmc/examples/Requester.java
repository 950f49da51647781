package io.nettysmc.examples;

import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.util.concurrent.Future;
import io.netty.util.concurrent.Promise;
import java.io.IOException;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * A client's handler that sends a request, checks the response, and sends the next.
 *
 * @param <T> the type of a response
 */
public abstract class Requester<T> extends SimpleChannelInboundHandler<T> {
    @SuppressWarnings("NullAway.Init") // Set when the handler is added.
    private ChannelHandlerContext context;

    private LongPredicate more = answered -> false;
    private @Nullable Promise<Long> done;
    private long answered;

    abstract Object request(long number);

    abstract void check(long number, T response) throws IOException;

    /** Makes requests for as long as {@code more} accepts the number answered so far, and yields that number. */
    public final Future<Long> repeatWhile(LongPredicate more) {
        Promise<Long> promise = context.executor().newPromise();
        context.executor().execute(() -> {
            this.more = more;
            done = promise;
            answered = 0;
            if (context.channel().isActive()) {
                next();
            } else {
                channelInactive(context);
            }
        });
        return promise;
    }

    private void next() {
        if (more.test(answered)) {
            context.writeAndFlush(request(answered), context.voidPromise());
        } else if (done != null) {
            done.trySuccess(answered);
        }
    }

    @Override
    public final void handlerAdded(ChannelHandlerContext ctx) {
        context = ctx;
    }

    @Override
    protected final void channelRead0(ChannelHandlerContext ctx, T response) throws IOException {
        check(answered++, response);
        next();
    }

    @Override
    public final void channelInactive(ChannelHandlerContext ctx) {
        exceptionCaught(ctx, new IOException("The server closed the connection"));
    }

    @Override
    public final void exceptionCaught(ChannelHandlerContext ctx, Throwable cause) {
        if (done != null) {
            done.tryFailure(cause);
        }
        ctx.close();
    }
}
