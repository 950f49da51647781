package io.nettysmc.agent.emulation;

import io.nettysmc.engine.shared.SharedSocket;
import io.nettysmc.engine.status.Refusal;
import java.io.IOException;

/**
 * The calls that change how a socket is waited for, or end a direction. Each is noted for a later adoption, and goes to
 * whoever has the stream. They return as those of {@link Streams} do, and only {@link #shutdown} throws.
 */
public final class Controls {
    private static final Refusal INPUT_SHUT = AppSocket.barring("The application has shut the socket's input down.");

    private Controls() {}

    /** Follows a call that was left to the kernel. */
    public static void end(int fd) {
        AppSocket socket = Descriptors.find(fd);
        if (socket != null) {
            socket.calls.endControl();
        }
    }

    public static long setBlocking(int fd, boolean blocking) {
        try {
            AppSocket socket = Descriptors.findOrAdd(fd);
            synchronized (socket) {
                socket.blocking = blocking;
                return socket.adopted != null ? 0 : leaveToKernel(socket);
            }
        } catch (Throwable t) {
            return Descriptors.onFault(fd, t) ? 0 : Streams.KERNEL;
        }
    }

    private static long leaveToKernel(AppSocket socket) {
        socket.calls.beginControl();
        return Streams.KERNEL;
    }

    public static long shutdown(int fd, boolean input, boolean output) throws IOException {
        AppSocket socket = Descriptors.find(fd);
        if (socket == null) {
            return Streams.KERNEL;
        }
        SharedSocket adopted;
        synchronized (socket) {
            socket.outputShut |= output;
            adopted = input ? socket.barUnlessAdopted(INPUT_SHUT) : socket.adopted;
            if (adopted == null) {
                return leaveToKernel(socket);
            }
        }
        return adopted.stream().shutdown(input, output) ? 0 : Streams.AGAIN;
    }

    /** The socket joins an epoll instance that has its hooks, or with a negative number some other selector. */
    public static void onRegistered(int epollFd, int fd) {
        try {
            AppSocket socket = Descriptors.findOrAdd(fd);
            AppEpoll epoll = epollFd < 0 ? null : AppEpoll.findOrAdd(epollFd);
            if (epoll == null || !epoll.waitedIn) {
                socket.giveBack(AppSocket.UNKNOWN_WAIT);
                return;
            }
            synchronized (socket) {
                socket.registered = true;
                socket.interests.onRegistered(epoll, 0);
            }
        } catch (Throwable t) {
            Descriptors.onFault(fd, t);
        }
    }

    /** Has the epoll instance watch the descriptor for the events of {@code mask}. */
    public static long setInterest(int epollFd, int fd, int mask) {
        AppSocket socket = Descriptors.find(fd);
        if (socket == null) {
            return Streams.KERNEL;
        }
        synchronized (socket) {
            SharedSocket adopted = socket.adopted;
            try {
                AppEpoll epoll = AppEpoll.findOrAdd(epollFd);
                socket.interests.set(epoll, mask);
                if (adopted != null) {
                    epoll.setInterest(adopted, mask);
                }
            } catch (Throwable t) {
                if (socket.onFault(t) != null) {
                    reportReset(epollFd, fd, mask);
                }
            }
            return adopted != null ? 0 : leaveToKernel(socket);
        }
    }

    /** A fault has kept the engine from learning of the interest, so only the kernel can report the reset there. */
    private static void reportReset(int epollFd, int fd, int mask) {
        try {
            AppEpoll.findOrAdd(epollFd).addToKernel(fd, mask);
        } catch (Throwable ignored) {
            // The application's next call meets it.
        }
    }

    /**
     * Follows a {@link #setInterest} that was left to the kernel. A socket that requires a fabric and is adopted here
     * reports the end of its connect only once it has moved, so that a write and a close may follow at once.
     */
    public static void afterInterest(int fd) {
        end(fd);
        AppSocket socket = Descriptors.find(fd);
        try {
            if (socket != null) {
                socket.adoptIfWanted();
            }
        } catch (Throwable t) {
            Descriptors.onFault(fd, t);
        }
    }

    public static long removeInterest(int epollFd, int fd) {
        AppSocket socket = Descriptors.find(fd);
        if (socket == null) {
            return Streams.KERNEL;
        }
        synchronized (socket) {
            SharedSocket adopted = socket.adopted;
            AppEpoll epoll = socket.interests.remove(epollFd);
            try {
                if (adopted != null && epoll != null) {
                    epoll.setInterest(adopted, 0);
                }
            } catch (Throwable t) {
                socket.onFault(t);
            }
            return adopted != null ? 0 : leaveToKernel(socket);
        }
    }

    /** A descriptor has been written to wake the epoll instance that watches it. */
    public static void onWritten(int eventFd) {
        AppSocket watched = Descriptors.find(eventFd);
        AppEpoll epoll = watched == null ? null : watched.interests.usual();
        if (epoll != null) {
            AppEpoll.onWakeUp(epoll.fd);
        }
    }
}
