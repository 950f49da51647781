package io.nettysmc.testsuite.differential;

import io.netty.channel.socket.SocketChannel;
import io.nettysmc.testsuite.support.Waiting;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** Asks the kernel whether a closed channel's TCP socket still has a descriptor. */
final class OpenSockets {
    private static final int LOCAL = 1;
    private static final int REMOTE = 2;
    private static final int INODE = 9;

    private OpenSockets() {}

    /**
     * On RDMA a closed channel keeps its socket until its FIN is acknowledged. Till then a write by the peer draws its
     * reset late, as it would across any network, and not within the call, as it does for epoll on loopback.
     */
    static void awaitReleased(SocketChannel channel) {
        long deadline = System.nanoTime() + Waiting.DEADLINE.toNanos();
        while (isListed("/proc/net/tcp6", channel) || isListed("/proc/net/tcp", channel)) {
            if (System.nanoTime() - deadline > 0) {
                throw new AssertionError(channel + " is closed, but its socket is not");
            }
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(10));
        }
    }

    private static boolean isListed(String table, SocketChannel channel) {
        String local = ":%04X".formatted(channel.localAddress().getPort());
        String remote = ":%04X".formatted(channel.remoteAddress().getPort());
        try {
            List<String> lines = Files.exists(Paths.get(table)) ? Files.readAllLines(Paths.get(table)) : List.of();
            return lines.stream()
                    .filter(line -> line.contains(local))
                    .map(line -> line.trim().split(" +"))
                    .anyMatch(row ->
                            row[LOCAL].endsWith(local) && row[REMOTE].endsWith(remote) && !row[INODE].equals("0"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
