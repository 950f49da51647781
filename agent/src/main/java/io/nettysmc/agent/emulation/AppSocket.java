package io.nettysmc.agent.emulation;

import io.nettysmc.engine.SmcSocket;
import io.nettysmc.engine.linux.InetSocket;
import io.nettysmc.engine.settings.SocketSettings;
import java.io.IOException;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/**
 * What is known of one of the application's sockets. Any other descriptor that a loop watches has one too, since a
 * client is registered before it connects. Any thread.
 *
 * <pre>
 *  UNCONNECTED --connect or accept--&gt; UNUSED --its loop waits, or uses it--&gt; ADOPTED
 *       +-----------------------------+--any other use--&gt; BARRED
 * </pre>
 */
public final class AppSocket {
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
    private int mask;

    AppSocket(int fd) {
        this.fd = fd;
    }

    /** The options that bear on the rings. The kernel has been given them too. */
    public SocketSettings settings() {
        return settings;
    }

    public void setUserTimeout(int millis) {
        settings.userTimeoutMillis = millis;
        AdoptedSocket socket = adopted;
        if (socket != null) {
            socket.onOptionChanged();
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

    synchronized void onConnection(boolean asClient) {
        if (state == State.UNCONNECTED) {
            state = State.UNUSED;
            client = asClient;
        }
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

    /** Returns whether it is adopted. */
    boolean onInterest(@Nullable AppEpoll target, int newMask) {
        AdoptedSocket socket;
        synchronized (this) {
            socket = adopted;
            // The JDK tells an earlier selector of its loss only when that next runs.
            if (target == null || target != epoll) {
                return socket != null;
            }
            mask = newMask;
            if (state == State.UNUSED) {
                target.expect(this); // A change of interest follows the end of a connect.
            }
        }
        if (socket != null) {
            socket.watch(target, newMask);
        }
        return socket != null;
    }

    /** Adopts the socket, or moves it to {@code waiting}, on the thread that is about to wait there. */
    void settle(AppEpoll waiting) {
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
            socket.watch(waiting, wanted);
        }
    }

    /** Its stream is about to be used. Returns whether it is adopted. */
    boolean adoptOrBar() {
        State known = state;
        if (known == State.ADOPTED || known == State.BARRED) {
            return known == State.ADOPTED;
        }
        synchronized (this) {
            tryToAdopt();
            bar();
            return state == State.ADOPTED;
        }
    }

    synchronized void bar() {
        if (state != State.ADOPTED) {
            state = State.BARRED;
        }
    }

    private void tryToAdopt() {
        AppEpoll home = epoll;
        if (state != State.UNUSED || home == null || !home.acceptsFromThisThread() || Engine.get() == null) {
            return;
        }
        try {
            if (!InetSocket.isTcp(fd)) {
                bar();
                return;
            }
            InetSocket kernel = InetSocket.adoptTcp(fd);
            InetSocketAddress remote = kernel.remoteAddress();
            if (remote != null) {
                adopted = AdoptedSocket.adopt(fd, SmcSocket.connected(kernel, remote, client, settings), home, mask);
                state = State.ADOPTED;
            }
        } catch (IOException | OutOfMemoryError e) {
            bar(); // It has not been touched, and the program goes on as it would without the agent.
        }
    }
}
