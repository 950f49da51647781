package io.nettysmc.engine.linux;

import java.io.IOException;

/** One end of a non-blocking pipe that somebody else owns. */
public record Pipe(int fd) {
    private static final int FIONREAD = 0x541B;
    private static final int F_GETPIPE_SZ = 1032;
    private static final int PAGE = 4096;

    /** How many bytes a write is sure to take. A page that has been read in part holds no new ones. */
    public int room() throws IOException {
        int waiting = Syscalls.check("ioctl", Syscalls.ioctlInt(fd, FIONREAD));
        int size = Syscalls.check("fcntl", Syscalls.fcntl(fd, F_GETPIPE_SZ, 0));
        return waiting == 0 ? size : Math.max(0, (size - waiting) / 2 - PAGE);
    }

    /** Returns 0 if it is empty. */
    public int read(long target, int length) throws IOException {
        return (int) Syscalls.checkTransfer("read", Syscalls.read(fd, target, length));
    }

    public int write(long source, int length) throws IOException {
        return (int) Syscalls.checkTransfer("write", Syscalls.write(fd, source, length));
    }
}
