package app.sockets;

import java.io.File;
import java.lang.ref.WeakReference;
import java.net.Socket;
import java.nio.channels.SelectionKey;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * Opens many connections to itself, moves each, and tells what is left of them afterwards. The arguments are their
 * number, and {@code close} or {@code abandon}. The JDK closes an abandoned socket, but no abandoned channel.
 */
public final class Turnover {
    private static final int BATCH = 100;

    private record Held(long descriptors, long threads, long mappings, long heap) {
        static Held now() throws Exception {
            System.gc();
            long heap =
                    Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
            return new Held(
                    new File("/proc/self/fd").list().length,
                    Thread.getAllStackTraces().size(),
                    Files.readAllLines(Path.of("/proc/self/maps")).stream()
                            .filter(line -> line.contains("memfd:"))
                            .count(),
                    heap);
        }
    }

    private Turnover() {}

    public static void main(String[] args) throws Exception {
        int port = Mirror.start(Jvm.threads("platform"));
        boolean closes = args[1].equals("close");
        useBatch(port, closes);
        Held before = Held.now();
        for (int i = 0; i < Integer.parseInt(args[0]); i += BATCH) {
            useBatch(port, closes);
        }
        Held after = Held.now();
        System.out.println("descriptors=" + (after.descriptors - before.descriptors));
        System.out.println("threads=" + (after.threads - before.threads));
        System.out.println("mappings=" + (after.mappings - before.mappings));
        System.out.println("heap=" + (after.heap - before.heap));
    }

    private static void useBatch(int port, boolean closes) throws Exception {
        List<WeakReference<Object>> sockets = new ArrayList<>();
        for (int i = 0; i < BATCH; i++) {
            sockets.add(use(closes ? Opening.values()[i % Opening.values().length] : Opening.SOCKET, port, closes));
        }
        boolean gone = Jvm.eventually(() -> {
            Thread.sleep(50);
            System.gc();
            return sockets.stream().allMatch(socket -> socket.refersTo(null))
                    && Jvm.counter("OPEN_ON_SHARED_MEMORY") + Jvm.counter("OPEN_ON_TCP") == 0;
        });
        if (!gone) {
            throw new AssertionError("A socket is still reachable, or its connection is still open");
        }
    }

    private static WeakReference<Object> use(Opening opening, int port, boolean closes) throws Exception {
        Socket socket = opening.connect(port);
        Streams streams = new Streams(socket);
        streams.move();
        if (opening == Opening.SELECTED) {
            socket.getChannel().configureBlocking(false);
            streams.ping();
            streams.selectors.select(0, socket.getChannel(), SelectionKey.OP_READ, -1);
        }
        if (closes) {
            socket.close();
            streams.selectors.close();
        }
        return new WeakReference<>(socket);
    }
}
