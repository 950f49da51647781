package io.nettysmc.agent.emulation;

import io.nettysmc.engine.LateSocket;
import io.nettysmc.engine.SmcEngine;
import io.nettysmc.engine.shared.SharedSocket;
import io.nettysmc.engine.status.Refusal;
import java.io.IOException;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/**
 * Follows the application's sockets from their opening to their close. None of its methods throws, unless it says so:
 * see {@link #onFault}.
 */
public final class Descriptors {
    private static final Refusal FAST_OPEN = AppSocket.barring("The socket connects by TCP Fast Open.");
    private static final Refusal PASSED = AppSocket.barring("The descriptor has been passed to another process.");
    private static final Refusal URGENT = AppSocket.barring("The socket has sent urgent data, which only TCP carries.");

    private static final DescriptorTable<AppSocket> SOCKETS = new DescriptorTable<>();

    private Descriptors() {}

    /** Initialises what a hook needs after a fault, since a class that is first needed on a full heap stays broken. */
    public static void prepare() {
        Fault.values();
    }

    /** The engine marks a socket as closed before the kernel frees its number, which anybody may get at once. */
    static @Nullable AppSocket find(int fd) {
        AppSocket socket = SOCKETS.get(fd);
        if (socket != null && socket.isNumberFree()) {
            SOCKETS.remove(fd, socket);
            return null;
        }
        return socket;
    }

    static AppSocket findOrAdd(int fd) {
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
            socket = addBarred(fd, fault);
        }
        return socket != null && socket.onFault(fault) != null;
    }

    /** What the call would have recorded is missing, so a record that is made later must not be adopted. */
    private static @Nullable AppSocket addBarred(int fd, Throwable fault) {
        try {
            if (fd >= 0) {
                return findOrAdd(fd);
            }
        } catch (Throwable ignored) {
            // Then the connect is unlikely to be recorded either.
        }
        Fault.STAYS_ON_TCP.tell(fault);
        return null;
    }

    /** A socket is about to listen. */
    public static void beforeListen(int fd) {
        try {
            SmcEngine engine = Engine.get();
            if (engine != null && LateSocket.isTcp(fd)) {
                engine.beforeListen(fd, Engine.newSettings());
            }
        } catch (Throwable t) {
            Fault.STAYS_ON_TCP.tell(t);
        }
    }

    /** The socket is about to connect, and all its calls are hooked. */
    public static void beforeConnect(int fd, Kind kind, InetSocketAddress server) {
        try {
            findOrAdd(fd).onOpened(kind, server);
        } catch (Throwable t) {
            onFault(fd, t);
        }
    }

    /** The socket has been accepted, and all its calls are hooked. */
    public static void onAccepted(int fd, Kind kind) {
        try {
            // The last holder of the number may have been closed by a call that has no hook.
            AppSocket stale = SOCKETS.get(fd);
            if (stale != null) {
                SOCKETS.remove(fd, stale);
            }
            findOrAdd(fd).onOpened(kind, null);
        } catch (Throwable t) {
            onFault(fd, t);
        }
    }

    /** The socket is about to send with its SYN, which is not counted. */
    public static void beforeFastOpen(int fd) {
        try {
            findOrAdd(fd).barUnlessAdopted(FAST_OPEN);
        } catch (Throwable t) {
            onFault(fd, t);
        }
    }

    /** The descriptor is about to go to another process. It throws unless the kernel then has the whole stream. */
    public static void beforePassing(int fd) throws IOException {
        giveBack(fd, PASSED);
    }

    /** As {@link #beforePassing}, for urgent data. */
    public static void beforeUrgent(int fd) throws IOException {
        giveBack(fd, URGENT);
    }

    private static void giveBack(int fd, Refusal why) throws IOException {
        AppSocket socket = find(fd);
        if (socket != null) {
            socket.giveBack(why);
        }
    }

    /** Threads are blocked on a socket that is being closed. Returns whether the engine has ended their calls. */
    public static boolean beginClosing(int fd) {
        AppSocket socket = find(fd);
        SharedSocket adopted = socket == null ? null : socket.beginClosing();
        try {
            if (adopted != null) {
                adopted.beginClosing();
            }
        } catch (Throwable t) {
            onFault(fd, t);
        }
        return adopted != null;
    }

    /**
     * Precedes each close, and returns whether the engine has done it instead. That may keep the descriptor for a
     * while. The record stays for as long, so that a late call of another thread's fails, and does not reach the
     * kernel.
     */
    public static boolean tryClose(int fd) {
        AppSocket socket = find(fd);
        SharedSocket adopted = socket == null ? null : socket.beginClosing();
        if (socket != null && adopted != null && closeInEngine(socket, adopted)) {
            return true;
        }
        if (socket != null) {
            SOCKETS.remove(fd, socket);
        }
        AppEpoll.beforeClose(fd);
        return false;
    }

    /** The application will not close it again, so after a fault this tries once more, with a reset. */
    private static boolean closeInEngine(AppSocket socket, SharedSocket adopted) {
        for (int tries = 0; tries < 2; tries++) {
            try {
                return adopted.close(() -> SOCKETS.remove(socket.fd, socket));
            } catch (Throwable t) {
                socket.onFault(t);
                socket.settings.linger = 0;
            }
        }
        return true;
    }

    /** Brings the process's counters up to date with what the kernel has carried. */
    public static void tellCounts() {
        SOCKETS.forEach(AppSocket::tellCounts);
    }
}
