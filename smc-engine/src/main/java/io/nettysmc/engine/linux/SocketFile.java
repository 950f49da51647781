package io.nettysmc.engine.linux;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The file of a Unix socket, held open. It stays the same file, whatever others do to its name. */
public final class SocketFile implements AutoCloseable {
    /** A file's identity. It is the same in every mount namespace, and no two files have it at once. */
    public record Id(long device, long inode) {}

    private int fd;

    /** The object is made before its descriptor is opened, so that a lack of memory leaks no descriptor. */
    private SocketFile() {}

    /** Returns null if there is no such file. */
    public static @Nullable SocketFile open(String path) throws IOException {
        SocketFile file = new SocketFile();
        try (Scratch scratch = holding(path)) {
            file.fd = Syscalls.openPath(scratch.address);
        }
        if (file.fd == -ErrnoException.ENOENT) {
            return null;
        }
        Syscalls.check("open", file.fd);
        return file;
    }

    /** Removes a name, if it exists and this process may. */
    public static void remove(String path) {
        try (Scratch scratch = holding(path)) {
            Syscalls.unlink(scratch.address);
        }
    }

    private static Scratch holding(String path) {
        byte[] bytes = path.getBytes(StandardCharsets.UTF_8);
        Scratch scratch = Scratch.take();
        scratch.buffer.put(bytes).put((byte) 0);
        return scratch;
    }

    /** A path that leads to this very file. */
    public String path() {
        return "/proc/self/fd/" + fd;
    }

    public Id id() throws IOException {
        Map<String, Object> numbers = Files.readAttributes(Path.of(path()), "unix:dev,ino");
        return new Id((Long) numbers.getOrDefault("dev", 0L), (Long) numbers.getOrDefault("ino", 0L));
    }

    /** Whether its socket has been closed, as by the death of its process. */
    public boolean isAbandoned() throws IOException {
        return UnixSocket.isUnbound(path());
    }

    /** Lets every user connect who can reach the file. */
    public void openToAll() throws IOException {
        Files.setPosixFilePermissions(Path.of(path()), PosixFilePermissions.fromString("rw-rw-rw-"));
    }

    @Override
    public void close() {
        Syscalls.close(fd);
    }
}
