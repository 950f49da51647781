package io.nettysmc.benchmarks.load.netty;

import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.http.DefaultFullHttpRequest;
import io.netty.handler.codec.http.FullHttpRequest;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.util.AsciiString;

/** Sends a request whenever the last one has been answered. */
final class HttpDriver extends Driver {
    private static final AsciiString HOST = AsciiString.cached("localhost");

    private final int size;
    private int bodyBytes;
    private long sentAt;

    HttpDriver(int size) {
        this.size = size;
    }

    @Override
    void begin() {
        send(System.nanoTime());
    }

    private void send(long now) {
        sentAt = now;
        bodyBytes = 0;
        FullHttpRequest request =
                new DefaultFullHttpRequest(HttpVersion.HTTP_1_1, HttpMethod.GET, "/", Unpooled.EMPTY_BUFFER);
        request.headers().add(HttpHeaderNames.HOST, HOST);
        context.writeAndFlush(request);
    }

    @Override
    public void channelRead(ChannelHandlerContext ctx, Object message) {
        if (message instanceof HttpContent content) {
            bodyBytes += content.content().readableBytes();
            content.release();
        }
        if (message instanceof LastHttpContent) {
            if (bodyBytes != size) {
                throw new IllegalStateException("A response had " + bodyBytes + " bytes, not " + size);
            }
            long now = System.nanoTime();
            round.record(now - sentAt);
            if (round.isOver(now)) {
                finish();
            } else {
                send(now);
            }
        }
    }
}
