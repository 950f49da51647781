package io.nettysmc.agent.emulation;

import static java.util.Objects.requireNonNull;

import io.nettysmc.engine.linux.ErrnoException;
import java.io.IOException;

/**
 * Follows the application's descriptors, and decides which sockets are adopted. Both ends count a stream from its first
 * byte, so a socket is adopted before that or never.
 */
public final class Descriptors {
    private static final DescriptorTable<AppSocket> SOCKETS = new DescriptorTable<>();
    private static final DescriptorTable<AppEpoll> EPOLLS = new DescriptorTable<>();

    private Descriptors() {}

    /** The socket is about to connect, or has been accepted, through calls that are all hooked. */
    public static void onConnection(int fd, boolean client) {
        if (!client) {
            SOCKETS.remove(fd);
        }
        socket(fd).onConnection(client);
    }

    /** The socket's record, made if need be. */
    public static AppSocket socket(int fd) {
        AppSocket socket = SOCKETS.get(fd);
        if (socket == null) {
            socket = new AppSocket(fd);
            SOCKETS.set(fd, socket);
        }
        return socket;
    }

    /** Precedes each use of a stream, and returns whether that must be {@link #adopted}'s. */
    public static boolean beforeUse(int fd) {
        AppSocket socket = SOCKETS.get(fd);
        return socket != null && socket.adoptOrBar();
    }

    public static boolean isAdopted(int fd) {
        AppSocket socket = SOCKETS.get(fd);
        return socket != null && socket.adopted() != null;
    }

    /** Throws EBADF if another thread has closed it meanwhile. */
    public static AdoptedSocket adopted(int fd) throws ErrnoException {
        AppSocket socket = SOCKETS.get(fd);
        AdoptedSocket adopted = socket == null ? null : socket.adopted();
        if (adopted == null) {
            throw new ErrnoException("socket", ErrnoException.EBADF);
        }
        return adopted;
    }

    /** The descriptor joins an epoll instance: one of Netty's, or any if the socket is adopted already. */
    public static void onRegistered(int epollFd, int fd) {
        AppEpoll epoll = EPOLLS.get(epollFd);
        if (epoll == null) {
            Engine.get(); // From now on the status command finds the process.
            epoll = new AppEpoll(epollFd);
            EPOLLS.set(epollFd, epoll);
        }
        socket(fd).onRegistered(epoll);
    }

    /** Precedes each change of interest, to 0 for a removal. Returns whether the kernel must not hear of it. */
    public static boolean beforeInterest(int epollFd, int fd, int mask) {
        AppSocket socket = SOCKETS.get(fd);
        return socket != null && socket.onInterest(EPOLLS.get(epollFd), mask);
    }

    /** Precedes each wait, and returns whether that must be {@link #await}. */
    public static boolean beforeWait(int epollFd) {
        AppEpoll epoll = EPOLLS.get(epollFd);
        return epoll != null && epoll.beforeWait();
    }

    /** See {@link AppEpoll#await}. */
    public static int await(int epollFd, long address, int capacity, long timeoutNanos) throws IOException {
        return requireNonNull(EPOLLS.get(epollFd)).await(address, capacity, timeoutNanos);
    }

    /** A wait is being woken. {@code fd} is its epoll instance, or the descriptor that was written to wake it. */
    public static void onWakeUp(int fd) {
        AppSocket registered = SOCKETS.get(fd);
        AppEpoll epoll = registered != null ? registered.epoll() : EPOLLS.get(fd);
        if (epoll != null) {
            epoll.onWakeUp();
        }
    }

    /** Precedes each close, and returns whether that must be {@link #close}. */
    public static boolean beforeClose(int fd) {
        if (isAdopted(fd)) {
            return true;
        }
        AppSocket socket = SOCKETS.remove(fd);
        if (socket != null) {
            socket.bar();
        }
        AppEpoll epoll = EPOLLS.remove(fd);
        if (epoll != null) {
            epoll.onClosed();
        }
        return false;
    }

    /** The number is forgotten first, since anybody may get it as soon as the engine has closed it. */
    public static void close(int fd) throws ErrnoException {
        AdoptedSocket socket = adopted(fd);
        SOCKETS.remove(fd);
        socket.close();
    }
}
