package app;

import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.SimpleChannelInboundHandler;
import io.nettysmc.channel.FallbackReason;
import io.nettysmc.channel.SmcChannelSnapshot;
import io.nettysmc.channel.SmcIoHandler;
import io.nettysmc.channel.SmcServerSocketChannel;
import io.nettysmc.channel.SmcSocketChannel;
import java.util.concurrent.TimeUnit;

/** A first program: it echoes one byte until a fabric has carried it many times, or none can, and prints which. */
public final class Echo {
    private static final int ROUNDS = 5_000;

    private Echo() {}

    public static void main(String[] args) throws InterruptedException {
        run(() -> {});
    }

    /** Runs {@code inHandler} within the client's last read. */
    static void run(Runnable inHandler) throws InterruptedException {
        EventLoopGroup group = new MultiThreadIoEventLoopGroup(2, SmcIoHandler.newFactory());
        try {
            Channel listener = new ServerBootstrap()
                    .group(group)
                    .channel(SmcServerSocketChannel.class)
                    .childHandler(new Server())
                    .bind("127.0.0.1", 0)
                    .sync()
                    .channel();
            Client client = new Client(inHandler);
            Channel channel = new Bootstrap()
                    .group(group)
                    .channel(SmcSocketChannel.class)
                    .handler(client)
                    .connect(listener.localAddress())
                    .sync()
                    .channel();
            channel.writeAndFlush(channel.alloc().buffer().writeByte(1));
            channel.closeFuture().sync();
            System.out.println(client.outcome);
        } finally {
            group.shutdownGracefully(0, 10, TimeUnit.SECONDS).sync();
        }
    }

    private static final class Server extends ChannelInboundHandlerAdapter {
        @Override
        public void channelRead(ChannelHandlerContext ctx, Object message) {
            ctx.writeAndFlush(message);
        }
    }

    private static final class Client extends SimpleChannelInboundHandler<ByteBuf> {
        private final Runnable inHandler;
        private volatile String outcome = "Closed early";

        Client(Runnable inHandler) {
            this.inHandler = inHandler;
        }

        @Override
        protected void channelRead0(ChannelHandlerContext ctx, ByteBuf message) {
            SmcChannelSnapshot now = ((SmcSocketChannel) ctx.channel()).snapshot();
            if (now.fallback() != null && now.fallback().reason() != FallbackReason.NOT_YET) {
                outcome = "Stayed on TCP: " + now.fallback().reason();
                ctx.close();
            } else if (now.bytesRead() - now.tcpBytesRead() >= ROUNDS) {
                outcome = "Echoed by " + now.dataPath();
                inHandler.run();
                ctx.close();
            } else {
                ctx.writeAndFlush(message.retain());
            }
        }

        @Override
        public void exceptionCaught(ChannelHandlerContext ctx, Throwable cause) {
            outcome = "Failed: " + cause;
            ctx.close();
        }
    }
}
