package io.nettysmc.channel;

import io.netty.channel.ChannelOutboundBuffer;
import io.netty.channel.ChannelPromise;
import io.netty.channel.RecvByteBufAllocator;
import io.netty.channel.socket.ServerSocketChannel;
import io.netty.channel.socket.ServerSocketChannelConfig;
import io.netty.channel.socket.SocketProtocolFamily;
import io.nettysmc.engine.SmcLoop;
import io.nettysmc.engine.SmcServerSocket;
import io.nettysmc.engine.SmcSocket;
import io.nettysmc.engine.linux.InetSocket;
import io.nettysmc.engine.settings.SocketSettings;
import java.io.IOException;
import java.net.SocketAddress;
import org.jspecify.annotations.Nullable;

/** A {@link ServerSocketChannel} that accepts {@link SmcSocketChannel}s. To its clients it is a plain TCP listener. */
public final class SmcServerSocketChannel extends AbstractSmcChannel implements ServerSocketChannel {
    private final InetSocket socket;
    private final SmcServerSocket server;
    private final SmcServerSocketChannelConfig config;

    /** Creates a channel of the system's preferred protocol family. */
    public SmcServerSocketChannel() {
        this(Sockets.defaultSettings(), Sockets.open(null));
    }

    /** Creates a channel of {@code family}, or of the system's preferred one for null. */
    public SmcServerSocketChannel(@Nullable SocketProtocolFamily family) {
        this(Sockets.defaultSettings(), Sockets.open(family));
    }

    /**
     * Creates a channel that takes over a TCP socket, such as one from systemd's socket activation. If that is
     * listening, register the channel, and do not bind it.
     *
     * @throws IllegalArgumentException if {@code fd} is not an open TCP socket
     */
    public SmcServerSocketChannel(int fd) {
        this(Sockets.defaultSettings(), Sockets.adopt(fd));
    }

    private SmcServerSocketChannel(SocketSettings settings, InetSocket socket) {
        super(null);
        this.socket = socket;
        this.server = Sockets.wrap(settings, socket, SmcServerSocket::new);
        this.config = new SmcServerSocketChannelConfig(this, socket.options(), settings);
    }

    @Override
    public boolean isOpen() {
        return socket.isOpen();
    }

    @Override
    public boolean isActive() {
        return server.isListening();
    }

    @Override
    protected @Nullable SocketAddress localAddress0() {
        return server.localAddress();
    }

    @Override
    public ServerSocketChannelConfig config() {
        return config;
    }

    @Override
    protected @Nullable SocketAddress remoteAddress0() {
        return null;
    }

    @Override
    protected AbstractUnsafe newUnsafe() {
        return new AbstractUnsafe() {
            @Override
            public void connect(SocketAddress remote, SocketAddress localAddress, ChannelPromise promise) {
                promise.setFailure(new UnsupportedOperationException());
            }
        };
    }

    @Override
    void onRegistered(SmcLoop loop, ChannelPromise promise) throws IOException {
        server.setAccepting(isReading());
        server.attach(loop, this::accept);
        promise.setSuccess();
    }

    @Override
    protected void doBind(SocketAddress address) throws Exception {
        try {
            server.listen(checkAddress(address), config.getBacklog());
        } catch (IOException e) {
            throw NettyErrors.of(e);
        }
    }

    @Override
    void onReadingChanged() {
        try {
            server.setAccepting(isReading());
        } catch (IOException e) {
            pipeline().fireExceptionCaught(NettyErrors.of(e));
            unsafe().close(unsafe().voidPromise());
        }
    }

    @SuppressWarnings("deprecation") // The handle's type, which Unsafe still returns.
    private void accept() {
        if (!isReading()) {
            return;
        }
        RecvByteBufAllocator.Handle handle = unsafe().recvBufAllocHandle();
        handle.reset(config);
        handle.attemptedBytesRead(1);
        Throwable failure = null;
        try {
            SmcSocket child;
            do {
                child = server.accept();
                if (child != null) {
                    handle.lastBytesRead(1);
                    handle.incMessagesRead(1);
                    readPending = false;
                    pipeline().fireChannelRead(newChild(child));
                }
            } while (child != null && isActive() && handle.continueReading());
        } catch (IOException e) {
            failure = NettyErrors.of(e);
        } catch (OutOfMemoryError e) {
            // If it saw this error, Netty's acceptor would stop reading, and have no memory to schedule a restart. The
            // engine pauses instead.
            throw e;
        } catch (Throwable t) {
            failure = t;
        }
        handle.readComplete();
        pipeline().fireChannelReadComplete();
        if (failure != null) {
            pipeline().fireExceptionCaught(failure);
        }
        stopReadingIfSatisfied();
    }

    private SmcSocketChannel newChild(SmcSocket child) {
        try {
            return new SmcSocketChannel(this, child);
        } catch (RuntimeException | Error e) {
            child.close(() -> {});
            throw e;
        }
    }

    @Override
    protected void doDeregister() {
        server.detach();
        cancelRegistration();
    }

    @Override
    protected void doClose() {
        server.close();
        cancelRegistration();
    }

    @Override
    protected void doWrite(ChannelOutboundBuffer outbound) {
        throw new UnsupportedOperationException();
    }

    @Override
    protected Object filterOutboundMessage(Object message) {
        throw new UnsupportedOperationException();
    }
}
