package io.nettysmc.examples;

import io.netty.bootstrap.Bootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.EventLoopGroup;
import io.netty.handler.codec.FixedLengthFrameDecoder;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.concurrent.ThreadLocalRandom;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Sends random messages to an echo server, and checks what comes back. */
@Command(name = "echo-client", description = "Sends random messages to an echo server, and checks what comes back.")
public final class EchoClient extends Example {
    @Option(names = "--count", description = "The number of messages.")
    private long count = 20_000;

    @Option(names = "--size", description = "The bytes in each.")
    private int size = 64;

    private EchoClient() {
        super(8007);
    }

    public static void main(String[] args) {
        System.exit(new EchoClient().execute(args));
    }

    @Override
    void run(EventLoopGroup group, InetSocketAddress address) throws InterruptedException {
        checkRange("--count", count, 1, Long.MAX_VALUE);
        checkRange("--size", size, 1, 64 << 20);
        Channel channel = connect(transport, group, address, size);
        channel.pipeline().get(Handler.class).repeatWhile(n -> n < count).sync();
        System.out.println(count + " messages came back intact. Path: " + Transport.describePath(channel));
    }

    /** Opens a connection whose pipeline ends in a {@link Requester}. */
    public static Channel connect(Transport transport, EventLoopGroup group, InetSocketAddress address, int size)
            throws InterruptedException {
        return new Bootstrap()
                .group(group)
                .channel(transport.channel)
                .handler(new ChannelInitializer<>() {
                    @Override
                    protected void initChannel(Channel channel) {
                        channel.pipeline().addLast(new FixedLengthFrameDecoder(size), new Handler(size));
                    }
                })
                .connect(address)
                .sync()
                .channel();
    }

    private static final class Handler extends Requester<ByteBuf> {
        /** Each message is another window on the same random bytes. */
        private static final int WINDOWS = 4096;

        private final ByteBuf random;
        private final int size;

        Handler(int size) {
            this.size = size;
            byte[] bytes = new byte[size + WINDOWS];
            ThreadLocalRandom.current().nextBytes(bytes);
            random = Unpooled.unreleasableBuffer(Unpooled.wrappedBuffer(
                    ByteBuffer.allocateDirect(bytes.length).put(bytes).flip()));
        }

        @Override
        ByteBuf request(long number) {
            return random.slice((int) (number % WINDOWS), size);
        }

        @Override
        void check(long number, ByteBuf response) throws IOException {
            if (!response.equals(request(number))) {
                throw new IOException("Message " + number + " came back changed");
            }
        }
    }
}
