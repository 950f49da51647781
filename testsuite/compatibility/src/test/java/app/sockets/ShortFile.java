package app.sockets;

import java.nio.channels.FileChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;

/** Sends a file that has fewer bytes than its size says. The argument is the port of a {@link Mirror}. */
public final class ShortFile {
    private static final Path PATH = Path.of("/sys/devices/system/cpu/online");

    private ShortFile() {}

    public static void main(String[] args) throws Exception {
        try (SocketChannel channel = SocketChannel.open(Opening.address(Integer.parseInt(args[0])));
                FileChannel file = FileChannel.open(PATH)) {
            new Streams(channel.socket()).move();
            System.out.println("size=" + file.size() + "\nlength=" + Files.readAllBytes(PATH).length);
            System.out.println("sent=" + file.transferTo(0, file.size(), channel));
        }
    }
}
