package io.nettysmc.engine;

import io.nettysmc.engine.linux.InetSocket;
import io.nettysmc.engine.linux.Rollback;
import io.nettysmc.engine.linux.SocketOptions;
import io.nettysmc.engine.loop.FdSelector;
import io.nettysmc.engine.settings.SocketSettings;
import java.io.IOException;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/** A non-blocking TCP listener, which accepts {@link SmcSocket}s. It belongs to the loop to which it is attached. */
public final class SmcServerSocket {
    private final InetSocket socket;
    private final SocketSettings settings;
    private volatile boolean listening;
    private volatile @Nullable InetSocketAddress local;
    private @Nullable SmcLoop loop;
    private FdSelector.@Nullable Watch watch;
    private Runnable onAcceptable = () -> {};
    private boolean accepting;

    /** Takes over a TCP socket, which may be listening already. Accepted sockets inherit {@code settings}. */
    public SmcServerSocket(InetSocket socket, SocketSettings settings) throws IOException {
        this.socket = socket;
        this.settings = settings;
        this.listening = socket.options().get(SocketOptions.SOL_SOCKET, SocketOptions.SO_ACCEPTCONN) != 0;
        this.local = listening ? socket.localAddress() : null;
    }

    /** Any thread. */
    public boolean isListening() {
        return listening;
    }

    /** Null until it is bound. Any thread. */
    public @Nullable InetSocketAddress localAddress() {
        return local;
    }

    /** From now on {@code listener} runs on {@code target} while a connection waits and {@link #setAccepting} is on. */
    public void attach(SmcLoop target, Runnable listener) throws IOException {
        loop = target;
        onAcceptable = listener;
        watchIfListening();
    }

    public void listen(InetSocketAddress address, int backlog) throws IOException {
        socket.bind(address);
        local = socket.localAddress();
        socket.listen(backlog);
        listening = true;
        watchIfListening();
    }

    private void watchIfListening() throws IOException {
        if (listening && loop != null) {
            watch = loop.watch(socket.fd(), interest(), events -> onAcceptable.run());
        }
    }

    private int interest() {
        return accepting ? FdSelector.READABLE : 0;
    }

    public void setAccepting(boolean value) throws IOException {
        accepting = value;
        if (watch != null) {
            watch.change(interest());
        }
    }

    /** Returns null if no connection waits. The new socket is on no loop. */
    public @Nullable SmcSocket accept() throws IOException {
        InetSocket.Accepted accepted = socket.accept();
        if (accepted == null) {
            return null;
        }
        try (Rollback rollback = new Rollback()) {
            SocketSettings inherited = new SocketSettings();
            inherited.inherit(settings);
            SmcSocket child = SmcSocket.accepted(
                    rollback.hold(accepted.socket(), InetSocket::close), accepted.remote(), inherited);
            rollback.commit();
            return child;
        }
    }

    public void detach() {
        if (watch != null) {
            watch.cancel();
            watch = null;
        }
        loop = null;
    }

    public void close() {
        listening = false;
        detach();
        socket.close();
    }
}
