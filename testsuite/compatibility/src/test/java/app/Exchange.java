package app;

import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.DefaultFileRegion;
import io.netty.channel.EventLoop;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.channel.epoll.EpollSocketChannel;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.SocketChannel;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/**
 * One short echo within this JVM, on loops of its own, that makes each kind of call on a socket. It returns
 * {@code exact}, or {@code failed} if an end was told of an I/O error. Anything else is thrown.
 */
public final class Exchange implements Callable<String> {
    private static final int PIECE = 1000;
    private static final long DEADLINE_SECONDS = 60;

    private final boolean epoll;
    private final byte[] sent = new byte[5 * PIECE];
    private final ByteArrayOutputStream received = new ByteArrayOutputStream();
    private final Queue<Throwable> errors = new ConcurrentLinkedQueue<>();
    private final CompletableFuture<Channel> accepted = new CompletableFuture<>();
    private final ChannelFutureListener noteError = result -> {
        if (!result.isSuccess()) {
            errors.add(result.cause());
        }
    };

    public Exchange(String transport) {
        epoll = transport.equals("epoll");
        new Random(1).nextBytes(sent);
    }

    /** One of the agent's counters. */
    public static long count(String name) throws ReflectiveOperationException {
        Class<?> agent = ClassLoader.getSystemClassLoader().loadClass("io.nettysmc.agent.Premain");
        return (Long) ((Map<?, ?>) agent.getMethod("counters").invoke(null)).get(name);
    }

    @Override
    public String call() throws Exception {
        List<EventLoopGroup> groups = List.of(newGroup(), newGroup(), newGroup());
        Path file = Files.write(Files.createTempFile("exchange", null), sent);
        try {
            Channel listener = listen(groups.get(0));
            SocketChannel client = (SocketChannel) new Bootstrap()
                    .group(groups.get(1))
                    .channel(epoll ? EpollSocketChannel.class : NioSocketChannel.class)
                    .option(ChannelOption.SO_RCVBUF, 64 * 1024)
                    .handler(new Reader(false))
                    .connect(listener.localAddress())
                    .addListener(noteError)
                    .channel();
            converse(client, file, groups.get(2).next());
            await(client.closeFuture());
            await(await(accepted).closeFuture());
            await(listener.close());
            for (EventLoopGroup group : groups) {
                await(group.submit(() -> {})); // It fails if a loop has ended.
            }
        } finally {
            Files.delete(file);
            for (EventLoopGroup group : groups) {
                await(group.shutdownGracefully(0, DEADLINE_SECONDS, TimeUnit.SECONDS));
            }
        }
        return verdict();
    }

    private EventLoopGroup newGroup() {
        return new MultiThreadIoEventLoopGroup(1, epoll ? EpollIoHandler.newFactory() : NioIoHandler.newFactory());
    }

    private Channel listen(EventLoopGroup group) throws InterruptedException {
        return new ServerBootstrap()
                .group(group)
                .channel(epoll ? EpollServerSocketChannel.class : NioServerSocketChannel.class)
                .childHandler(new ChannelInitializer<>() {
                    @Override
                    protected void initChannel(Channel channel) {
                        accepted.complete(channel);
                        channel.pipeline().addLast(new Reader(true));
                    }
                })
                .bind("127.0.0.1", 0)
                .sync()
                .channel();
    }

    private void converse(SocketChannel client, Path file, EventLoop other) throws Exception {
        awaitUnlessClosed(client, client::isActive);
        send(client, piece(0));
        awaitEcho(client, 1);
        client.write(piece(1)).addListener(noteError);
        send(client, piece(2));
        send(client, new DefaultFileRegion(file.toFile(), 3 * PIECE, PIECE));
        awaitEcho(client, 4);
        if (client.isOpen()) {
            client.deregister().addListener(noteError).await();
            other.register(client).addListener(noteError).await();
        }
        send(client, piece(4));
        awaitEcho(client, 5);
        if (client.isOpen()) {
            client.shutdownOutput().addListener(noteError);
        }
    }

    private ByteBuf piece(int index) {
        return Unpooled.wrappedBuffer(sent, index * PIECE, PIECE);
    }

    private void send(Channel client, Object message) {
        client.writeAndFlush(message).addListener(noteError);
    }

    private void awaitEcho(Channel client, int pieces) throws InterruptedException {
        awaitUnlessClosed(client, () -> received.size() >= pieces * PIECE);
    }

    private void awaitUnlessClosed(Channel client, BooleanSupplier condition) throws InterruptedException {
        long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(DEADLINE_SECONDS);
        while (!condition.getAsBoolean() && !client.closeFuture().await(1)) {
            if (System.nanoTime() - deadline > 0) {
                throw new AssertionError("It hangs after " + received.size() + " bytes, with " + errors);
            }
        }
    }

    private static <T> T await(Future<T> future) throws Exception {
        return future.get(DEADLINE_SECONDS, TimeUnit.SECONDS);
    }

    private String verdict() {
        for (Throwable error : errors) {
            if (!(error instanceof IOException)) {
                throw new AssertionError("The program has met " + error, error);
            }
        }
        byte[] echoed = received.toByteArray();
        int mismatch = Arrays.mismatch(sent, echoed);
        if (mismatch >= 0 && (mismatch < echoed.length || errors.isEmpty())) {
            throw new AssertionError("The echo is wrong from byte " + mismatch + ", with " + errors);
        }
        return mismatch < 0 ? "exact" : "failed";
    }

    private final class Reader extends ChannelInboundHandlerAdapter {
        private final boolean echoes;

        Reader(boolean echoes) {
            this.echoes = echoes;
        }

        @Override
        public void channelRead(ChannelHandlerContext context, Object message) throws IOException {
            ByteBuf bytes = (ByteBuf) message;
            if (echoes) {
                send(context.channel(), bytes);
            } else {
                bytes.readBytes(received, bytes.readableBytes()).release();
            }
        }

        @Override
        public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
            errors.add(cause);
            context.close();
        }
    }
}
