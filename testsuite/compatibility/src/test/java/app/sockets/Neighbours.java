package app.sockets;

import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.util.concurrent.TimeUnit;

/**
 * Makes calls whose outcome must not depend on what else their loop is doing. The arguments are the port and the pid of
 * a {@link Mirror}.
 */
public final class Neighbours {
    private Neighbours() {}

    public static void main(String[] args) throws Exception {
        int port = Integer.parseInt(args[0]);
        System.out.println("missed=" + selectAPipeBesideARing(port));
        System.out.println("written=" + writeToAPausedPeer(port, args[1]));
    }

    /** The bytes are more than a ring holds, and fewer than TCP does. */
    private static boolean writeToAPausedPeer(int port, String pid) throws Exception {
        try (Socket socket = Opening.SOCKET.connect(port)) {
            new Streams(socket).move();
            Jvm.start(Jvm.threads("platform"), () -> socket.getInputStream().read());
            signal("STOP", pid);
            // The reader leads the loop, which is quiet once it has slept through one of these looks.
            for (long sleeps = -1; sleeps != Jvm.counter("SLEEPS"); Thread.sleep(200)) {
                sleeps = Jvm.counter("SLEEPS");
            }
            return Jvm.start(Jvm.threads("platform"), () -> {
                        socket.getOutputStream().write(new byte[60_000]);
                        return Jvm.counter("DETOURS") > 0;
                    })
                    .get(20, TimeUnit.SECONDS);
        } finally {
            signal("CONT", pid);
        }
    }

    private static void signal(String name, String pid) throws Exception {
        new ProcessBuilder("sh", "-c", "kill -" + name + ' ' + pid).start().waitFor();
    }

    /** Returns how often a selection has missed the byte that was in the pipe. */
    private static int selectAPipeBesideARing(int port) throws Exception {
        Pipe pipe = Pipe.open();
        try (Selector selector = Selector.open();
                SocketChannel channel = SocketChannel.open(Opening.address(port))) {
            new Streams(channel.socket()).move();
            channel.configureBlocking(false).register(selector, SelectionKey.OP_READ);
            pipe.source().configureBlocking(false).register(selector, SelectionKey.OP_READ);
            int missed = 0;
            for (int round = 0; round < 1000; round++) {
                for (int quiet = 0; quiet < 200; quiet++) {
                    selector.selectNow();
                }
                pipe.sink().write(ByteBuffer.allocate(1));
                missed += 1 - selector.selectNow(key -> {});
                pipe.source().read(ByteBuffer.allocate(1));
            }
            return missed;
        }
    }
}
