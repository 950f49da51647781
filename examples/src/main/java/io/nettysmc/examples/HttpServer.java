package io.nettysmc.examples;

import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaderValues;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import io.nettysmc.metrics.SmcMetrics;
import java.net.InetSocketAddress;
import picocli.CommandLine.Command;

/** Greets every HTTP client, whether or not it speaks SMC, and serves the transport's meters to Prometheus. */
@Command(name = "http-server", description = "Answers with a greeting that names the URI, and /metrics for Prometheus.")
public final class HttpServer extends Example {
    private HttpServer() {
        super(8080);
    }

    public static void main(String[] args) {
        System.exit(new HttpServer().execute(args));
    }

    @Override
    void run(EventLoopGroup group, InetSocketAddress address) throws InterruptedException {
        serve(bind(transport, group, address));
    }

    /** Starts the server. */
    public static Channel bind(Transport transport, EventLoopGroup group, InetSocketAddress address)
            throws InterruptedException {
        PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
        new SmcMetrics().bindTo(registry);
        return new ServerBootstrap()
                .group(group)
                .channel(transport.serverChannel)
                .childHandler(new ChannelInitializer<>() {
                    @Override
                    protected void initChannel(Channel channel) {
                        channel.pipeline().addLast(new HttpServerCodec(), new Handler(registry));
                    }
                })
                .bind(address)
                .sync()
                .channel();
    }

    private static final class Handler extends SimpleChannelInboundHandler<Object> {
        private final PrometheusMeterRegistry registry;

        Handler(PrometheusMeterRegistry registry) {
            this.registry = registry;
        }

        private String answer(String uri) {
            return uri.equals("/metrics") ? registry.scrape() : "Hello from " + uri + "\n";
        }

        @Override
        protected void channelRead0(ChannelHandlerContext ctx, Object message) {
            if (!(message instanceof HttpRequest request)) {
                return;
            }
            boolean valid = request.decoderResult().isSuccess();
            ByteBuf body = ByteBufUtil.writeUtf8(ctx.alloc(), valid ? answer(request.uri()) : "");
            FullHttpResponse response = new DefaultFullHttpResponse(
                    HttpVersion.HTTP_1_1, valid ? HttpResponseStatus.OK : HttpResponseStatus.BAD_REQUEST, body);
            response.headers()
                    .set(HttpHeaderNames.CONTENT_TYPE, HttpHeaderValues.TEXT_PLAIN)
                    .setInt(HttpHeaderNames.CONTENT_LENGTH, body.readableBytes());
            if (valid && HttpUtil.isKeepAlive(request)) {
                HttpUtil.setKeepAlive(response.headers(), request.protocolVersion(), true);
                ctx.write(response, ctx.voidPromise());
            } else {
                HttpUtil.setKeepAlive(response, false);
                ctx.write(response).addListener(ChannelFutureListener.CLOSE);
            }
        }

        @Override
        public void channelReadComplete(ChannelHandlerContext ctx) {
            ctx.flush();
        }

        /** A client that asks without reading the answers is made to wait. */
        @Override
        public void channelWritabilityChanged(ChannelHandlerContext ctx) {
            ctx.channel().config().setAutoRead(ctx.channel().isWritable());
        }

        @Override
        public void exceptionCaught(ChannelHandlerContext ctx, Throwable cause) {
            System.err.println(ctx.channel() + ": " + cause);
            ctx.close();
        }
    }
}
