package app.sockets;

import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.AsynchronousSocketChannel;
import java.nio.channels.DatagramChannel;
import java.nio.channels.Pipe;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;

/** Uses the channels that share the JDK's code with TCP sockets, and must not move. Its argument is a mirror's port. */
public final class Others {
    private static final int SIZE = 1000;
    private static final int ROUNDS = 300;

    private interface Call {
        void on(ByteBuffer buffer) throws Exception;
    }

    private Others() {}

    public static void main(String[] args) throws Exception {
        int port = Integer.parseInt(args[0]);
        // The next descriptors have the numbers of a socket that has moved.
        try (SocketChannel first = Opening.CHANNEL.connect(port).getChannel()) {
            new Streams(first.socket()).move();
        }
        long upgrades = Jvm.counter("UPGRADES");
        try (AsynchronousSocketChannel channel = AsynchronousSocketChannel.open()) {
            channel.connect(Opening.address(port)).get();
            exchange(
                    bytes -> channel.write(bytes).get(),
                    bytes -> channel.read(bytes).get());
        }
        try (DatagramChannel channel = DatagramChannel.open().bind(Opening.address(0));
                DatagramSocket socket = new DatagramSocket(Opening.address(0))) {
            channel.connect(socket.getLocalSocketAddress());
            exchange(channel::write, bytes -> {
                socket.receive(new DatagramPacket(bytes.array(), SIZE));
                bytes.position(SIZE);
            });
        }
        try (ServerSocketChannel listener =
                        ServerSocketChannel.open(StandardProtocolFamily.UNIX).bind(null);
                SocketChannel client = SocketChannel.open(listener.getLocalAddress());
                SocketChannel server = listener.accept()) {
            Files.delete(((UnixDomainSocketAddress) listener.getLocalAddress()).getPath());
            exchange(client::write, server::read);
        }
        Pipe pipe = Pipe.open();
        exchange(pipe.sink()::write, pipe.source()::read);
        System.out.println("upgrades=" + (Jvm.counter("UPGRADES") - upgrades));
    }

    private static void exchange(Call write, Call read) throws Exception {
        for (long offset = 0; offset < ROUNDS * SIZE; offset += SIZE) {
            for (ByteBuffer bytes = Payload.heap(offset, SIZE); bytes.hasRemaining(); ) {
                write.on(bytes);
            }
            ByteBuffer bytes = ByteBuffer.allocate(SIZE);
            while (bytes.hasRemaining()) {
                read.on(bytes);
            }
            Payload.check(offset, bytes.flip());
        }
    }
}
