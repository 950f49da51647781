package io.nettysmc.engine.linux;

import java.io.IOException;

/** A system call has failed. A front end words it for its users from {@link #call} and {@link #errno}. */
public final class ErrnoException extends IOException {
    public static final int EPERM = 1;
    public static final int ENOENT = 2;
    public static final int EBADF = 9;
    public static final int EAGAIN = 11;
    public static final int EACCES = 13;
    public static final int EEXIST = 17;
    public static final int ENOTDIR = 20;
    public static final int EINVAL = 22;
    public static final int EMFILE = 24;
    public static final int ENOSPC = 28;
    public static final int EROFS = 30;
    public static final int EPIPE = 32;
    public static final int EAFNOSUPPORT = 97;
    public static final int EADDRINUSE = 98;
    public static final int ENETUNREACH = 101;
    public static final int ECONNRESET = 104;
    public static final int ENOTCONN = 107;
    public static final int ETIMEDOUT = 110;
    public static final int ECONNREFUSED = 111;
    public static final int EHOSTUNREACH = 113;
    public static final int EALREADY = 114;
    public static final int EINPROGRESS = 115;
    public static final int EDQUOT = 122;

    private static final long serialVersionUID = 1L;

    private final String call;
    private final int errno;

    /** {@code errno} is positive. */
    public ErrnoException(String call, int errno) {
        this.call = call;
        this.errno = errno;
    }

    /** Whether {@code error} is a failed call with that {@code errno}. */
    public static boolean is(Throwable error, int errno) {
        return error instanceof ErrnoException failed && failed.errno == errno;
    }

    public String call() {
        return call;
    }

    public int errno() {
        return errno;
    }

    /** The C library's words for the error. */
    public String description() {
        return Syscalls.strerror(errno);
    }

    @Override
    public String getMessage() {
        return call + " failed with errno " + errno + ": " + description();
    }

    @Override
    public synchronized Throwable fillInStackTrace() {
        return this; // Resets are routine, and the call's name says where it happened.
    }
}
