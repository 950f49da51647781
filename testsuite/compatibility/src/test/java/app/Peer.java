package app;

import io.netty.channel.EventLoopGroup;
import io.nettysmc.channel.SmcEventLoopGroup;
import java.net.InetSocketAddress;
import java.time.Instant;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.zip.CRC32C;

/**
 * The channel as the client of an echo server, with a stream that starts on TCP and goes on across the move. Its
 * arguments are the server's host and port.
 */
public final class Peer {
    /** The client stops once it has read this many bytes from a fabric. */
    private static final int FABRIC_BYTES = 2 << 20;

    /** An odd size, so that the ends of blocks and of rings fall apart. */
    private static final int BLOCK = 40_009;

    private static final int BLOCKS_IN_FLIGHT = 4;

    private final End end = new End();
    private final CRC32C sent = new CRC32C();
    private final CRC32C received = new CRC32C();
    private final Random random = new Random(1);

    private Peer() {}

    public static void main(String[] args) throws Exception {
        EventLoopGroup group = new SmcEventLoopGroup(1);
        try {
            new Peer().stream(group, new InetSocketAddress(args[0], Integer.parseInt(args[1])));
        } finally {
            group.shutdownGracefully(0, 10, TimeUnit.SECONDS);
        }
    }

    private void stream(EventLoopGroup group, InetSocketAddress address) throws Exception {
        end.connect(group, address);
        for (int i = 0; i < BLOCKS_IN_FLIGHT; i++) {
            send(randomBlock());
        }
        Instant deadline = Instant.now().plusSeconds(200);
        while (Traffic.fabricRead(end.channel().snapshot()) < FABRIC_BYTES
                && Instant.now().isBefore(deadline)) {
            receive();
            send(randomBlock());
        }
        for (int i = 0; i < BLOCKS_IN_FLIGHT; i++) {
            receive();
        }
        report(Traffic.of(end.channel()));
        end.channel().shutdownOutput().sync();
        if (end.awaitInput()) {
            throw new IllegalStateException("More came back than was sent");
        }
    }

    private byte[] randomBlock() {
        byte[] block = new byte[BLOCK];
        random.nextBytes(block);
        return block;
    }

    private void send(byte[] block) throws Exception {
        sent.update(block);
        end.send(block);
    }

    private byte[] receive() throws Exception {
        byte[] block = end.receive(BLOCK);
        received.update(block);
        return block;
    }

    private void report(String traffic) {
        System.out.println(traffic + "\nsent=" + sent.getValue() + "\nreceived=" + received.getValue());
    }
}
