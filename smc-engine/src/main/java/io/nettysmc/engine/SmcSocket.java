package io.nettysmc.engine;

import static java.util.Objects.requireNonNull;

import io.nettysmc.engine.linux.ErrnoException;
import io.nettysmc.engine.linux.InetSocket;
import io.nettysmc.engine.loop.FaultScope;
import io.nettysmc.engine.rendezvous.Endpoints;
import io.nettysmc.engine.rendezvous.Syn;
import io.nettysmc.engine.settings.Mode;
import io.nettysmc.engine.settings.SocketSettings;
import io.nettysmc.engine.status.Refusal;
import io.nettysmc.engine.status.Status;
import io.nettysmc.engine.status.StreamPath;
import io.nettysmc.engine.stream.Connection;
import io.nettysmc.engine.stream.ConnectionReader;
import io.nettysmc.engine.stream.ConnectionWriter;
import io.nettysmc.engine.stream.KernelTcpSocket;
import io.nettysmc.engine.upgrade.Upgrade;
import java.io.IOException;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/**
 * A non-blocking TCP socket whose bytes may move to a fabric. It belongs to the loop to which it is attached.
 *
 * <pre>
 *  NEW --connect--&gt; CONNECTING --&gt; CONNECTED --any required fabric--&gt; ESTABLISHED   (any to CLOSED)
 * </pre>
 */
public final class SmcSocket {

    /** Is called from the top of the loop, and from no other call but {@link ConnectionReader#lookAgain}. */
    public interface Listener {
        /** A socket that was not {@link SmcSocket#isEstablished} after {@link SmcSocket#attach} has become so. */
        void onEstablished();

        /** The socket cannot be established, or some of its work has thrown. It must be closed. */
        void onFailed(IOException cause);

        void onPathChanged(Status status);

        /** It may have become readable or writable. */
        void onReady();
    }

    private enum State {
        NEW,
        CONNECTING,
        CONNECTED,
        ESTABLISHED,
        CLOSED
    }

    private final InetSocket socket;
    private final FaultScope scope = new FaultScope(this::onFault);
    final Connection connection;
    final Upgrade upgrade;
    private final SocketInfo info;
    private final boolean client;
    final Syn syn = new Syn();
    private State state;

    /** The loop to which it is attached, or was last. */
    private @Nullable SmcLoop loop;

    /** Null while it is attached to no loop. */
    private @Nullable Listener listener;

    private @Nullable InetSocketAddress target;
    private StreamPath announced = StreamPath.TCP;
    private @Nullable Runnable onClosed;

    SmcSocket(
            InetSocket socket,
            @Nullable InetSocketAddress remote,
            boolean client,
            SocketSettings settings,
            @Nullable Refusal obstacle)
            throws IOException {
        this.socket = socket;
        this.client = client;
        this.state = remote == null ? State.NEW : State.CONNECTED;
        this.connection = new Connection(new KernelTcpSocket(socket), settings, scope, this::onReady);
        this.upgrade = new Upgrade(connection, obstacle);
        this.info = new SocketInfo(socket, connection, upgrade);
        info.remote = remote;
        info.local = remote == null ? null : socket.localAddress();
    }

    /** Any thread. */
    public SocketInfo info() {
        return info;
    }

    /** Whether it may be read and written. */
    public boolean isEstablished() {
        return state == State.ESTABLISHED;
    }

    public boolean isClosed() {
        return state == State.CLOSED;
    }

    /**
     * Joins {@code newLoop}, on its thread. A socket that came connected is established now, unless it requires a
     * fabric.
     */
    public void attach(SmcLoop newLoop, Listener newListener) throws IOException {
        boolean again = loop != null;
        loop = newLoop;
        listener = newListener;
        if (state != State.NEW) {
            connection.enter(newLoop.streams);
        }
        if (state == State.CONNECTED || state == State.ESTABLISHED) {
            startUpgrade();
        }
        if (state == State.CONNECTED && target == null && !upgrade.isAwaited()) {
            state = State.ESTABLISHED;
        }
        if (again) {
            connection.wake();
        }
    }

    /** Leaves the loop, and then runs {@code onDetached}: at once, or when its rings have been given up. */
    public void detach(Runnable onDetached) {
        if (state == State.CLOSED) {
            onDetached.run();
            return;
        }
        upgrade.suspend(() -> {
            if (state != State.CLOSED) {
                connection.exit();
            }
            listener = null;
            onDetached.run();
        });
    }

    public void bind(InetSocketAddress address) throws IOException {
        socket.bind(address);
        info.local = socket.localAddress();
    }

    /** Starts to connect a new socket, which must be closed if this throws. */
    public void connect(InetSocketAddress address) throws IOException {
        state = State.CONNECTING;
        target = address;
        if (loop != null) {
            loop.engine.beforeConnect(socket.fd(), address, info.settings());
        }
        socket.connect(address);
        info.local = socket.localAddress();
        if (listener != null) {
            connection.enter(loop().streams);
        }
    }

    private SmcLoop loop() {
        return requireNonNull(loop);
    }

    private void startUpgrade() {
        InetSocketAddress peer = requireNonNull(info.remote);
        syn.onConnected(socket.fd(), peer.getAddress(), info.settings().markedAt);
        upgrade.start(loop().upgrades, new Endpoints(requireNonNull(info.local), peer, client, syn));
    }

    /** The listener may close or detach the socket in any of its calls. */
    private void onReady() {
        if (state != State.ESTABLISHED || upgrade.status().path() != announced) {
            announceChanges();
        }
        if (listener != null && state == State.ESTABLISHED) {
            listener.onReady();
        }
    }

    private void announceChanges() {
        if (listener != null && state == State.CONNECTING) {
            finishConnect(listener);
        }
        if (listener != null && state == State.CONNECTED) {
            establishIfReady(listener);
        }
        if (listener != null && state == State.ESTABLISHED && upgrade.status().path() != announced) {
            Status status = upgrade.status();
            announced = status.path();
            listener.onPathChanged(status);
        }
    }

    private void finishConnect(Listener told) {
        InetSocketAddress peer;
        try {
            socket.finishConnect();
            peer = socket.remoteAddress();
        } catch (IOException e) {
            // A peer that refuses a required fabric may reset before this loop has seen the connect succeed.
            boolean refused = info.settings().mode == Mode.REQUIRED && ErrnoException.is(e, ErrnoException.ECONNRESET);
            told.onFailed(refused ? Refusal.PEER_CLOSED : e);
            return;
        }
        // With neither a peer nor a reset, the connect is still under way, and only a job has woken the socket.
        if (peer != null || reader().isEnding()) {
            info.remote = peer != null ? peer : target;
            state = State.CONNECTED;
            startUpgrade();
        }
    }

    private void establishIfReady(Listener told) {
        IOException failure = connection.failure();
        if (!upgrade.isAwaited()) {
            state = State.ESTABLISHED;
            told.onEstablished();
        } else if (failure != null) {
            told.onFailed(failure);
        }
    }

    private void onFault(Throwable cause) {
        connection.abort(cause);
        if (state == State.CLOSED) {
            try {
                upgrade.stop();
            } finally {
                connection.closeNow();
                reportClosed();
            }
        } else if (listener != null) {
            listener.onFailed(requireNonNull(connection.failure()));
        }
    }

    /** Has {@link Listener#onReady} called on the loop's next turn. */
    public void wake() {
        connection.wake();
    }

    /** For use while it {@link #isEstablished}. */
    public ConnectionReader reader() {
        return connection.reader();
    }

    /** For use while it {@link #isEstablished}. */
    public ConnectionWriter writer() {
        return connection.writer();
    }

    /**
     * Closes as TCP does. The descriptor may stay open for a while, to deliver what was accepted; {@code then}
     * runs, perhaps at once, when it no longer is. Any thread may close a socket that is attached to no loop, but
     * unless the stream never left TCP, the peer then sees a reset. A second call does nothing.
     */
    public void close(Runnable then) {
        if (state == State.CLOSED) {
            return;
        }
        state = State.CLOSED;
        onClosed = then;
        if (loop == null || !loop.inLoop.getAsBoolean()) {
            connection.closeNow();
            reportClosed();
            return;
        }
        try {
            upgrade.finish();
            connection.close(this::reportClosed);
        } catch (IOException | RuntimeException | Error e) {
            loop.loop.fail(scope, e);
        }
    }

    /**
     * Works toward a plain stream whose unread bytes are all in the kernel, and returns whether that is reached. Until
     * then the caller turns the loop and calls again, and neither reads nor writes. If it throws, the connection has
     * either been reset or is as it was.
     */
    public boolean tryReturnToPlain() throws IOException {
        return upgrade.tryReturnToPlain();
    }

    /**
     * Gives up the descriptor, which stays open with the application's own options, and leaves this socket closed. It
     * directly follows a {@link #tryReturnToPlain} that has succeeded.
     */
    public void disown() throws IOException {
        socket.options().restore();
        socket.options().setLinger(info.settings().linger);
        state = State.CLOSED;
        upgrade.stop();
        socket.disown();
        connection.closeNow();
    }

    private void reportClosed() {
        Runnable then = onClosed;
        onClosed = null;
        if (then != null) {
            then.run();
        }
    }
}
