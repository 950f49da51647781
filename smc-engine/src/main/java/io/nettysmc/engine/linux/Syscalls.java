package io.nettysmc.engine.linux;

import io.netty.channel.DefaultFileRegion;
import io.netty.channel.epoll.Epoll;
import io.netty.channel.unix.Errors;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;

/**
 * The functions of {@code linux.c}. Each returns the call's result or {@code -errno}, and none blocks. New descriptors
 * are close-on-exec. Constants and structures are the same on x86-64 and aarch64.
 */
final class Syscalls {
    static final int AF_UNIX = 1;
    static final int AF_INET = 2;
    static final int AF_INET6 = 10;
    static final int AF_NETLINK = 16;
    static final int SOCK_DGRAM = 2;
    static final int SOCK_SEQPACKET = 5;
    static final int SOL_SOCKET = 1;
    static final int MSG_PEEK = 2;

    static final int ENOENT = 2;
    static final int EAGAIN = 11;
    static final int EADDRINUSE = 98;
    static final int ECONNREFUSED = 111;

    static {
        // Errors, which words our exceptions, lives in epoll's native library.
        Epoll.ensureAvailability();
        NativeLibraries.load("netty_smc_linux");
    }

    private Syscalls() {}

    /** Returns {@code result}, or throws an exception that carries the call and its errno. */
    static int check(String call, int result) throws IOException {
        return (int) check(call, (long) result);
    }

    static long check(String call, long result) throws IOException {
        if (result < 0) {
            throw Errors.newIOException(call, (int) result);
        }
        return result;
    }

    static native int socket(int domain, int type, int protocol);

    static native int bind(int fd, long address, int length);

    static native int connect(int fd, long address, int length);

    static native int listen(int fd, int backlog);

    static native int accept(int fd);

    static native int send(int fd, long buffer, int length);

    static native int recv(int fd, long buffer, int length, int flags);

    static native int sendmsg(int fd, long message);

    static native int recvmsg(int fd, long message, int flags);

    static native int shutdown(int fd, int how);

    static native int setsockopt(int fd, int level, int name, int value);

    static native int getsockopt(int fd, int level, int name, long value, int capacity);

    /** An ioctl that yields one int. */
    static native int ioctlInt(int fd, int request);

    static native int fcntl(int fd, int command, int argument);

    static native int close(int fd);

    static native int memfdCreate(int flags);

    static native int ftruncate(int fd, long length);

    static native long fileSize(int fd);

    static native long fileSystemType(int fd);

    /** Maps for reading and writing, from the start of the file. */
    static native long mmap(int length, int flags, int fd);

    static native int munmap(long address, int length);

    static native ByteBuffer wrap(long address, int length);

    static native long sendfile(int socket, int file, long position, long length);

    /** The descriptor behind one of the JDK's own file channels. */
    static native int descriptorOf(FileChannel channel);

    /** Records progress that {@link #sendfile} made, as epoll does: the region has no setter. */
    static native void setTransferred(DefaultFileRegion region, long transferred);
}
