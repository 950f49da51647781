package io.nettysmc.engine.linux;

import java.io.IOException;
import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The functions of {@code linux.c}. Each returns the call's result or {@code -errno}, and none but {@link #epollWait},
 * {@link #poll} and {@link #awaitReadable} blocks.
 *
 * <p>New descriptors are close-on-exec. Constants and structures are the same on x86-64 and aarch64.
 */
final class Syscalls {
    static final int AF_UNIX = 1;
    static final int AF_INET = 2;
    static final int AF_INET6 = 10;
    static final int AF_NETLINK = 16;
    static final int SOCK_STREAM = 1;
    static final int SOCK_DGRAM = 2;
    static final int SOCK_SEQPACKET = 5;
    static final int SOL_SOCKET = 1;
    static final int MSG_PEEK = 2;
    static final int POLLIN = 1;
    static final int POLLOUT = 4;
    static final int MADV_REMOVE = 9;
    static final int MAP_SHARED = 0x01;
    static final int MAP_PRIVATE_ANONYMOUS = 0x22;

    static {
        Linux.loadLibrary();
    }

    private Syscalls() {}

    /** Returns {@code result}, or throws an exception that carries the call and its errno. */
    static int check(String call, int result) throws IOException {
        return (int) check(call, (long) result);
    }

    static long check(String call, long result) throws IOException {
        if (result < 0) {
            throw new ErrnoException(call, (int) -result);
        }
        return result;
    }

    /** As {@link #check}, but a call that would have blocked has moved no bytes. */
    static long checkTransfer(String call, long result) throws IOException {
        return result == -ErrnoException.EAGAIN ? 0 : check(call, result);
    }

    static native int socket(int domain, int type, int protocol);

    static native int bind(int fd, long address, int length);

    static native int connect(int fd, long address, int length);

    static native int listen(int fd, int backlog);

    /** {@code address} may be 0. */
    static native int accept(int fd, long address, int capacity);

    static native int getsockname(int fd, long address, int capacity);

    /** Returns the length of the address. */
    static native int getpeername(int fd, long address, int capacity);

    static native long writev(int fd, long iovecs, int count);

    static native int send(int fd, long buffer, int length);

    static native int recv(int fd, long buffer, int length, int flags);

    static native int sendmsg(int fd, long message);

    static native int recvmsg(int fd, long message, int flags);

    static native int shutdown(int fd, int how);

    static native int setsockopt(int fd, int level, int name, int value);

    static native int setsockoptBytes(int fd, int level, int name, long value, int length);

    static native int getsockopt(int fd, int level, int name, long value, int capacity);

    /** An ioctl that yields one int. */
    static native int ioctlInt(int fd, int request);

    static native int fcntl(int fd, int command, int argument);

    static native int close(int fd);

    /** The soft limit on open files. */
    static native long fileLimit();

    static native int geteuid();

    static native int getrandom(long buffer, int length);

    static native long involuntarySwitches();

    static native int schedYield();

    static native int memfdCreate(int flags);

    static native int ftruncate(int fd, long length);

    static native long fileSize(int fd);

    /** Opens a file only to refer to it, and follows no link at the path's end. */
    static native int openPath(long path);

    static native int openForReading(long path);

    static native int setns(int fd, int type);

    static native int unlink(long path);

    static native long fileSystemType(int fd);

    /** Maps for reading and writing, from the start of the file. */
    static native long mmap(int length, int flags, int fd);

    static native int munmap(long address, int length);

    static native int madvise(long address, long length, int advice);

    static native int pageSize();

    static native ByteBuffer wrap(long address, int length);

    static native long sendfile(int socket, int file, long position, long length);

    static native int read(int fd, long buffer, int length);

    static native int write(int fd, long buffer, int length);

    static native int pread(int fd, long buffer, int length, long position);

    /** The events that the descriptor has within the time, which may be 0, or -1 for no limit. */
    static native int poll(int fd, int events, int millis);

    /** Waits for less than a second. A signal ends the wait. */
    static native int awaitReadable(int fd, int nanos);

    static native int prctl(int option, long value);

    static native int epollCreate();

    static native int epollCtl(int epoll, int operation, int fd, int events, long data);

    /** A signal ends the wait, with no events. */
    static native int epollWait(int epoll, long events, int capacity, int millis);

    /** The size of {@code struct epoll_event}, which differs between architectures. Its data comes last. */
    static native int epollEventSize();

    static native int eventfd();

    static native String strerror(int errno);

    /** 0 for a buffer that is not direct. */
    static native long addressOf(ByteBuffer buffer);

    static native long fieldId(Field field);

    static native @Nullable Object getObjectField(Object owner, long field);

    static native int getIntField(Object owner, long field);

    static native void setLongField(Object owner, long field, long value);
}
