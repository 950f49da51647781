package app;

import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.nettysmc.channel.SmcServerSocketChannel;
import io.nettysmc.channel.SmcSocketChannel;
import java.io.EOFException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;

/** One end of one connection, for a thread outside the loops to use as it would a blocking socket. */
final class End extends SimpleChannelInboundHandler<ByteBuf> {
    private static final ByteBuffer END_OF_INPUT = ByteBuffer.allocate(0);

    private final CompletableFuture<SmcSocketChannel> channel = new CompletableFuture<>();
    private final BlockingQueue<ByteBuffer> reads = new LinkedBlockingQueue<>();
    private ByteBuffer current = ByteBuffer.allocate(0);
    private volatile Throwable failure;

    /** Becomes the end of the first connection that is accepted. */
    InetSocketAddress listen(EventLoopGroup group, String host) throws InterruptedException {
        return (InetSocketAddress) new ServerBootstrap()
                .group(group)
                .channel(SmcServerSocketChannel.class)
                .childOption(ChannelOption.ALLOW_HALF_CLOSURE, true)
                .childHandler(this)
                .bind(host, 0)
                .sync()
                .channel()
                .localAddress();
    }

    void connect(EventLoopGroup group, InetSocketAddress address) throws InterruptedException {
        new Bootstrap()
                .group(group)
                .channel(SmcSocketChannel.class)
                .option(ChannelOption.ALLOW_HALF_CLOSURE, true)
                .handler(this)
                .connect(address)
                .sync();
    }

    /** Waits until there is a connection. */
    SmcSocketChannel channel() throws Exception {
        return channel.get();
    }

    ChannelFuture send(byte[] bytes) throws Exception {
        return channel().writeAndFlush(Unpooled.wrappedBuffer(bytes));
    }

    byte[] receive(int length) throws Exception {
        ByteBuffer bytes = ByteBuffer.allocate(length);
        while (bytes.hasRemaining()) {
            if (!awaitInput()) {
                throw new EOFException("The input ended after " + bytes.position() + " of " + length + " bytes");
            }
            int count = Math.min(bytes.remaining(), current.remaining());
            bytes.put(current.slice(current.position(), count));
            current.position(current.position() + count);
        }
        return bytes.array();
    }

    /** Waits for a byte, or returns false at the end of the input. It throws if the channel failed. */
    boolean awaitInput() throws InterruptedException {
        while (current != END_OF_INPUT && !current.hasRemaining()) {
            current = reads.take();
        }
        if (failure != null) {
            throw new IllegalStateException("The channel failed", failure);
        }
        return current != END_OF_INPUT;
    }

    @Override
    public void channelActive(ChannelHandlerContext ctx) {
        channel.complete((SmcSocketChannel) ctx.channel());
    }

    @Override
    protected void channelRead0(ChannelHandlerContext ctx, ByteBuf message) {
        reads.add(ByteBuffer.wrap(ByteBufUtil.getBytes(message)));
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext ctx, Object event) {
        if (event instanceof ChannelInputShutdownEvent) {
            reads.add(END_OF_INPUT);
        }
    }

    @Override
    public void channelInactive(ChannelHandlerContext ctx) {
        reads.add(END_OF_INPUT);
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext ctx, Throwable cause) {
        failure = cause;
        ctx.close();
    }
}
