package app;

import io.netty.channel.EventLoopGroup;
import io.nettysmc.channel.Smc;
import io.nettysmc.channel.SmcEventLoopGroup;
import java.net.InetSocketAddress;
import java.time.Instant;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.zip.CRC32C;

/**
 * One end of an echoed stream that starts on TCP and goes on across the move, to whichever fabric reaches. It runs on
 * this build and on the last release. Its arguments are {@code server HOST}, or {@code client HOST PORT}.
 */
public final class Peer {
    /** The client stops once it has read this many bytes from a fabric. */
    public static final int FABRIC_BYTES = 2 << 20;

    /** An odd size, so that the ends of blocks and of rings fall apart. */
    private static final int BLOCK = 40_009;

    private static final int BLOCKS_IN_FLIGHT = 4;

    private final End end = new End();
    private final CRC32C sent = new CRC32C();
    private final CRC32C received = new CRC32C();
    private final Random random = new Random(1);

    private Peer() {}

    public static void main(String[] args) throws Exception {
        System.out.println("jar="
                + Smc.class
                        .getProtectionDomain()
                        .getCodeSource()
                        .getLocation()
                        .toURI()
                        .getPath());
        EventLoopGroup group = new SmcEventLoopGroup(1);
        try {
            if (args[0].equals("server")) {
                new Peer().serve(group, args[1]);
            } else {
                new Peer().stream(group, new InetSocketAddress(args[1], Integer.parseInt(args[2])));
            }
        } finally {
            group.shutdownGracefully(0, 10, TimeUnit.SECONDS);
        }
    }

    private void serve(EventLoopGroup group, String host) throws Exception {
        System.out.println("port=" + end.listen(group, host).getPort());
        // The client leaves at the end of its stream, so the path is noted while it is still there.
        String traffic = "";
        while (end.awaitInput()) {
            byte[] block = receive();
            traffic = Traffic.of(end.channel());
            send(block);
        }
        report(traffic);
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
