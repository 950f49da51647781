package io.nettysmc.testsuite.support;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.channel.socket.SocketChannel;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;

/** Asks the kernel about a channel's TCP socket. */
public final class TcpTable {
    private static final int LOCAL = 1;
    private static final int REMOTE = 2;
    private static final int STATE = 3;
    private static final int INODE = 9;
    private static final String CLOSE_WAIT = "08";

    private TcpTable() {}

    /**
     * On RDMA a closed channel keeps its socket until its FIN is acknowledged. Till then a write by the peer draws its
     * reset late, as it would across any network, and not within the call, as it does for epoll on loopback.
     */
    public static void awaitReleased(SocketChannel channel) {
        long deadline = System.nanoTime() + Waiting.DEADLINE.toNanos();
        while (has(channel, row -> !row[INODE].equals("0"))) {
            if (System.nanoTime() - deadline > 0) {
                throw new AssertionError(channel + " is closed, but its socket is not");
            }
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(10));
        }
    }

    /** Waits until the kernel has the peer's FIN, which the application need not know of. */
    public static void awaitFin(SocketChannel channel) {
        Waiting.eventually(() -> assertThat(has(channel, row -> row[STATE].equals(CLOSE_WAIT)))
                .as("a FIN at %s", channel)
                .isTrue());
    }

    private static boolean has(SocketChannel channel, Predicate<String[]> test) {
        return has("/proc/net/tcp6", channel, test) || has("/proc/net/tcp", channel, test);
    }

    private static boolean has(String table, SocketChannel channel, Predicate<String[]> test) {
        String local = ":%04X".formatted(channel.localAddress().getPort());
        String remote = ":%04X".formatted(channel.remoteAddress().getPort());
        try {
            List<String> lines = Files.exists(Paths.get(table)) ? Files.readAllLines(Paths.get(table)) : List.of();
            return lines.stream()
                    .filter(line -> line.contains(local))
                    .map(line -> line.trim().split(" +"))
                    .anyMatch(row -> row[LOCAL].endsWith(local) && row[REMOTE].endsWith(remote) && test.test(row));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
