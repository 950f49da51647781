package io.nettysmc.engine.rendezvous;

import io.nettysmc.engine.linux.DaemonThreads;
import io.nettysmc.engine.linux.ErrnoException;
import io.nettysmc.engine.linux.SocketFile;
import io.nettysmc.engine.linux.UnixSocket;
import io.nettysmc.engine.status.Log;
import io.nettysmc.engine.status.Reason;
import io.nettysmc.engine.status.Refusal;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HexFormat;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The directory in which processes of different network namespaces meet. It holds only sockets, each for as long as
 * somebody waits at it. Any thread.
 */
public final class SharedDirectory {
    private static final String PREFIX = "smc-";
    private static final int DIGITS = 16;
    private static final int MAX_LENGTH = UnixSocket.MAX_PATH - 1 - PREFIX.length() - DIGITS;
    private static final Duration SWEEP_INTERVAL = Duration.ofMinutes(1);

    private final Path path;
    private final AtomicLong nextSweep = new AtomicLong(System.nanoTime());

    /** What is wrong with {@code path}, if anything, shows when it is used: it may be mounted later. */
    public SharedDirectory(Path path) {
        this.path = path.toAbsolutePath();
    }

    /** The entry that stands for {@code name}, in every version. */
    public DirectoryEntry entry(String name) {
        return new DirectoryEntry(
                this,
                path.resolve(PREFIX + HexFormat.of().toHexDigits(Secrets.checksum(name)))
                        .toString());
    }

    /** Makes and removes a socket, and throws the error that a connection would get. */
    public void check() throws IOException {
        DirectoryEntry entry = entry(Secrets.random().toString());
        UnixSocket socket = UnixSocket.open();
        try {
            if (!entry.listen(socket)) {
                throw unusable("does not keep the sockets that are made in it. Use a tmpfs or a local disk");
            }
        } finally {
            entry.release();
            socket.close();
        }
    }

    /** Requires write access even to connect, since an end without it would fail later, at its first link. */
    void checkUsable() throws Refusal {
        if (path.toString().getBytes(StandardCharsets.UTF_8).length > MAX_LENGTH) {
            throw unusable("is too long for a socket's path. Mount it at a path of at most " + MAX_LENGTH + " bytes");
        }
        if (!Files.isWritable(path)) {
            throw Files.exists(path) ? notWritable() : missing();
        }
    }

    /** Names the cause and the cure, if a failed call was the directory's fault. */
    IOException explain(ErrnoException failed) {
        return switch (failed.errno()) {
            case ErrnoException.ENOENT, ErrnoException.ENOTDIR -> missing();
            case ErrnoException.EROFS, ErrnoException.EACCES, ErrnoException.EPERM -> notWritable();
            case ErrnoException.ENOSPC, ErrnoException.EDQUOT ->
                unusable("is full. Make room in it, or give it a tmpfs of its own");
            default -> failed;
        };
    }

    private Refusal missing() {
        return unusable("does not exist, or is no directory. Mount it, or correct sharedDirectory");
    }

    private Refusal notWritable() {
        return unusable("is read-only, or closed to this user. Let the users of both ends write it");
    }

    private Refusal unusable(String problem) {
        return new Refusal(Reason.OUT_OF_RESOURCES, "The shared directory " + path + ' ' + problem + '.');
    }

    /** Starts to remove what killed processes have left, unless it has lately. The thread ends with its work. */
    public void sweepIfDue() {
        long due = nextSweep.get();
        long now = System.nanoTime();
        if (now - due >= 0 && nextSweep.compareAndSet(due, now + SWEEP_INTERVAL.toNanos())) {
            new DaemonThreads("smc-directory").newThread(this::sweep).start();
        }
    }

    private void sweep() {
        try (DirectoryStream<Path> entries = Files.newDirectoryStream(path, PREFIX + "[0-9a-f]".repeat(DIGITS))) {
            entries.forEach(SharedDirectory::removeIfStale);
        } catch (IOException | DirectoryIteratorException e) {
            Log.debug("The shared directory was not swept: " + e);
        }
    }

    private static void removeIfStale(Path entry) {
        try (SocketFile file = SocketFile.open(entry.toString())) {
            if (file != null && (file.isAbandoned() || wasNeverOpened(entry))) {
                SocketFile.remove(entry.toString());
            }
        } catch (IOException ignored) {
            // It has gone, or the next sweep sees to it.
        }
    }

    /**
     * Whether the entry is old and still closed to this user, as when its maker was killed before opening it to all.
     * Such a socket cannot be tested by connecting.
     */
    private static boolean wasNeverOpened(Path entry) throws IOException {
        Instant made =
                Files.getLastModifiedTime(entry, LinkOption.NOFOLLOW_LINKS).toInstant();
        return !Files.isWritable(entry) && made.isBefore(Instant.now().minus(SWEEP_INTERVAL));
    }
}
