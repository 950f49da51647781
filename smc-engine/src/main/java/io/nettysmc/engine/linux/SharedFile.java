package io.nettysmc.engine.linux;

import java.io.IOException;

/** Anonymous files to share with another process. They are sealed, so that nobody can shrink one under a mapping. */
public final class SharedFile {
    private static final int MFD_CLOEXEC_ALLOW_SEALING = 0x3;
    private static final int F_ADD_SEALS = 1033;
    private static final int F_GET_SEALS = 1034;
    private static final int F_SEAL_SEAL = 0x1;
    private static final int F_SEAL_SHRINK = 0x2;
    private static final int F_SEAL_GROW = 0x4;
    private static final int F_SEAL_ANY_WRITE = 0x8 | 0x10;
    private static final long TMPFS_MAGIC = 0x0102_1994;

    private SharedFile() {}

    /** Returns the descriptor of a new sealed file of {@code size} zero bytes. */
    public static int create(int size) throws IOException {
        int fd = Syscalls.check("memfd_create", Syscalls.memfdCreate(MFD_CLOEXEC_ALLOW_SEALING));
        try {
            Syscalls.check("ftruncate", Syscalls.ftruncate(fd, size));
            Syscalls.check("fcntl", Syscalls.fcntl(fd, F_ADD_SEALS, F_SEAL_SEAL | F_SEAL_SHRINK | F_SEAL_GROW));
            return fd;
        } catch (IOException e) {
            Syscalls.close(fd);
            throw e;
        }
    }

    /**
     * Whether a stranger's descriptor can be mapped with no risk of SIGBUS: it can be written but not shrunk, has this
     * size, and lies on tmpfs. Huge pages take seals too, but a fault on them can fail.
     */
    public static boolean isSafe(int fd, int size) {
        int seals = Syscalls.fcntl(fd, F_GET_SEALS, 0);
        return seals >= 0
                && (seals & (F_SEAL_SHRINK | F_SEAL_ANY_WRITE)) == F_SEAL_SHRINK
                && Syscalls.fileSystemType(fd) == TMPFS_MAGIC
                && Syscalls.fileSize(fd) == size;
    }

    /** Whether a descriptor is a file that lives in memory, so that closing it waits for nobody. */
    static boolean isInMemory(int fd) {
        return Syscalls.fcntl(fd, F_GET_SEALS, 0) >= 0;
    }

    /** Maps the file. The mapping outlives the descriptor. */
    public static Memory map(int fd, int size) throws IOException {
        return Memory.mapShared(fd, size);
    }
}
