package io.nettysmc.agent.emulation;

import io.nettysmc.engine.SmcEngine;
import io.nettysmc.engine.SmcSockets;
import io.nettysmc.engine.linux.InetSocket;
import io.nettysmc.engine.linux.SocketOptions;
import io.nettysmc.engine.settings.SocketSettings;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/**
 * What is known of one of the application's sockets. Any other descriptor that a loop watches has one too, since a
 * client is registered before it connects. Any thread.
 *
 * <pre>
 *  UNCONNECTED --connect or accept--&gt; UNUSED --its loop waits, or uses it--&gt; ADOPTED
 *       +-----------------------------+--any other use, a close or a fault--&gt; BARRED
 * </pre>
 */
final class AppSocket {
    private static final int TCP_FASTOPEN_CONNECT = 30;

    private enum State {
        UNCONNECTED,
        UNUSED,
        ADOPTED,
        BARRED
    }

    private final int fd;
    private final SocketSettings settings = Engine.newSettings();
    private volatile State state = State.UNCONNECTED;
    private volatile @Nullable AdoptedSocket adopted;

    /** Where it is registered. Written under this. */
    private volatile @Nullable AppEpoll epoll;

    // Guarded by this.
    private boolean client;
    private boolean tcp;
    private int mask;

    /** Whom the engine has prepared it to connect to, until it is barred. */
    private @Nullable InetAddress server;

    AppSocket(int fd) {
        this.fd = fd;
    }

    /** Follows the options that bear on the rings. The lock keeps an adoption from overwriting a newer value. */
    synchronized void onOption(int level, int name, int value) {
        if (level == SocketOptions.SOL_SOCKET && name == SocketOptions.SO_SNDBUF) {
            settings.sendBufferSize = Math.max(1, value);
        } else if (level == SocketOptions.SOL_SOCKET && name == SocketOptions.SO_RCVBUF) {
            settings.receiveBufferSize = Math.max(1, value);
        } else if (level == SocketOptions.SOL_SOCKET && name == SocketOptions.SO_LINGER) {
            settings.linger = Math.max(-1, value);
        } else if (level == SocketOptions.IPPROTO_TCP && name == SocketOptions.TCP_USER_TIMEOUT) {
            settings.userTimeoutMillis = Math.max(0, value);
            if (adopted != null) {
                adopted.onOptionChanged();
            }
        } else if (level == SocketOptions.IPPROTO_TCP && name == TCP_FASTOPEN_CONNECT && value != 0) {
            barUnlessAdopted();
        }
    }

    /** Reads the value back from the kernel. A socket that is not adopted yet does so when it is. */
    synchronized void onRawOption(int level, int name) throws IOException {
        AdoptedSocket socket = adopted;
        if (socket != null && level == SocketOptions.SOL_SOCKET && name == SocketOptions.SO_LINGER) {
            onOption(level, name, socket.options().linger());
        } else if (socket != null && level == SocketOptions.IPPROTO_TCP && name == SocketOptions.TCP_USER_TIMEOUT) {
            onOption(level, name, socket.options().get(level, name));
        }
    }

    @Nullable
    AppEpoll epoll() {
        return epoll;
    }

    @Nullable
    AdoptedSocket adopted() {
        return adopted;
    }

    /** Whether the engine has closed the descriptor, so that this record is no longer its number's. */
    boolean isNumberFree() {
        AdoptedSocket socket = adopted;
        return socket != null && !socket.holdsDescriptor();
    }

    /** Netty's NIO registers a channel before it connects, and its epoll may do so only afterwards. */
    synchronized void beforeConnect(InetSocketAddress remote, boolean nettys) {
        if (state == State.UNCONNECTED) {
            state = State.UNUSED;
            client = true;
            AppEpoll home = epoll;
            SmcEngine engine = (home == null ? nettys : home.acceptsFromThisThread()) ? checkAdoptable() : null;
            if (engine != null) {
                server = remote.getAddress();
                engine.beforeConnect(fd, remote, settings);
            }
        }
    }

    /** Returns the engine, if there is one and this socket is TCP. It bars one that is not. */
    private @Nullable SmcEngine checkAdoptable() {
        SmcEngine engine = Engine.get();
        if (engine == null) {
            return null;
        }
        tcp = tcp || InetSocket.isTcp(fd);
        if (!tcp) {
            state = State.BARRED;
            return null;
        }
        return engine;
    }

    synchronized void onAccepted() {
        state = State.UNUSED;
    }

    synchronized void onRegistered(AppEpoll target) {
        if (epoll != target) {
            epoll = target;
            mask = 0;
        }
        if (state == State.UNUSED || state == State.ADOPTED) {
            target.expect(this);
        }
    }

    /** Returns whether the kernel must not hear of it. */
    boolean onInterest(@Nullable AppEpoll target, int newMask) {
        try {
            if (target != null && noteInterest(target, newMask) && adopted != null) {
                adopted.registration.watch(target, newMask);
            }
        } catch (Throwable t) {
            onFault(t);
        }
        // If a fault has kept the socket from that instance's loop, only the kernel can report its reset there.
        AdoptedSocket socket = adopted;
        return socket != null
                && (newMask == 0 || !socket.registration.hasFailed() || socket.registration.isWantedIn(target));
    }

    /** Returns false for an earlier selector, which the JDK tells of its loss only when that next runs. */
    private synchronized boolean noteInterest(AppEpoll target, int newMask) {
        if (target != epoll) {
            return false;
        }
        mask = newMask;
        if (state == State.UNUSED) {
            target.expect(this); // A change of interest follows the end of a connect.
        }
        return true;
    }

    /** Adopts the socket, or moves it to {@code waiting}, on the thread that is about to wait there. */
    void settle(AppEpoll waiting) throws IOException {
        AdoptedSocket socket;
        int wanted;
        synchronized (this) {
            if (epoll != waiting) {
                return;
            }
            tryToAdopt();
            socket = adopted;
            wanted = mask;
        }
        if (socket != null) {
            socket.registration.watch(waiting, wanted);
        }
    }

    /** Its stream is about to be used. Returns whether it is adopted. */
    boolean adoptOrBar() throws IOException {
        State known = state;
        if (known == State.ADOPTED || known == State.BARRED) {
            return known == State.ADOPTED;
        }
        synchronized (this) {
            tryToAdopt();
            return barUnlessAdopted() != null;
        }
    }

    /** One step, so that no adoption can follow a close that was left to the kernel. Returns null if it is barred. */
    synchronized @Nullable AdoptedSocket barUnlessAdopted() {
        if (state != State.ADOPTED) {
            state = State.BARRED;
            removeMark();
        }
        return adopted;
    }

    private void removeMark() {
        InetAddress markedFor = server;
        server = null;
        try {
            if (markedFor != null) {
                SmcSockets.removeMark(fd, markedFor, settings);
            }
        } catch (Throwable ignored) {
            // The heap is full. The mark is a hop limit like any other, and harms no packet.
        }
    }

    /** See {@link Descriptors#onFault}. */
    boolean onFault(Throwable fault) {
        AdoptedSocket socket = barUnlessAdopted();
        if (socket == null) {
            Fault.STAYS_ON_TCP.tell(fault);
        } else {
            socket.registration.fail(fault);
        }
        return socket != null;
    }

    /** If this throws, the socket has not been touched. */
    private void tryToAdopt() throws IOException {
        AppEpoll home = epoll;
        if (state != State.UNUSED || home == null || !home.acceptsFromThisThread() || checkAdoptable() == null) {
            return;
        }
        InetSocket kernel = InetSocket.adoptTcp(fd);
        InetSocketAddress remote = kernel.remoteAddress();
        if (remote != null) {
            adopted = new AdoptedSocket(kernel, SmcSockets.connected(kernel, remote, client, settings), home, mask);
            state = State.ADOPTED;
        }
    }
}
