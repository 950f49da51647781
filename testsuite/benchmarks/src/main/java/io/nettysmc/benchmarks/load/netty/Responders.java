package io.nettysmc.benchmarks.load.netty;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaderValues;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.util.AsciiString;
import io.netty.util.ReferenceCountUtil;
import io.nettysmc.benchmarks.load.Messages;
import io.nettysmc.benchmarks.load.Scenario;

/** The servers' handlers. */
final class Responders {
    private Responders() {}

    private abstract static class Responder extends ChannelInboundHandlerAdapter {
        @Override
        public final void exceptionCaught(ChannelHandlerContext ctx, Throwable cause) {
            // The client then fails its round.
            System.err.println("The server closes " + ctx.channel() + ": " + cause);
            ctx.close();
        }
    }

    static final class Echo extends Responder {
        @Override
        public void channelRead(ChannelHandlerContext ctx, Object message) {
            ctx.write(message);
        }

        @Override
        public void channelReadComplete(ChannelHandlerContext ctx) {
            ctx.flush();
        }
    }

    /** Closes first, so that TIME_WAIT does not use up the client's ports. */
    static final class EchoUntilEnd extends Responder {
        @Override
        public void channelRead(ChannelHandlerContext ctx, Object message) {
            ByteBuf bytes = (ByteBuf) message;
            if (bytes.getByte(bytes.writerIndex() - 1) == Messages.END) {
                ctx.writeAndFlush(message).addListener(ChannelFutureListener.CLOSE);
            } else {
                ctx.write(message);
            }
        }

        @Override
        public void channelReadComplete(ChannelHandlerContext ctx) {
            ctx.flush();
        }
    }

    /** Echoes until a last message comes. From then on it writes a chunk whenever the last has been taken. */
    static final class EchoThenSource extends Responder {
        private static final Payload CHUNK = new Payload(Messages.ordinary(64 * 1024));

        @Override
        public void channelRead(ChannelHandlerContext ctx, Object message) {
            ByteBuf bytes = (ByteBuf) message;
            if (bytes.getByte(bytes.writerIndex() - 1) == Messages.END) {
                bytes.release();
                writeChunk(ctx);
            } else {
                ctx.writeAndFlush(message);
            }
        }

        /** Each chunk has a task of its own, so that a stall of the loop is the transport's. */
        private static void writeChunk(ChannelHandlerContext ctx) {
            ctx.writeAndFlush(CHUNK.newBuffer(ctx)).addListener(write -> {
                if (write.isSuccess()) {
                    ctx.executor().execute(() -> writeChunk(ctx));
                }
            });
        }
    }

    static final class EchoAfterWork extends Responder {
        private static final long WORK_NANOS = 10_000;

        @Override
        public void channelRead(ChannelHandlerContext ctx, Object message) {
            long start = System.nanoTime();
            while (System.nanoTime() - start < WORK_NANOS) {
                Thread.onSpinWait();
            }
            ctx.writeAndFlush(message);
        }
    }

    /** Discards a stream, and answers the end of each round with the count of its bytes. */
    static final class Sink extends Responder {
        private long received;

        @Override
        public void channelRead(ChannelHandlerContext ctx, Object message) {
            ByteBuf bytes = (ByteBuf) message;
            received += bytes.readableBytes();
            boolean last = bytes.getByte(bytes.writerIndex() - 1) == Messages.END;
            bytes.release();
            if (last) {
                ctx.writeAndFlush(ctx.alloc().ioBuffer(Long.BYTES).writeLong(received));
                received = 0;
            }
        }
    }

    static final class Http extends Responder {
        private final ByteBuf body;
        private final AsciiString length;

        Http(Channel channel, Scenario scenario) {
            body = channel.alloc().directBuffer(scenario.size()).writeBytes(Messages.ordinary(scenario.size()));
            length = AsciiString.cached(Integer.toString(scenario.size()));
        }

        @Override
        public void channelRead(ChannelHandlerContext ctx, Object message) {
            if (message instanceof LastHttpContent) {
                FullHttpResponse response = new DefaultFullHttpResponse(
                        HttpVersion.HTTP_1_1, HttpResponseStatus.OK, body.retainedDuplicate());
                response.headers()
                        .add(HttpHeaderNames.CONTENT_TYPE, HttpHeaderValues.TEXT_PLAIN)
                        .add(HttpHeaderNames.CONTENT_LENGTH, length);
                ctx.write(response);
            }
            ReferenceCountUtil.release(message);
        }

        @Override
        public void channelReadComplete(ChannelHandlerContext ctx) {
            ctx.flush();
        }

        @Override
        public void handlerRemoved(ChannelHandlerContext ctx) {
            body.release();
        }
    }
}
