package io.nettysmc.examples;

import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandler.Sharable;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.EventLoopGroup;
import java.net.InetSocketAddress;
import picocli.CommandLine.Command;

/** Sends back whatever it receives. */
@Command(name = "echo-server", description = "Sends back whatever it receives.")
public final class EchoServer extends Example {
    private EchoServer() {
        super(8007);
    }

    public static void main(String[] args) {
        System.exit(new EchoServer().execute(args));
    }

    @Override
    void run(EventLoopGroup group, InetSocketAddress address) throws InterruptedException {
        serve(bind(transport, group, address));
    }

    /** Starts the server. */
    public static Channel bind(Transport transport, EventLoopGroup group, InetSocketAddress address)
            throws InterruptedException {
        return new ServerBootstrap()
                .group(group)
                .channel(transport.serverChannel)
                .childHandler(new Handler())
                .bind(address)
                .sync()
                .channel();
    }

    @Sharable
    private static final class Handler extends ChannelInboundHandlerAdapter {
        @Override
        public void channelRead(ChannelHandlerContext ctx, Object message) {
            ctx.write(message, ctx.voidPromise());
        }

        @Override
        public void channelReadComplete(ChannelHandlerContext ctx) {
            ctx.flush();
        }

        @Override
        public void channelWritabilityChanged(ChannelHandlerContext ctx) {
            // A client that does not read must not fill our memory.
            ctx.channel().config().setAutoRead(ctx.channel().isWritable());
        }

        @Override
        public void exceptionCaught(ChannelHandlerContext ctx, Throwable cause) {
            System.err.println(ctx.channel() + ": " + cause);
            ctx.close();
        }
    }
}
