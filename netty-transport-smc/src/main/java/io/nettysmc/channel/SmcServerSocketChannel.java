package io.nettysmc.channel;

import static java.util.Objects.requireNonNull;

import io.netty.channel.ChannelOutboundBuffer;
import io.netty.channel.ChannelPromise;
import io.netty.channel.RecvByteBufAllocator;
import io.netty.channel.socket.ServerSocketChannel;
import io.netty.channel.socket.ServerSocketChannelConfig;
import io.netty.channel.socket.SocketProtocolFamily;
import io.netty.channel.unix.NativeInetAddress;
import io.netty.channel.unix.Socket;
import io.nettysmc.engine.Engine;
import io.nettysmc.engine.connection.SocketSettings;
import io.nettysmc.engine.linux.Linux;
import io.nettysmc.engine.loop.Selector;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import org.jspecify.annotations.Nullable;

/** A {@link ServerSocketChannel} that accepts {@link SmcSocketChannel}s. To its clients it is a plain TCP listener. */
public final class SmcServerSocketChannel extends AbstractSmcChannel implements ServerSocketChannel {
    private final SmcServerSocketChannelConfig config;
    /** Where accept leaves the peer's address: its length, then up to 16 bytes, a scope and a port. */
    private final byte[] peerAddress = new byte[25];

    private @Nullable Selector selector;
    private Selector.@Nullable Watch watch;

    /** Creates a channel of the system's preferred protocol family. */
    public SmcServerSocketChannel() {
        this(null);
    }

    /** Creates a channel of {@code family}, or of the system's preferred one for null. */
    public SmcServerSocketChannel(@Nullable SocketProtocolFamily family) {
        super(null, SmcChannelConfig.defaultSettings(), newSocket(family));
        config = new SmcServerSocketChannelConfig(this, socket, settings);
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
        return new SmcUnsafe() {
            @Override
            public void connect(SocketAddress remote, SocketAddress localAddress, ChannelPromise promise) {
                promise.setFailure(new UnsupportedOperationException());
            }
        };
    }

    @Override
    void onRegistered(Engine engine, ChannelPromise promise) throws IOException {
        selector = engine.loop().selector();
        if (active) {
            startWatching();
        }
        promise.setSuccess();
    }

    @Override
    protected void doBind(SocketAddress address) throws Exception {
        super.doBind(address);
        socket.listen(config.getBacklog());
        active = true;
        if (selector != null) {
            startWatching();
        }
    }

    private void startWatching() throws IOException {
        watch = requireNonNull(selector).watch(socket.intValue(), interest(), events -> accept());
    }

    private int interest() {
        return isReading() ? Selector.READABLE : 0;
    }

    @Override
    void onReadingChanged() {
        try {
            if (watch != null) {
                watch.change(interest());
            }
        } catch (IOException e) {
            pipeline().fireExceptionCaught(e);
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
            int fd;
            do {
                fd = socket.accept(peerAddress);
                if (fd >= 0) {
                    handle.lastBytesRead(1);
                    handle.incMessagesRead(1);
                    readPending = false;
                    pipeline().fireChannelRead(newChild(fd));
                }
            } while (fd >= 0 && active && handle.continueReading());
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

    private SmcSocketChannel newChild(int fd) {
        SocketSettings inherited = new SocketSettings();
        inherited.inherit(settings);
        try {
            InetSocketAddress remote = NativeInetAddress.address(peerAddress, 1, peerAddress[0]);
            return new SmcSocketChannel(this, inherited, new Socket(fd), remote);
        } catch (RuntimeException e) {
            Linux.close(fd);
            throw e;
        }
    }

    @Override
    protected void doDeregister() {
        if (watch != null) {
            watch.cancel();
            watch = null;
        }
        selector = null;
        cancelRegistration();
    }

    @Override
    protected void doClose() throws IOException {
        active = false;
        doDeregister();
        socket.close();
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
