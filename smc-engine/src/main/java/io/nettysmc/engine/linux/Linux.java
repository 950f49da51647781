package io.nettysmc.engine.linux;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Map;

/** The native library's availability, and descriptors that have no class of their own. */
public final class Linux {
    private static final int CLONE_NEWNET = 0x4000_0000;

    private static boolean loaded;

    private Linux() {}

    /** Loads the library and makes one call through it. Throws whatever prevents that, and may then be called again. */
    public static void probe() {
        loadLibrary();
        Syscalls.close(-1);
        UserIds.prepare();
    }

    static synchronized void loadLibrary() {
        if (!loaded) {
            NativeLibraries.load("smc_linux", Map.of(Syscalls.class, "Java_io_nettysmc_engine_linux_Syscalls_"));
            loaded = true;
        }
    }

    /** Moves the calling thread, and no other, into a process's network namespace. */
    public static void enterNetworkOf(String pid) throws IOException {
        try (Scratch path = Scratch.take()) {
            path.buffer.put(("/proc/" + pid + "/ns/net\0").getBytes(StandardCharsets.US_ASCII));
            int namespace = Syscalls.check("open", Syscalls.openForReading(path.address));
            int result = Syscalls.setns(namespace, CLONE_NEWNET);
            Syscalls.close(namespace);
            Syscalls.check("setns", result);
        }
    }

    public static void close(int fd) {
        Syscalls.close(fd);
    }

    /** Reads up to {@code length} bytes of a file into the start of {@code target}. Returns 0 at the file's end. */
    public static int read(int file, long position, Memory target, int length) throws IOException {
        return Syscalls.check(
                "pread", Syscalls.pread(file, target.address(), Math.min(length, target.size()), position));
    }

    /** Whether a file has no byte at {@code position}. Its size does not tell, since those of sysfs overstate it. */
    public static boolean endsAt(int file, long position) {
        try (Scratch scratch = Scratch.take()) {
            return Syscalls.pread(file, scratch.address, 1, position) == 0;
        }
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

    /** Offers the core to another thread of the kernel's, which {@link Thread#yield} does not for a virtual thread. */
    public static void yieldCore() {
        Syscalls.schedYield();
    }

    /** How often the scheduler has taken the calling thread off its core while it could have run on. */
    public static long involuntarySwitches() {
        return Syscalls.involuntarySwitches();
    }
}
