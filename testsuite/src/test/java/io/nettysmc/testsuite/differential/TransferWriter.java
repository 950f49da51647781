package io.nettysmc.testsuite.differential;

import static io.nettysmc.testsuite.support.Waiting.await;
import static io.nettysmc.testsuite.support.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelProgressiveFuture;
import io.netty.channel.ChannelProgressiveFutureListener;
import io.netty.channel.DefaultFileRegion;
import io.netty.channel.socket.SocketChannel;
import io.netty.util.AttributeKey;
import io.nettysmc.testsuite.support.End;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Writes a {@link Transfer} all at once, and notes on the loop what the application can see of its progress. */
final class TransferWriter extends ChannelInboundHandlerAdapter {
    private static final AttributeKey<TransferWriter> KEY = AttributeKey.valueOf(TransferWriter.class, "writer");

    private final List<Throwable> failures = new ArrayList<>();
    private final Set<String> oddities = new TreeSet<>();
    private int completed;
    private boolean writable = true;

    /** With SO_LINGER epoll closes on another thread, so its channel may not say so yet when the next event comes. */
    private boolean closeCalled;

    static void start(End end, Transfer transfer) {
        end.onLoop(() -> {
            TransferWriter writer = new TransferWriter();
            end.channel().pipeline().addFirst(writer);
            ChannelFuture last = null;
            for (int i = 0; i < transfer.messages().size(); i++) {
                Transfer.Message message = transfer.messages().get(i);
                last = end.channel()
                        .writeAndFlush(
                                make(message, end),
                                end.channel()
                                        .newProgressivePromise()
                                        .addListener(writer.new Progress(i, message.length())));
            }
            last.addListener(done -> {
                switch (transfer.ending()) {
                    case CLOSE -> {
                        writer.closeCalled = true;
                        end.channel().close();
                    }
                    case SHUTDOWN_OUTPUT -> end.channel().shutdownOutput();
                    default -> {}
                }
            });
            end.channel().attr(KEY).set(writer);
        });
    }

    private static Object make(Transfer.Message message, End end) {
        byte[] bytes = end.next(message.length());
        ByteBufAllocator allocator = end.channel().alloc();
        return switch (message.form()) {
            case DIRECT -> allocator.directBuffer(bytes.length).writeBytes(bytes);
            case HEAP -> Unpooled.wrappedBuffer(bytes);
            case COMPOSITE ->
                Unpooled.wrappedBuffer(
                        allocator.directBuffer(1).writeBytes(bytes, 0, 1),
                        allocator.directBuffer(bytes.length).writeBytes(bytes, 1, bytes.length - 1));
            case FILE -> region(bytes);
        };
    }

    private static DefaultFileRegion region(byte[] bytes) {
        try {
            Path file = Files.write(Files.createTempFile("transfer", null), bytes);
            return new DefaultFileRegion(FileChannel.open(file, StandardOpenOption.DELETE_ON_CLOSE), 0, bytes.length);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Waits until every write has completed, and says how. */
    static String outcomeAt(End end, Transfer transfer) {
        TransferWriter writer = end.channel().attr(KEY).get();
        eventually(() -> assertThat(await(end.channel().eventLoop().submit(() -> writer.completed)))
                .as("completed writes of %s", end)
                .isEqualTo(transfer.messages().size()));
        // Whether a write or a read meets a reset first is chance, on epoll too.
        Set<String> errors = Stream.concat(writer.failures.stream().limit(1), end.exceptions().stream())
                .filter(cause -> !(cause instanceof ClosedChannelException))
                .map(cause -> String.valueOf(cause.getMessage()).replaceAll(".*: ", ""))
                .collect(Collectors.toSet());
        return "errors " + errors + ", oddities " + writer.oddities;
    }

    @Override
    public void channelWritabilityChanged(ChannelHandlerContext ctx) {
        if (!closeCalled
                && !((SocketChannel) ctx.channel()).isOutputShutdown()
                && writable == ctx.channel().isWritable()) {
            oddities.add("writability changed to what it was");
        }
        writable = ctx.channel().isWritable();
    }

    private final class Progress implements ChannelProgressiveFutureListener {
        private final int index;
        private final int length;
        private long latest;

        Progress(int index, int length) {
            this.index = index;
            this.length = length;
        }

        @Override
        public void operationProgressed(ChannelProgressiveFuture future, long progress, long total) {
            if (progress < latest || total != length || index != completed) {
                oddities.add("progress out of order");
            }
            latest = progress;
        }

        @Override
        public void operationComplete(ChannelProgressiveFuture future) {
            if (!future.isSuccess()) {
                failures.add(future.cause());
            } else if (latest != length || index != completed || !failures.isEmpty()) {
                oddities.add("success out of order");
            }
            completed++;
        }
    }
}
