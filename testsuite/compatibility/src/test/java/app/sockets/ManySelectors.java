package app.sockets;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.List;

/**
 * Keeps more selectors open than Linux lets one file be nested in. The arguments are the kind of thread, and the port
 * of a {@link Mirror}.
 */
public final class ManySelectors {
    public static final int COUNT = 600;

    private static final List<Selector> OPEN = new ArrayList<>();

    private ManySelectors() {}

    public static void main(String[] args) throws Exception {
        int port = Integer.parseInt(args[1]);
        Jvm.start(Jvm.threads(args[0]), () -> {
                    System.out.println("echoed=" + (withASocketEach(port) + withOneSocket(port)));
                    System.out.println("moved=" + Jvm.counter("OPEN_ON_SHARED_MEMORY"));
                    return null;
                })
                .get();
    }

    private static int withASocketEach(int port) throws Exception {
        int echoed = 0;
        while (echoed < COUNT) {
            SocketChannel channel = SocketChannel.open();
            Selector selector = newSelector(channel);
            channel.connect(Opening.address(port));
            if (!Jvm.eventually(channel::finishConnect) || !movesIn(selector, channel)) {
                break;
            }
            echoed++;
        }
        return echoed;
    }

    private static boolean movesIn(Selector selector, SocketChannel channel) throws Exception {
        long before = Jvm.counter("SHARED_MEMORY_BYTES_SENT");
        return Jvm.eventually(() -> echoes(selector, channel) && Jvm.counter("SHARED_MEMORY_BYTES_SENT") > before);
    }

    private static int withOneSocket(int port) throws Exception {
        SocketChannel channel = SocketChannel.open(Opening.address(port));
        new Streams(channel.socket()).move();
        int echoed = 0;
        while (echoed < COUNT) {
            Selector selector = newSelector(channel);
            selector.select(1); // It sleeps, since nothing is on its way.
            if (!echoes(selector, channel)) {
                break;
            }
            echoed++;
        }
        return echoed;
    }

    private static Selector newSelector(SocketChannel channel) throws IOException {
        Selector selector = Selector.open();
        OPEN.add(selector);
        channel.configureBlocking(false).register(selector, SelectionKey.OP_READ);
        return selector;
    }

    private static boolean echoes(Selector selector, SocketChannel channel) throws IOException {
        return channel.write(ByteBuffer.allocate(1)) == 1
                && selector.select(key -> {}, 20_000) == 1
                && channel.read(ByteBuffer.allocate(1)) == 1;
    }
}
