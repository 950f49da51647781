package io.nettysmc.engine.linux;

import static org.assertj.core.api.Assertions.assertThat;

import io.nettysmc.testsupport.OpenFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** Files that the engine would never make, and a count of what this process holds. */
public final class Descriptors {
    private static final int MFD_ALLOW_SEALING = 0x2;
    private static final int F_DUPFD_CLOEXEC = 1030;
    private static final int F_ADD_SEALS = 1033;

    public static final int SEAL_GROW = 0x4;
    public static final int SEAL_SHRINK_AND_WRITE = 0x2 | 0x8;

    private Descriptors() {}

    public static int memoryFile(int size, int seals) throws IOException {
        int fd = Syscalls.check("memfd_create", Syscalls.memfdCreate(MFD_ALLOW_SEALING));
        Syscalls.check("ftruncate", Syscalls.ftruncate(fd, size));
        Syscalls.check("fcntl", Syscalls.fcntl(fd, F_ADD_SEALS, seals));
        return fd;
    }

    /** A descriptor for what {@code channel} holds, which is then closed. */
    public static int takeFrom(java.nio.channels.Channel channel) throws IOException {
        try (channel) {
            return duplicate(PrivateFields.descriptorOf(channel));
        }
    }

    public static int duplicate(int fd) throws IOException {
        return Syscalls.check("fcntl", Syscalls.fcntl(fd, F_DUPFD_CLOEXEC, 0));
    }

    /** Waits until all that was to be closed in the background has been. */
    public static void awaitDisposal() throws InterruptedException {
        long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(30);
        while (Disposal.pending() > 0) {
            assertThat(deadline - System.nanoTime()).as("time left to wait").isPositive();
            Thread.sleep(1);
        }
    }

    /** Open sockets, pipes and memory files, and mappings of the latter. */
    public static long held() throws IOException {
        try (Stream<String> mappings = Files.lines(Path.of("/proc/self/maps"))) {
            return OpenFiles.countMatching("(socket|pipe|/memfd):.*")
                    + mappings.filter(line -> line.contains("/memfd:")).count();
        }
    }
}
