package io.nettysmc.doctor;

import static java.util.Objects.requireNonNull;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.nettysmc.channel.SmcSocketChannel;
import java.io.IOException;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** Sends messages to an echo server, one at a time, and compares every byte that comes back. */
final class Echoes extends SimpleChannelInboundHandler<ByteBuf> {
    static final int LARGEST = 1 << 20;

    private static final int DEADLINE_SECONDS = 60;

    /** Each message is cut from random bytes at another place, so that a stale one cannot pass for it. */
    private static final int NUM_PLACES = 4093;

    private final ByteBuf random;

    // These belong to the loop.
    private CompletableFuture<Integer> done = CompletableFuture.completedFuture(0);
    private IntPredicate goesOn = count -> false;
    private ByteBuf expected = Unpooled.EMPTY_BUFFER;
    private @Nullable SmcSocketChannel channel;
    private @Nullable Throwable failure;
    private int size;
    private int place;
    private int numEchoed;

    Echoes() {
        byte[] bytes = new byte[LARGEST + 1 + NUM_PLACES];
        new Random().nextBytes(bytes);
        random = Unpooled.wrappedBuffer(bytes);
    }

    @Override
    public void handlerAdded(ChannelHandlerContext ctx) {
        channel = (SmcSocketChannel) ctx.channel();
    }

    /** Any thread, once the connect has succeeded. */
    SmcSocketChannel channel() {
        return requireNonNull(channel);
    }

    /** Repeats while {@code condition} holds for the number of echoes so far, and returns that number. */
    int repeat(int messageSize, IntPredicate condition) throws IOException, InterruptedException {
        CompletableFuture<Integer> outcome = new CompletableFuture<>();
        channel().eventLoop().execute(() -> {
            done = outcome;
            goesOn = condition;
            size = messageSize;
            numEchoed = 0;
            if (failure == null) {
                send();
            } else {
                outcome.completeExceptionally(failure);
            }
        });
        try {
            return outcome.get(DEADLINE_SECONDS, TimeUnit.SECONDS);
        } catch (ExecutionException e) {
            throw e.getCause() instanceof IOException cause ? cause : new IOException(e.getCause());
        } catch (TimeoutException e) {
            throw new IOException(
                    messageSize + " bytes were not back within " + DEADLINE_SECONDS + " seconds. If fewer were, check"
                            + " that every interface and switch on the path has the same MTU.",
                    e);
        }
    }

    private void send() {
        place = (place + 1) % NUM_PLACES;
        expected = random.slice(place, size);
        channel().writeAndFlush(expected.retainedDuplicate()).addListener(write -> {
            if (!write.isSuccess()) {
                done.completeExceptionally(write.cause());
            }
        });
    }

    @Override
    protected void channelRead0(ChannelHandlerContext ctx, ByteBuf part) {
        if (part.readableBytes() > expected.readableBytes() || !part.equals(expected.readSlice(part.readableBytes()))) {
            done.completeExceptionally(
                    new IOException(size + " bytes came back changed. Please report this as a bug."));
            ctx.close();
        } else if (!expected.isReadable() && goesOn.test(++numEchoed)) {
            send();
        } else if (!expected.isReadable()) {
            done.complete(numEchoed);
        }
    }

    /** Keeps the first failure, so that one that comes between two calls of {@link #repeat} fails the next. */
    @Override
    public void exceptionCaught(ChannelHandlerContext ctx, Throwable cause) {
        failure = failure == null ? cause : failure;
        done.completeExceptionally(failure);
    }

    @Override
    public void channelInactive(ChannelHandlerContext ctx) {
        exceptionCaught(ctx, new IOException("The connection has closed."));
    }
}
