package io.nettysmc.channel;

import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelOutboundBuffer;
import io.netty.channel.ChannelPromise;
import io.netty.channel.DefaultFileRegion;
import io.netty.channel.socket.ServerSocketChannel;
import io.netty.channel.socket.SocketChannel;
import io.netty.channel.socket.SocketChannelConfig;
import io.netty.channel.socket.SocketProtocolFamily;
import io.netty.channel.unix.UnixChannelUtil;
import io.nettysmc.engine.SmcLoop;
import io.nettysmc.engine.SmcSocket;
import io.nettysmc.engine.SmcSockets;
import io.nettysmc.engine.settings.Mode;
import io.nettysmc.engine.settings.SocketSettings;
import io.nettysmc.engine.status.Status;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.nio.channels.AlreadyConnectedException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.ConnectionPendingException;
import java.nio.channels.NotYetConnectedException;
import java.util.concurrent.Executor;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A {@link SocketChannel} that starts as TCP and, if its peer is one too, moves to shared memory or RDMA. Handlers see
 * no difference, but for a {@link DataPathEvent}.
 */
public final class SmcSocketChannel extends AbstractSmcChannel implements SocketChannel {
    /** Bounds the last flush before the output closes, to which write listeners could keep adding. */
    private static final int LAST_FLUSH_ATTEMPTS = 1024;

    final HeldWrite held;
    private final SmcSocketChannelConfig config;
    private final SmcSocket socket;

    private final ChannelReader reader;
    private final ChannelWriter writer;
    private final Activation activation = new Activation(this);

    private volatile @Nullable InetSocketAddress remote;
    private volatile boolean active;
    private volatile boolean closed;
    private volatile boolean outputShutDown;

    private boolean lastFlush;
    private boolean inFlush;

    /** Creates a channel of the system's preferred protocol family. */
    public SmcSocketChannel() {
        this((SocketProtocolFamily) null);
    }

    /** Creates a channel of {@code family}, or of the system's preferred one for null. */
    public SmcSocketChannel(@Nullable SocketProtocolFamily family) {
        this(
                null,
                Sockets.defaultSettings(),
                settings -> Sockets.wrap(settings, Sockets.open(family), SmcSockets::unconnected));
    }

    /**
     * Creates a channel that takes over a TCP socket. One that is connected already may have carried any number of
     * bytes, so it stays on TCP, with the reason {@link FallbackReason#DISABLED}. Register such a channel, and do not
     * connect it.
     *
     * @throws IllegalArgumentException if {@code fd} is not an open TCP socket
     */
    public SmcSocketChannel(int fd) {
        this(
                null,
                Sockets.defaultSettings(),
                settings -> Sockets.wrap(settings, Sockets.adopt(fd), SmcSockets::adopted));
    }

    SmcSocketChannel(SmcServerSocketChannel parent, SmcSocket accepted) {
        this(parent, accepted.info().settings(), settings -> accepted);
    }

    /** The socket is opened as late as can be, since nothing could close it if the superclass's constructor threw. */
    private SmcSocketChannel(
            @Nullable SmcServerSocketChannel parent,
            SocketSettings settings,
            Function<SocketSettings, SmcSocket> opener) {
        super(parent);
        socket = opener.apply(settings);
        try {
            config = new SmcSocketChannelConfig(this, socket.info().options(), settings);
            reader = new ChannelReader(this, socket);
            writer = new ChannelWriter(this, socket);
            held = new HeldWrite(this, socketUnsafe(), socket);
        } catch (RuntimeException | Error e) {
            socket.close(() -> {});
            throw e;
        }
        remote = socket.info().remoteAddress();
        active = remote != null && socket.info().settings().mode != Mode.REQUIRED;
    }

    /**
     * The way by which this channel's bytes travel now, or did when it closed. Any thread. On a fabric, bytes that the
     * reader leaves waiting may still overflow into TCP: {@link #snapshot} counts them.
     */
    public DataPath dataPath() {
        return DataPath.of(socket.info().status().path());
    }

    /** Why this channel is on TCP, or null if it is not. Any thread. */
    public @Nullable Fallback fallback() {
        return Fallback.of(socket.info().status());
    }

    /** This channel's path and byte counts. Any thread. */
    public SmcChannelSnapshot snapshot() {
        return new SmcChannelSnapshot(socket.info().status(), socket.info().traffic());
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

    @Override
    protected @Nullable SocketAddress localAddress0() {
        return socket.info().localAddress();
    }

    @Override
    public boolean isActive() {
        return active;
    }

    /** The socket itself may stay open a little longer, to deliver what the channel accepted. */
    @Override
    public boolean isOpen() {
        return !closed;
    }

    /** Whether the connection may be read and written. */
    boolean isUsable() {
        return socket.isEstablished();
    }

    @Override
    protected AbstractUnsafe newUnsafe() {
        return new SocketUnsafe();
    }

    @Override
    public Unsafe unsafe() {
        return socketUnsafe().deferring;
    }

    private SocketUnsafe socketUnsafe() {
        return (SocketUnsafe) super.unsafe();
    }

    @Override
    protected void doBind(SocketAddress address) throws Exception {
        try {
            socket.bind(checkAddress(address));
        } catch (IOException e) {
            throw NettyErrors.of(e);
        }
    }

    /** Cuts SO_LINGER's wait short, since by its end the loop would run no more handlers. */
    @Override
    void closeForShutdown() {
        super.closeForShutdown();
        socketUnsafe().endLinger();
    }

    @Override
    void onRegistered(SmcLoop loop, ChannelPromise promise) throws IOException {
        socket.attach(loop, socketUnsafe());
        active = socket.isEstablished();
        if (!active && remote != null) {
            activation.awaitRegistration(promise);
        } else {
            promise.setSuccess();
        }
    }

    @Override
    void onReadingChanged() {
        if (isUsable() && reader.isDue()) {
            socket.wake();
        }
    }

    /** Any thread. */
    void onWriteOptionChanged() {
        if (isRegistered()) {
            onLoop(socket::wake);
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
    protected void doWrite(ChannelOutboundBuffer outbound) throws Exception {
        inFlush = true;
        try {
            int attempts = lastFlush ? LAST_FLUSH_ATTEMPTS : config.getWriteSpinCount();
            writer.write(outbound, attempts);
        } catch (IOException e) {
            throw NettyErrors.of(e);
        } finally {
            inFlush = false;
        }
    }

    /** Whether handlers are being called from inside a flush, where Netty only queues what they write. */
    boolean isInFlush() {
        return inFlush;
    }

    /** Throws if the region reaches beyond the end of its file. */
    void checkFileSize(DefaultFileRegion region) throws IOException {
        validateFileRegion(region, region.transferred());
    }

    /** Gives TCP the flushed bytes that wait for a ring or a cork: on TCP alone they would be in the kernel by now. */
    private void flushBeforeClosingOutput() {
        held.queue();
        if (isUsable() && !lastFlush && socket.writer().beginClosing()) {
            lastFlush = true;
            resumeFlush();
        }
    }

    /** Goes on with an earlier flush. */
    void resumeFlush() {
        socketUnsafe().flushUnlessFlushing();
    }

    @Override
    public long bytesBeforeUnwritable() {
        long room = super.bytesBeforeUnwritable();
        return Math.max(Math.min(room, 1), room - held.uncountedBytes());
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
            if (isUsable()) {
                reader.shutDown();
                promise.trySuccess();
            } else {
                promise.tryFailure(socket.isClosed() ? new ClosedChannelException() : new NotYetConnectedException());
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
    protected void doShutdownOutput() throws Exception {
        outputShutDown = true;
        if (!isUsable()) {
            throw new NotYetConnectedException();
        }
        try {
            socket.writer().shutdownOutput();
        } catch (IOException e) {
            throw NettyErrors.of(e);
        }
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
        cancelRegistration();
    }

    private void markClosed() {
        active = false;
        closed = true;
    }

    @Override
    protected void doClose() {
        markClosed();
        try {
            socket.close(() -> {});
        } finally {
            cancelRegistration();
            if (activation.isAwaited()) {
                activation.fail(new ClosedChannelException());
            }
        }
    }

    private final class SocketUnsafe extends AbstractUnsafe implements SmcSocket.Listener {
        /** What the pipeline calls. Rings belong to one loop, so they are given up before a deregistration. */
        final Unsafe deferring = new DeferringUnsafe(SmcSocketChannel.this, this, then -> socket.detach(then));

        private @Nullable Runnable afterLinger;

        @Override
        public void connect(SocketAddress target, @Nullable SocketAddress source, ChannelPromise promise) {
            if (promise.isDone() || !ensureOpen(promise)) {
                return;
            }
            if (activation.isConnecting() || socket.info().remoteAddress() != null) {
                promise.tryFailure(
                        activation.isConnecting() ? new ConnectionPendingException() : new AlreadyConnectedException());
                return;
            }
            InetSocketAddress address;
            try {
                address = checkAddress(target);
                if (source != null) {
                    doBind(source);
                }
            } catch (Exception e) {
                promise.tryFailure(annotateConnectException(e, target));
                return;
            }
            activation.awaitConnect(address, promise);
            try {
                socket.connect(address);
            } catch (IOException e) {
                onFailed(e);
            }
        }

        @Override
        public void onEstablished() {
            if (activation.isConnecting()) {
                remote = UnixChannelUtil.computeRemoteAddr(
                        activation.target(), socket.info().remoteAddress());
            }
            active = true;
            activation.succeed();
        }

        @Override
        public void onFailed(IOException cause) {
            Exception error = NettyErrors.of(cause);
            if (activation.isAwaited()) {
                activation.fail(
                        activation.isConnecting() ? annotateConnectException(error, activation.target()) : error);
            } else {
                pipeline().fireExceptionCaught(error);
            }
            close(voidPromise());
            if (!socket.isClosed()) {
                closeForcibly(); // An earlier close ran out of memory half-way, and Netty does not begin a second.
            }
        }

        @Override
        public void onPathChanged(Status status) {
            pipeline().fireUserEventTriggered(new DataPathEvent(DataPath.of(status.path()), Fallback.of(status)));
        }

        @Override
        public void onReady() {
            flushUnlessFlushing();
            if (isUsable() && reader.isDue()) {
                reader.read();
                onReadingChanged();
            }
        }

        /** Flushes during a connect wait for it, as on epoll. */
        @Override
        protected void flush0() {
            if (!activation.isConnecting()) {
                if (isUsable()) {
                    socket.writer().countFlush();
                }
                flushUnlessFlushing();
            }
        }

        void flushUnlessFlushing() {
            if (!held.isFlushing()) {
                super.flush0();
            }
        }

        @Override
        public void close(ChannelPromise promise) {
            if (!promise.isCancelled()) {
                flushBeforeClosingOutput();
            }
            super.close(promise);
        }

        /**
         * With SO_LINGER, Netty's part of the close runs when the connection's is done. The channel counts as closed
         * meanwhile, as epoll's does.
         */
        @Override
        protected @Nullable Executor prepareToClose() {
            if (!isUsable() || socket.info().settings().linger <= 0) {
                return null;
            }
            return rest -> {
                markClosed();
                afterLinger = rest;
                socket.close(this::endLinger);
            };
        }

        private void endLinger() {
            Runnable rest = afterLinger;
            afterLinger = null;
            if (rest != null) {
                rest.run();
            }
        }
    }
}
