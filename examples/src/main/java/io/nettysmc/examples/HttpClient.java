package io.nettysmc.examples;

import io.netty.bootstrap.Bootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.EventLoopGroup;
import io.netty.handler.codec.http.DefaultFullHttpRequest;
import io.netty.handler.codec.http.FullHttpRequest;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpClientCodec;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpObjectAggregator;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.util.NetUtil;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Makes requests to {@link HttpServer} on one connection, and checks the responses. */
@Command(name = "http-client", description = "Makes requests to http-server, and checks the responses.")
public final class HttpClient extends Example {
    @Option(names = "--count", description = "The number of requests.")
    private long count = 20_000;

    private HttpClient() {
        super(8080);
    }

    public static void main(String[] args) {
        System.exit(new HttpClient().execute(args));
    }

    @Override
    void run(EventLoopGroup group, InetSocketAddress address) throws InterruptedException {
        checkRange("--count", count, 1, Long.MAX_VALUE);
        Channel channel = connect(transport, group, address);
        channel.pipeline().get(Handler.class).repeatWhile(n -> n < count).sync();
        System.out.println(count + " responses were as expected. Path: " + Transport.describePath(channel));
    }

    /** Opens a connection whose pipeline ends in a {@link Requester}. */
    public static Channel connect(Transport transport, EventLoopGroup group, InetSocketAddress address)
            throws InterruptedException {
        return new Bootstrap()
                .group(group)
                .channel(transport.channel)
                .handler(new ChannelInitializer<>() {
                    @Override
                    protected void initChannel(Channel channel) {
                        channel.pipeline()
                                .addLast(new HttpClientCodec(), new HttpObjectAggregator(65536), new Handler(address));
                    }
                })
                .connect(address)
                .sync()
                .channel();
    }

    private static final class Handler extends Requester<FullHttpResponse> {
        private final String host;

        Handler(InetSocketAddress address) {
            host = NetUtil.toSocketAddressString(address);
        }

        @Override
        FullHttpRequest request(long number) {
            FullHttpRequest request = new DefaultFullHttpRequest(HttpVersion.HTTP_1_1, HttpMethod.GET, "/" + number);
            request.headers().set(HttpHeaderNames.HOST, host);
            return request;
        }

        @Override
        void check(long number, FullHttpResponse response) throws IOException {
            String body = response.content().toString(StandardCharsets.UTF_8);
            if (!response.status().equals(HttpResponseStatus.OK) || !body.equals("Hello from /" + number + "\n")) {
                throw new IOException("Unexpected response to /" + number + ": " + response.status() + ", " + body);
            }
        }
    }
}
