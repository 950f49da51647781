package io.nettysmc.engine.linux;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * An epoll instance that watches one socket, and shows another process that its maker holds that socket. Only a holder
 * can add the socket and choose the event's data, and {@code /proc/self/fdinfo} shows both to whoever is passed the
 * instance. The instance gives no access to the socket.
 *
 * <p>Whoever holds an instance can keep it locked, which blocks reading it, changing it, and the last close of a socket
 * in it. So a loop does these only for a process that could stop it anyway.
 */
public final class EpollWitness {
    private static final int ADD = 1;
    private static final int F_DUPFD_CLOEXEC = 1030;
    /** An honest instance has one event, and its description is far shorter. */
    private static final int MAX_DESCRIPTION = 4096;

    /** The kernel has one for all sockets. It is 0 until it is first needed. */
    private static volatile long deviceOfSockets;

    /** A descriptor of the witness's own, so that the event can be deleted even after the socket's owner has closed. */
    private final int socket;

    private final int fd;
    private final int kept;
    private final Runnable onRevoked;
    /** Made in advance, so that a lack of memory leaks no descriptor. */
    private final Runnable finishRevoking = this::finishRevoking;

    /**
     * Witnesses {@code data} for the socket {@code original}. That and the file of the descriptor {@code outliving}
     * stay open until the witness has been revoked. {@code onHeld} is told, and returns what hears of the end.
     */
    public EpollWitness(int original, long data, int outliving, Supplier<Runnable> onHeld) throws IOException {
        try (Rollback rollback = new Rollback()) {
            Consumer<Integer> close = Linux::close;
            socket = rollback.hold(duplicate(original), close);
            kept = rollback.hold(duplicate(outliving), close);
            fd = rollback.hold(Syscalls.check("epoll_create1", Syscalls.epollCreate()), close);
            Syscalls.check("epoll_ctl", Syscalls.epollCtl(fd, ADD, socket, 0, data));
            onRevoked = onHeld.get();
            rollback.commit();
        }
    }

    private static int duplicate(int fd) throws IOException {
        return Syscalls.check("fcntl", Syscalls.fcntl(fd, F_DUPFD_CLOEXEC, 0));
    }

    /** The descriptor to pass. */
    public int fd() {
        return fd;
    }

    /** Takes the socket out of the instance: {@code now}, which may block, or else soon. It is called once. */
    public void revoke(boolean now) {
        if (now) {
            finishRevoking();
        } else {
            Disposal.release(finishRevoking);
        }
    }

    private void finishRevoking() {
        Syscalls.epollCtl(fd, Epoll.DELETE, socket, 0, 0);
        Syscalls.close(socket);
        Syscalls.close(fd);
        Syscalls.close(kept);
        onRevoked.run();
    }

    /** Whether {@code passed} witnesses {@code data} for the socket with this inode. It may block. */
    public static boolean shows(int passed, long inode, long data) throws IOException {
        try (Scratch scratch = Scratch.take()) {
            if (Syscalls.epollWait(passed, scratch.address, 1, 0) < 0) {
                return false; // It is another kind of file, whose description could say anything.
            }
        }
        // An event's line is "tfd: 5 events: 18 data: 2a  pos:0 ino:4d2 sdev:9", and a socket has no position.
        String endOfLine = ' ' + Long.toHexString(data) + "  pos:0 ino:" + Long.toHexString(inode) + " sdev:"
                + Long.toHexString(deviceOfSockets()) + '\n';
        // Unlike a channel, a stream needs no direct memory, which may be used up.
        try (InputStream input = new FileInputStream("/proc/self/fdinfo/" + passed)) {
            return new String(input.readNBytes(MAX_DESCRIPTION), StandardCharsets.ISO_8859_1).contains(endOfLine);
        }
    }

    /** An inode names a socket only on this device. Another file system can have a file with any number. */
    private static long deviceOfSockets() throws IOException {
        if (deviceOfSockets == 0) {
            UnixSocket any = UnixSocket.open();
            try {
                deviceOfSockets = (Long) Files.getAttribute(Path.of("/proc/self/fd/" + any.fd()), "unix:dev");
            } finally {
                any.close();
            }
        }
        return deviceOfSockets;
    }
}
