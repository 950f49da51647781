package systems;

import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;

/** What some servers must be given before they start. */
final class Scratch {
    private Scratch() {}

    /** It is deleted when the process ends. */
    static Path newFolder() throws IOException {
        Path folder = Files.createTempDirectory("smc-system");
        Runtime.getRuntime().addShutdownHook(new Thread(() -> delete(folder.toFile())));
        return folder;
    }

    private static void delete(File file) {
        File[] entries = file.listFiles();
        for (File entry : entries == null ? new File[0] : entries) {
            delete(entry);
        }
        file.delete();
    }

    /** A port that is free just now. */
    static int freePort(String host) throws IOException {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getByName(host))) {
            return socket.getLocalPort();
        }
    }
}
