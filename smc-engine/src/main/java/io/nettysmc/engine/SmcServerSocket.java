package io.nettysmc.engine;

import io.nettysmc.engine.linux.ErrnoException;
import io.nettysmc.engine.linux.InetSocket;
import io.nettysmc.engine.linux.SocketOptions;
import io.nettysmc.engine.linux.SynOptions;
import io.nettysmc.engine.loop.FaultScope;
import io.nettysmc.engine.loop.FdSelector;
import io.nettysmc.engine.loop.LoopTimer;
import io.nettysmc.engine.settings.SocketSettings;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A non-blocking TCP listener, which accepts {@link SmcSocket}s. It belongs to the loop to which it is attached. */
public final class SmcServerSocket {
    private static final long PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private final FaultScope scope = new FaultScope(cause -> pause());
    private final LoopTimer pauseTimer = new LoopTimer(scope, this::updateInterest);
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
        settings.userTimeoutMillis = socket.options().get(SocketOptions.IPPROTO_TCP, SocketOptions.TCP_USER_TIMEOUT);
        this.listening = socket.options().get(SocketOptions.SOL_SOCKET, SocketOptions.SO_ACCEPTCONN) != 0;
        // Always, since a child's own options may name RDMA when its SYN is long gone.
        SynOptions.save(socket.fd());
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
            watch = loop.loop.watch(socket.fd(), interest(), scope, events -> onAcceptable.run());
        }
    }

    private int interest() {
        return accepting && !pauseTimer.isScheduled() ? FdSelector.READABLE : 0;
    }

    public void setAccepting(boolean value) throws IOException {
        accepting = value;
        if (watch != null) {
            watch.change(interest());
        }
    }

    /** After a fault, connections wait in the backlog for a while, where each would otherwise be taken and lost. */
    private void pause() {
        if (loop != null) {
            loop.loop.schedule(pauseTimer, PAUSE_NANOS);
            updateInterest();
        }
    }

    private void updateInterest() {
        try {
            setAccepting(accepting);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Returns null if no connection waits. The new socket is on no loop. */
    public @Nullable SmcSocket accept() throws IOException {
        InetSocket.Accepted accepted;
        try {
            accepted = socket.accept();
        } catch (ErrnoException e) {
            if (e.errno() == ErrnoException.EMFILE && loop != null) {
                loop.engine.onOutOfDescriptors();
            }
            throw e;
        }
        if (accepted == null) {
            return null;
        }
        try {
            SocketSettings inherited = new SocketSettings();
            inherited.inherit(settings);
            return SmcSockets.accepted(accepted.socket(), accepted.remote(), inherited);
        } catch (IOException | RuntimeException | Error e) {
            accepted.socket().close();
            throw e;
        }
    }

    public void detach() {
        pauseTimer.cancel();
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
