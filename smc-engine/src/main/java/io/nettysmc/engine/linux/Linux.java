package io.nettysmc.engine.linux;

import java.io.IOException;

/** The native library's availability, and descriptors that have no class of their own. */
public final class Linux {
    private Linux() {}

    /** Loads the library and makes one call through it. Throws whatever prevents that. */
    public static void probe() {
        Syscalls.close(-1);
        UserIds.prepare();
    }

    public static void close(int fd) {
        Syscalls.close(fd);
    }

    /** Reads up to {@code length} bytes of a file into the start of {@code target}. Returns 0 at the file's end. */
    public static int read(int file, long position, Memory target, int length) throws IOException {
        return Syscalls.check(
                "pread", Syscalls.pread(file, target.address(), Math.min(length, target.size()), position));
    }

    public static long fileSize(int file) throws IOException {
        return Syscalls.checkTransfer("fstat", Syscalls.fileSize(file));
    }

    /** 64 bits that nobody can guess. */
    public static long random() throws IOException {
        try (Scratch scratch = Scratch.take()) {
            Syscalls.check("getrandom", Syscalls.getrandom(scratch.address, Long.BYTES));
            return scratch.buffer.getLong(0);
        }
    }

    /** One more than the highest descriptor that this process can open. */
    public static long descriptorLimit() throws IOException {
        return Syscalls.check("getrlimit", Syscalls.fileLimit());
    }

    /** How often the scheduler has taken the calling thread off its core while it could have run on. */
    public static long involuntarySwitches() {
        return Syscalls.involuntarySwitches();
    }
}
