package io.nettysmc.channel;

import static java.util.Objects.requireNonNull;

import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelOutboundBuffer;
import io.netty.channel.ChannelPromise;
import io.netty.channel.DefaultFileRegion;
import io.netty.channel.EventLoop;
import io.netty.channel.socket.ServerSocketChannel;
import io.netty.channel.socket.SocketChannel;
import io.netty.channel.socket.SocketChannelConfig;
import io.netty.channel.socket.SocketProtocolFamily;
import io.netty.channel.unix.Socket;
import io.netty.channel.unix.UnixChannelUtil;
import io.nettysmc.engine.Engine;
import io.nettysmc.engine.connection.Connection;
import io.nettysmc.engine.connection.KernelTcpSocket;
import io.nettysmc.engine.connection.SocketSettings;
import io.nettysmc.engine.status.Counter;
import io.nettysmc.engine.status.Refusal;
import io.nettysmc.engine.status.Route;
import io.nettysmc.engine.upgrade.Endpoints;
import io.nettysmc.engine.upgrade.Status;
import io.nettysmc.engine.upgrade.Upgrade;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.nio.channels.AlreadyConnectedException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.ConnectionPendingException;
import java.nio.channels.FileChannel;
import java.nio.channels.NotYetConnectedException;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * A {@link SocketChannel} that starts as TCP and, if its peer is one too, moves to shared memory or RDMA. Handlers see
 * no difference, but for a {@link DataPathEvent}.
 */
public final class SmcSocketChannel extends AbstractSmcChannel implements SocketChannel {
    /** Bounds the last flush before the output closes, to which write listeners could keep adding. */
    private static final int LAST_FLUSH_ATTEMPTS = 1024;

    private enum State {
        NEW,
        CONNECTING,
        /** Connected by TCP, and kept from the pipeline until it is registered and has any fabric that it requires. */
        CONNECTED,
        ACTIVE,
        /** The connection has been told to close. With SO_LINGER the channel stays open until it has. */
        CLOSING
    }

    private final SmcSocketChannelConfig config;
    private final Connection connection;
    private final Upgrade upgrade;
    private final ChannelReader reader;
    private final ChannelWriter writer;
    private final Activation activation = new Activation(this);

    private volatile @Nullable InetSocketAddress remote;
    private volatile boolean closed;
    private volatile boolean outputShutDown;

    private State state;
    /** That of the loop on which the channel is, or last was, registered. */
    private @Nullable Engine engine;

    private @Nullable EventLoop engineLoop;
    private Route announced = Route.TCP;
    private boolean lastFlush;

    /** Creates a channel of the system's preferred protocol family. */
    public SmcSocketChannel() {
        this(null);
    }

    /** Creates a channel of {@code family}, or of the system's preferred one for null. */
    public SmcSocketChannel(@Nullable SocketProtocolFamily family) {
        this(null, SmcChannelConfig.defaultSettings(), newSocket(family), null);
    }

    SmcSocketChannel(
            @Nullable SmcServerSocketChannel parent,
            SocketSettings settings,
            Socket socket,
            @Nullable InetSocketAddress acceptedFrom) {
        super(parent, settings, socket);
        config = new SmcSocketChannelConfig(this, socket, settings);
        connection = new Connection(new KernelTcpSocket(socket), settings, this::onReady);
        upgrade = new Upgrade(connection);
        reader = new ChannelReader(this, connection);
        writer = new ChannelWriter(this, connection);
        state = acceptedFrom == null ? State.NEW : State.CONNECTED;
        if (acceptedFrom != null) {
            remote = acceptedFrom;
            local = socket.localAddress();
            active = !settings.required;
        }
    }

    /**
     * The way by which this channel's bytes travel now, or did when it closed. Any thread. On a fabric, bytes that the
     * reader leaves waiting may still overflow into TCP: {@link #snapshot} counts them.
     */
    public DataPath dataPath() {
        return DataPath.of(upgrade.status().route());
    }

    /** Why this channel is on TCP, or null if it is not. Any thread. */
    public @Nullable Fallback fallback() {
        return Fallback.of(upgrade.status());
    }

    /** This channel's path and byte counts. Any thread. */
    public SmcChannelSnapshot snapshot() {
        return new SmcChannelSnapshot(upgrade.status(), connection.traffic());
    }

    @Override
    public SocketChannelConfig config() {
        return config;
    }

    @Override
    public ServerSocketChannel parent() {
        return (ServerSocketChannel) super.parent();
    }

    @Override
    protected @Nullable SocketAddress remoteAddress0() {
        return remote;
    }

    /** The socket itself may stay open a little longer, to deliver what the channel accepted. */
    @Override
    public boolean isOpen() {
        return !closed;
    }

    /** Whether the connection may be read and written. */
    boolean isUsable() {
        return state == State.ACTIVE;
    }

    @Override
    protected AbstractUnsafe newUnsafe() {
        return new SocketUnsafe();
    }

    private SocketUnsafe socketUnsafe() {
        return (SocketUnsafe) unsafe();
    }

    @Override
    void onRegistered(Engine target, ChannelPromise promise) throws IOException {
        engine = target;
        engineLoop = eventLoop();
        if (state != State.NEW) {
            connection.enter(target.workspace());
        }
        if (state == State.CONNECTED || state == State.ACTIVE) {
            startUpgrade();
        }
        if (state == State.CONNECTED && !activation.isConnecting()) {
            active = false;
            activation.awaitRegistration(promise);
            activateIfReady();
        } else {
            connection.wake();
            promise.setSuccess();
        }
    }

    private void startUpgrade() {
        Endpoints ends = new Endpoints(requireNonNull(local), requireNonNull(remote), parent() == null);
        upgrade.start(requireNonNull(engine).upgrades(), ends);
    }

    /** Called by the connection, from the top of the loop. */
    private void onReady() {
        if (state == State.CONNECTING) {
            socketUnsafe().finishConnect();
        }
        if (state == State.CONNECTED) {
            activateIfReady();
        }
        if (state == State.ACTIVE && upgrade.status().route() != announced) {
            Status status = upgrade.status();
            announced = status.route();
            pipeline().fireUserEventTriggered(new DataPathEvent(DataPath.of(announced), Fallback.of(status)));
        }
        if (state == State.ACTIVE) {
            socketUnsafe().resumeFlush();
        }
        if (state == State.ACTIVE && reader.isDue()) {
            reader.read();
            onReadingChanged();
        }
    }

    private void activateIfReady() {
        Refusal failure = connection.failure();
        if (upgrade.isAwaited()) {
            if (failure != null) {
                activation.fail(SmcException.translate(failure));
                unsafe().close(unsafe().voidPromise());
            }
            return;
        }
        state = State.ACTIVE;
        active = true;
        activation.succeed();
    }

    @Override
    void onReadingChanged() {
        if (state == State.ACTIVE && reader.isDue()) {
            connection.wake();
        }
    }

    /** Any thread. */
    void onCorkChanged() {
        if (isRegistered()) {
            onLoop(connection::wake);
        }
    }

    private void onLoop(Runnable task) {
        if (eventLoop().inEventLoop()) {
            task.run();
        } else {
            eventLoop().execute(task);
        }
    }

    @Override
    protected Object filterOutboundMessage(Object message) {
        return writer.filter(message);
    }

    @Override
    protected void doWrite(ChannelOutboundBuffer outbound) throws IOException {
        try {
            int attempts = lastFlush ? LAST_FLUSH_ATTEMPTS : config.getWriteSpinCount();
            writer.write(outbound, requireNonNull(engine).workspace().gather(), attempts);
        } catch (IOException e) {
            throw SmcException.translate(e);
        }
    }

    @Nullable
    FileChannel fileOf(DefaultFileRegion region) {
        return fileChannel(region);
    }

    /** Throws if the region reaches beyond the end of its file. */
    void checkFileSize(DefaultFileRegion region) throws IOException {
        validateFileRegion(region, region.transferred());
    }

    /** Gives TCP the flushed bytes that wait for a ring or a cork: on TCP alone they would be in the kernel by now. */
    private void flushBeforeClosingOutput() {
        if (state == State.ACTIVE && !lastFlush && !connection.isPlain()) {
            lastFlush = true;
            connection.hurry();
            socketUnsafe().resumeFlush();
        }
    }

    @Override
    public boolean isInputShutdown() {
        return closed || reader.isShutDown();
    }

    @Override
    public boolean isOutputShutdown() {
        return closed || outputShutDown;
    }

    @Override
    public boolean isShutdown() {
        return isInputShutdown() && isOutputShutdown();
    }

    @Override
    public ChannelFuture shutdownInput() {
        return shutdownInput(newPromise());
    }

    @Override
    public ChannelFuture shutdownInput(ChannelPromise promise) {
        onLoop(() -> {
            if (state == State.ACTIVE) {
                reader.shutDown();
                promise.trySuccess();
            } else {
                promise.tryFailure(
                        state == State.CLOSING ? new ClosedChannelException() : new NotYetConnectedException());
            }
        });
        return promise;
    }

    @Override
    public ChannelFuture shutdownOutput() {
        return shutdownOutput(newPromise());
    }

    @Override
    public ChannelFuture shutdownOutput(ChannelPromise promise) {
        onLoop(() -> {
            flushBeforeClosingOutput();
            socketUnsafe().shutdownOutput(promise);
        });
        return promise;
    }

    @Override
    protected void doShutdownOutput() throws IOException {
        outputShutDown = true;
        if (state != State.ACTIVE) {
            throw new NotYetConnectedException();
        }
        connection.shutdownOutput();
    }

    @Override
    public ChannelFuture shutdown() {
        return shutdown(newPromise());
    }

    @Override
    public ChannelFuture shutdown(ChannelPromise promise) {
        shutdownOutput()
                .addListener(output -> shutdownInput().addListener(input -> {
                    Throwable cause = output.isSuccess() ? input.cause() : output.cause();
                    if (cause == null) {
                        promise.trySuccess();
                    } else {
                        promise.tryFailure(cause);
                    }
                }));
        return promise;
    }

    @Override
    protected void doDeregister() {
        if (state != State.CLOSING) {
            upgrade.stop();
            connection.exit();
        }
        cancelRegistration();
    }

    @Override
    protected void doClose() throws IOException {
        active = false;
        closed = true;
        try {
            closeConnection(() -> {});
        } finally {
            cancelRegistration();
            if (activation.isAwaited()) {
                activation.fail(new ClosedChannelException());
            }
        }
    }

    private void closeConnection(Runnable onClosed) throws IOException {
        if (state == State.CLOSING) {
            return;
        }
        state = State.CLOSING;
        if (engineLoop != null && engineLoop.inEventLoop()) {
            upgrade.stop();
            connection.close(onClosed);
        } else {
            connection.closeNow();
            onClosed.run();
        }
    }

    private final class SocketUnsafe extends SmcUnsafe {
        private @Nullable Runnable afterLinger;

        @Override
        public void connect(SocketAddress target, @Nullable SocketAddress source, ChannelPromise promise) {
            if (promise.isDone() || !ensureOpen(promise)) {
                return;
            }
            if (state != State.NEW) {
                promise.tryFailure(
                        activation.isConnecting() ? new ConnectionPendingException() : new AlreadyConnectedException());
                return;
            }
            try {
                InetSocketAddress address = checkAddress(target);
                if (source != null) {
                    socket.bind(checkAddress(source));
                }
                state = State.CONNECTING;
                socket.connect(address);
                local = socket.localAddress();
                connection.enter(requireNonNull(engine).workspace());
                activation.awaitConnect(address, promise);
            } catch (IOException | RuntimeException e) {
                promise.tryFailure(annotateConnectException(e, target));
                if (state == State.CONNECTING) {
                    close(voidPromise());
                }
            }
        }

        void finishConnect() {
            InetSocketAddress target = activation.target();
            try {
                socket.finishConnect();
            } catch (IOException e) {
                activation.fail(annotateConnectException(e, target));
                close(voidPromise());
                return;
            }
            InetSocketAddress peer = socket.remoteAddress();
            // Without a peer or a reset, this was no answer to the connect, but a stale event or a job.
            if (peer != null || connection.isInputEnding()) {
                remote = UnixChannelUtil.computeRemoteAddr(target, peer);
                state = State.CONNECTED;
                startUpgrade();
            }
        }

        /** Flushes during a connect wait for it, as on epoll. */
        @Override
        protected void flush0() {
            if (!activation.isConnecting()) {
                if (state == State.ACTIVE) {
                    requireNonNull(engine).loop().counters().increment(Counter.FLUSHES);
                }
                super.flush0();
            }
        }

        /** Goes on with an earlier flush. */
        void resumeFlush() {
            super.flush0();
        }

        @Override
        public void close(ChannelPromise promise) {
            if (!promise.isCancelled()) {
                flushBeforeClosingOutput();
            }
            super.close(promise);
        }

        /** With SO_LINGER, Netty's part of the close runs when the connection's is done. */
        @Override
        protected @Nullable Executor prepareToClose() {
            if (state != State.ACTIVE || settings.linger <= 0) {
                return null;
            }
            return rest -> {
                afterLinger = rest;
                try {
                    closeConnection(this::endLinger);
                } catch (IOException e) {
                    endLinger();
                }
            };
        }

        private void endLinger() {
            Runnable rest = afterLinger;
            afterLinger = null;
            if (rest != null) {
                rest.run();
            }
        }

        /** The loop is shutting down, and by the end of a linger it would run no more handlers. */
        @Override
        public void close() {
            super.close();
            endLinger();
        }

        /** Rings belong to one loop, so they are given up first. */
        @Override
        public void deregister(ChannelPromise promise) {
            if (promise.setUncancellable()) {
                upgrade.suspend(() -> super.deregister(promise));
            }
        }
    }
}
