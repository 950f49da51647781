package io.nettysmc.agent.emulation;

import io.nettysmc.engine.SmcEngine;
import io.nettysmc.engine.linux.ErrnoException;
import io.nettysmc.engine.linux.InetSocket;
import io.nettysmc.engine.linux.Linux;
import java.io.IOException;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/**
 * Follows the application's descriptors, and decides which sockets are adopted. Both ends count a stream from its first
 * byte, so a socket is adopted before that or never.
 *
 * <p>The methods that precede or follow a call of the application's never throw: see {@link #onFault}.
 */
public final class Descriptors {
    private static final DescriptorTable<AppSocket> SOCKETS = new DescriptorTable<>();
    private static final DescriptorTable<AppEpoll> EPOLLS = new DescriptorTable<>();

    private Descriptors() {}

    /** Initialises what a hook needs after a fault, since a class that is first needed on a full heap stays broken. */
    public static void prepare() {
        Fault.values();
    }

    /** The engine marks a socket as closed before the kernel frees its number, which anybody may get at once. */
    private static @Nullable AppSocket find(int fd) {
        AppSocket socket = SOCKETS.get(fd);
        if (socket != null && socket.isNumberFree()) {
            SOCKETS.remove(fd, socket);
            return null;
        }
        return socket;
    }

    private static AppSocket findOrAdd(int fd) {
        AppSocket socket = find(fd);
        return socket != null ? socket : SOCKETS.add(fd, new AppSocket(fd));
    }

    /**
     * Some work for this descriptor has thrown, and is half done. An adopted socket is reset, and any other is left to
     * the kernel for good. Returns whether it is adopted.
     */
    public static boolean onFault(int fd, Throwable fault) {
        AppSocket socket = find(fd);
        if (socket == null) {
            Fault.STAYS_ON_TCP.tell(fault);
            return false;
        }
        return socket.onFault(fault);
    }

    /** One of Netty's sockets is about to listen. */
    public static void beforeListen(int fd) {
        try {
            SmcEngine engine = Engine.get();
            if (engine != null && InetSocket.isTcp(fd)) {
                engine.beforeListen(fd, Engine.newSettings());
            }
        } catch (Throwable t) {
            onFault(fd, t);
        }
    }

    /** The socket is about to connect, and all its calls are hooked. One of the JDK's is not known to be Netty's. */
    public static void beforeConnect(int fd, InetSocketAddress remote, boolean nettys) {
        try {
            findOrAdd(fd).beforeConnect(remote, nettys);
        } catch (Throwable t) {
            onFault(fd, t);
        }
    }

    /** The socket is about to send in a way that the engine cannot follow. */
    public static void bar(int fd) {
        try {
            findOrAdd(fd).barUnlessAdopted();
        } catch (Throwable t) {
            onFault(fd, t);
        }
    }

    /** The socket has been accepted, and all its calls are hooked. */
    public static void onAccepted(int fd) {
        try {
            // The last holder of the number may have been closed by a call that has no hook.
            AppSocket stale = SOCKETS.get(fd);
            if (stale != null) {
                SOCKETS.remove(fd, stale);
            }
            findOrAdd(fd).onAccepted();
        } catch (Throwable t) {
            onFault(fd, t);
        }
    }

    /** The kernel has taken an option. SO_LINGER is given in seconds, and is off if negative. */
    public static void onOption(int fd, int level, int name, int value) {
        try {
            findOrAdd(fd).onOption(level, name, value);
        } catch (Throwable t) {
            onFault(fd, t);
        }
    }

    /** The kernel has taken an option that was given as bytes. */
    public static void onRawOption(int fd, int level, int name) {
        try {
            findOrAdd(fd).onRawOption(level, name);
        } catch (Throwable t) {
            onFault(fd, t);
        }
    }

    /** Precedes each use of a stream, and returns whether that must be {@link #adopted}'s. */
    public static boolean beforeUse(int fd) {
        try {
            AppSocket socket = find(fd);
            return socket != null && socket.adoptOrBar();
        } catch (Throwable t) {
            return onFault(fd, t);
        }
    }

    public static boolean isAdopted(int fd) {
        AppSocket socket = find(fd);
        return socket != null && socket.adopted() != null;
    }

    /** Throws EBADF if another thread has closed it meanwhile. */
    public static AdoptedSocket adopted(int fd) throws ErrnoException {
        AppSocket socket = find(fd);
        AdoptedSocket adopted = socket == null ? null : socket.adopted();
        if (adopted == null) {
            throw new ErrnoException("socket", ErrnoException.EBADF);
        }
        return adopted;
    }

    /** The descriptor joins an epoll instance: one of Netty's, or any if the socket is adopted already. */
    public static void onRegistered(int epollFd, int fd) {
        try {
            AppEpoll epoll = EPOLLS.get(epollFd);
            if (epoll == null) {
                Engine.get(); // From now on the status command finds the process.
                epoll = EPOLLS.add(epollFd, new AppEpoll(epollFd));
            }
            findOrAdd(fd).onRegistered(epoll);
        } catch (Throwable t) {
            onFault(fd, t);
        }
    }

    /** Precedes each change of interest, to 0 for a removal. Returns whether the kernel must not hear of it. */
    public static boolean beforeInterest(int epollFd, int fd, int mask) {
        AppSocket socket = find(fd);
        return socket != null && socket.onInterest(EPOLLS.get(epollFd), mask);
    }

    /** Precedes each wait, and returns whether that must be {@link #await}. */
    public static boolean beforeWait(int epollFd) {
        AppEpoll epoll = EPOLLS.get(epollFd);
        if (epoll == null) {
            return false;
        }
        try {
            epoll.beforeWait();
        } catch (Throwable t) {
            Fault.TURN_REPEATED.tell(t);
        }
        return epoll.hasLoop();
    }

    /** See {@link AppEpoll#await}. It returns 0 after a fault, or if another thread has closed the instance. */
    public static int await(int epollFd, long address, int capacity, long timeoutNanos) {
        try {
            AppEpoll epoll = EPOLLS.get(epollFd);
            return epoll == null ? 0 : epoll.await(address, capacity, timeoutNanos);
        } catch (Throwable t) {
            Fault.TURN_REPEATED.tell(t);
            return 0;
        }
    }

    /** A wait is being woken. {@code fd} is its epoll instance, or the descriptor that was written to wake it. */
    public static void onWakeUp(int fd) {
        AppSocket registered = find(fd);
        AppEpoll epoll = registered != null ? registered.epoll() : EPOLLS.get(fd);
        if (epoll != null) {
            epoll.onWakeUp();
        }
    }

    /**
     * Leaves the socket to the kernel for good, as plain TCP, since it is about to be sent through the Unix socket
     * {@code carrier}. See {@link AdoptedSocket#giveBack}.
     */
    public static void giveBack(int fd, int carrier) throws IOException {
        AppSocket socket = find(fd);
        AdoptedSocket adopted = socket == null ? null : socket.barUnlessAdopted();
        if (socket != null && adopted != null) {
            AppSocket sender = find(carrier);
            adopted.giveBack(sender == null ? null : sender.epoll());
            SOCKETS.remove(fd, socket);
        }
    }

    /** Precedes each close, and returns whether that must be {@link #close}. */
    public static boolean beforeClose(int fd) {
        AppSocket socket = find(fd);
        if (socket != null) {
            if (socket.barUnlessAdopted() != null) {
                return true;
            }
            SOCKETS.remove(fd, socket);
        }
        AppEpoll epoll = EPOLLS.get(fd);
        if (epoll != null) {
            EPOLLS.remove(fd, epoll);
            try {
                epoll.onClosed();
            } catch (Throwable t) {
                Fault.TURN_REPEATED.tell(t);
            }
        }
        return false;
    }

    /**
     * The engine may keep the descriptor for a while. The record stays for as long, so that a late call of another
     * thread's fails as on a closed socket, and does not reach the kernel.
     */
    public static void close(int fd) {
        AppSocket socket = find(fd);
        AdoptedSocket adopted = socket == null ? null : socket.adopted();
        if (socket == null || adopted == null) {
            Linux.close(fd); // Another thread has given it back to the kernel since beforeClose.
            return;
        }
        try {
            adopted.close(() -> SOCKETS.remove(fd, socket));
        } catch (Throwable t) {
            adopted.closeAfterFault(t);
        }
    }
}
