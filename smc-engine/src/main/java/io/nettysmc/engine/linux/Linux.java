package io.nettysmc.engine.linux;

/** The native library's availability, and descriptors that have no class of their own. */
public final class Linux {
    private Linux() {}

    /** Loads the library and makes one call through it. Throws whatever prevents that. */
    public static void probe() {
        Syscalls.close(-1);
    }

    public static void close(int fd) {
        Syscalls.close(fd);
    }
}
