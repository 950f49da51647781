package app;

import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** A NIO connection of a program to itself, which knows nothing of SMC and checks every byte that comes back. */
public final class SelfEcho implements AutoCloseable {
    private static final int SIZE = 8192;
    private static final int ROUNDS = 500;

    private final EventLoopGroup group = new MultiThreadIoEventLoopGroup(2, NioIoHandler.newFactory());
    private final ByteArrayOutputStream received = new ByteArrayOutputStream();
    private final Semaphore echoed = new Semaphore(0);
    private final Channel channel;

    public SelfEcho() throws InterruptedException {
        InetAddress loopback = InetAddress.getLoopbackAddress();
        Channel listener = new ServerBootstrap()
                .group(group)
                .channel(NioServerSocketChannel.class)
                .childHandler(new Mirror())
                .bind(loopback, 0)
                .sync()
                .channel();
        channel = new Bootstrap()
                .group(group)
                .channel(NioSocketChannel.class)
                .handler(new Collector())
                .connect(listener.localAddress())
                .sync()
                .channel();
    }

    public static void main(String[] args) throws Exception {
        run();
    }

    /** Connects, exchanges and closes. */
    static void run() throws Exception {
        try (SelfEcho echo = new SelfEcho()) {
            echo.exchange();
        }
    }

    /** Exchanges enough for a move, and prints as {@code moved} whether shared memory carried any of it. */
    public void exchange() throws Exception {
        long before = sharedMemoryBytes();
        byte[] sent = new byte[SIZE];
        for (int round = 0; round < ROUNDS; round++) {
            Arrays.fill(sent, (byte) round);
            channel.writeAndFlush(Unpooled.copiedBuffer(sent));
            if (!echoed.tryAcquire(SIZE, 60, TimeUnit.SECONDS) || !Arrays.equals(sent, received.toByteArray())) {
                throw new AssertionError("Round " + round + " did not come back as it was sent");
            }
            received.reset();
        }
        System.out.println("moved=" + (sharedMemoryBytes() > before));
    }

    static long sharedMemoryBytes() throws ReflectiveOperationException {
        try {
            Object counters = Class.forName("io.nettysmc.agent.Premain", true, ClassLoader.getSystemClassLoader())
                    .getMethod("counters")
                    .invoke(null);
            return ((Map<?, ?>) counters).get("SHARED_MEMORY_BYTES_SENT") instanceof Long bytes ? bytes : 0;
        } catch (ClassNotFoundException noAgent) {
            return 0;
        }
    }

    @Override
    public void close() {
        group.shutdownGracefully(0, 10, TimeUnit.SECONDS).syncUninterruptibly();
    }

    private final class Collector extends SimpleChannelInboundHandler<ByteBuf> {
        @Override
        protected void channelRead0(ChannelHandlerContext context, ByteBuf bytes) throws IOException {
            int length = bytes.readableBytes();
            bytes.readBytes(received, length);
            echoed.release(length);
        }
    }

    private static final class Mirror extends ChannelInboundHandlerAdapter {
        @Override
        public void channelRead(ChannelHandlerContext context, Object bytes) {
            context.writeAndFlush(bytes);
        }
    }
}
