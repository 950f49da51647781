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
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.epoll.EpollEventLoopGroup;
import io.netty.channel.epoll.EpollMode;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.channel.epoll.EpollSocketChannel;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.channel.socket.SocketChannel;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import java.io.ByteArrayOutputStream;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;

/**
 * A program that knows nothing of SMC, and runs on Netty 4.1 and 4.2. Its arguments are {@code nio} or {@code epoll},
 * and for the client the port. The server echoes one connection. The client checks what it gets back.
 */
@SuppressWarnings("deprecation") // These groups are the ones that both releases have.
public final class Stock {
    /** The bytes of each large step. */
    public static final int STEP = 4 << 20;

    private static final boolean SPLICE = Boolean.getBoolean("splice");

    private final Random random = new Random(1);
    private final ByteArrayOutputStream sent = new ByteArrayOutputStream();
    private final ByteArrayOutputStream received = new ByteArrayOutputStream();
    private final Semaphore echoed = new Semaphore(0);

    private Stock() {}

    public static void main(String[] args) throws Exception {
        boolean epoll = args[0].equals("epoll");
        ThreadFactory threads = Boolean.getBoolean("virtual") ? virtualThreads() : null;
        EventLoopGroup group = epoll ? new EpollEventLoopGroup(2, threads) : new NioEventLoopGroup(2, threads);
        try {
            if (args.length == 1) {
                serve(group, epoll);
            } else {
                new Stock().connect(group, epoll, Integer.parseInt(args[1]));
            }
        } finally {
            group.shutdownGracefully(0, 10, TimeUnit.SECONDS).sync();
        }
    }

    private static ThreadFactory virtualThreads() throws ReflectiveOperationException {
        Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
        return (ThreadFactory)
                Class.forName("java.lang.Thread$Builder").getMethod("factory").invoke(builder);
    }

    private static void serve(EventLoopGroup group, boolean epoll) throws InterruptedException {
        Channel listener = new ServerBootstrap()
                .group(group)
                .channel(epoll ? EpollServerSocketChannel.class : NioServerSocketChannel.class)
                .childOption(ChannelOption.ALLOW_HALF_CLOSURE, true)
                .childHandler(new ChannelInitializer<>() {
                    @Override
                    protected void initChannel(Channel channel) {
                        channel.pipeline().addLast(new Mirror());
                        channel.closeFuture()
                                .addListener(closed -> channel.parent().close());
                    }
                })
                .bind("127.0.0.1", 0)
                .sync()
                .channel();
        System.out.println("port=" + ((InetSocketAddress) listener.localAddress()).getPort());
        listener.closeFuture().sync();
    }

    private void connect(EventLoopGroup group, boolean epoll, int port) throws Exception {
        SocketChannel channel = (SocketChannel) new Bootstrap()
                .group(group)
                .channel(epoll ? EpollSocketChannel.class : NioSocketChannel.class)
                .option(ChannelOption.SO_LINGER, Integer.getInteger("linger", -1))
                .handler(new Collector())
                .connect("127.0.0.1", port)
                .sync()
                .channel();
        exchangeSmallMessages(channel);
        awaitTimer(channel);
        gather(channel);
        sendFile(channel);

        channel.writeAndFlush(Unpooled.wrappedBuffer(next(STEP))).sync();
        moveToOtherLoop(channel, group);
        await(STEP);
        exchangeSmallMessages(channel);

        if (group instanceof NioEventLoopGroup nio) {
            channel.writeAndFlush(Unpooled.wrappedBuffer(next(STEP)));
            nio.rebuildSelectors();
            await(STEP);
            exchangeSmallMessages(channel);
        }

        channel.writeAndFlush(Unpooled.wrappedBuffer(next(STEP))).sync();
        channel.shutdownOutput().sync();
        await(STEP);
        channel.closeFuture().sync();
        int mismatch = Arrays.mismatch(sent.toByteArray(), received.toByteArray());
        System.out.println("exact=" + (mismatch < 0 ? "true" : "only before byte " + mismatch));
    }

    private void exchangeSmallMessages(Channel channel) throws InterruptedException {
        for (int i = 0; i < 1000; i++) {
            channel.writeAndFlush(Unpooled.wrappedBuffer(next(1000)));
            await(1000);
        }
    }

    /** The message wakes the loop before its deadline, which it must still meet. */
    private void awaitTimer(Channel channel) throws Exception {
        Future<?> timer = channel.eventLoop().schedule(() -> {}, 30, TimeUnit.MILLISECONDS);
        channel.writeAndFlush(Unpooled.wrappedBuffer(next(1)));
        await(1);
        timer.get(60, TimeUnit.SECONDS);
    }

    private void gather(Channel channel) throws InterruptedException {
        for (int i = 0; i < STEP; i += 1024) {
            channel.write(Unpooled.wrappedBuffer(next(1024)));
        }
        channel.flush();
        await(STEP);
    }

    private void sendFile(Channel channel) throws Exception {
        Path file = Files.write(Files.createTempFile("stock", null), next(STEP));
        try {
            channel.writeAndFlush(new DefaultFileRegion(file.toFile(), 0, STEP)).sync();
            await(STEP);
        } finally {
            Files.delete(file);
        }
    }

    private static void moveToOtherLoop(Channel channel, EventLoopGroup group) throws InterruptedException {
        EventLoop next = group.next();
        if (next == channel.eventLoop()) {
            next = group.next();
        }
        // Netty 4.1's edge-triggered epoll continues a long read in tasks. One that outlives the deregistration reads
        // beside the new loop and reorders the stream, on plain TCP too. A pause leaves no such task.
        boolean readsInTasks = channel instanceof EpollSocketChannel epoll
                && epoll.config().getEpollMode() == EpollMode.EDGE_TRIGGERED;
        if (readsInTasks) {
            channel.eventLoop()
                    .submit(() -> channel.config().setAutoRead(false))
                    .sync();
        }
        channel.deregister().sync();
        next.register(channel).sync();
        channel.config().setAutoRead(true);
    }

    private byte[] next(int length) {
        byte[] bytes = new byte[length];
        random.nextBytes(bytes);
        sent.writeBytes(bytes);
        return bytes;
    }

    private void await(int length) throws InterruptedException {
        if (!echoed.tryAcquire(length, 60, TimeUnit.SECONDS)) {
            throw new AssertionError(received.size() + " of " + sent.size() + " bytes came back");
        }
    }

    private final class Collector extends SimpleChannelInboundHandler<ByteBuf> {
        @Override
        protected void channelRead0(ChannelHandlerContext context, ByteBuf bytes) throws Exception {
            int length = bytes.readableBytes();
            bytes.readBytes(received, length);
            echoed.release(length);
        }
    }

    private static final class Mirror extends ChannelInboundHandlerAdapter {
        @Override
        public void channelActive(ChannelHandlerContext context) {
            if (SPLICE && context.channel() instanceof EpollSocketChannel channel) {
                channel.spliceTo(channel, Integer.MAX_VALUE);
            }
        }

        @Override
        public void channelRead(ChannelHandlerContext context, Object bytes) {
            context.writeAndFlush(bytes);
        }

        @Override
        public void userEventTriggered(ChannelHandlerContext context, Object event) {
            if (event == ChannelInputShutdownEvent.INSTANCE) {
                context.writeAndFlush(Unpooled.EMPTY_BUFFER).addListener(ChannelFutureListener.CLOSE);
            }
        }
    }
}
