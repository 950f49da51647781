package io.nettysmc.channel;

import io.netty.channel.AbstractChannel;
import io.netty.channel.Channel;
import io.netty.channel.ChannelMetadata;
import io.netty.channel.ChannelPromise;
import io.netty.channel.EventLoop;
import io.netty.channel.IoEventLoop;
import io.netty.channel.IoRegistration;
import io.netty.channel.epoll.LinuxSocket;
import io.netty.channel.socket.SocketProtocolFamily;
import io.netty.channel.unix.Socket;
import io.netty.util.concurrent.Future;
import io.nettysmc.engine.Engine;
import io.nettysmc.engine.connection.SocketSettings;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.nio.channels.UnresolvedAddressException;
import java.nio.channels.UnsupportedAddressTypeException;
import org.jspecify.annotations.Nullable;

/** What both channels share: a TCP socket, the registration with a loop, and whether the pipeline wants to read. */
abstract class AbstractSmcChannel extends AbstractChannel {
    private static final ChannelMetadata METADATA = new ChannelMetadata(false, 16);

    final Socket socket;
    final SocketSettings settings;

    volatile boolean active;
    volatile @Nullable InetSocketAddress local;

    /** Whether the pipeline has called {@code read()} since it was last given something. */
    boolean readPending;
    /** Whether to read what comes. With autoRead on it outlasts {@link #readPending}. */
    private boolean reading;

    private @Nullable IoRegistration registration;

    AbstractSmcChannel(@Nullable Channel parent, SocketSettings settings, Socket socket) {
        super(parent);
        this.settings = settings;
        this.socket = socket;
    }

    static Socket newSocket(@Nullable SocketProtocolFamily family) {
        Smc.ensureAvailability();
        return LinuxSocket.newSocketStream(family);
    }

    static InetSocketAddress checkAddress(SocketAddress address) {
        if (!(address instanceof InetSocketAddress inet)) {
            throw new UnsupportedAddressTypeException();
        }
        if (inet.isUnresolved()) {
            throw new UnresolvedAddressException();
        }
        return inet;
    }

    @Override
    public ChannelMetadata metadata() {
        return METADATA;
    }

    @Override
    public boolean isOpen() {
        return socket.isOpen();
    }

    @Override
    public boolean isActive() {
        return active;
    }

    @Override
    public InetSocketAddress localAddress() {
        return (InetSocketAddress) super.localAddress();
    }

    @Override
    public InetSocketAddress remoteAddress() {
        return (InetSocketAddress) super.remoteAddress();
    }

    @Override
    protected @Nullable SocketAddress localAddress0() {
        return local;
    }

    @Override
    protected boolean isCompatible(EventLoop loop) {
        return loop instanceof IoEventLoop ioLoop && ioLoop.isCompatible(SmcIoHandle.class);
    }

    @Override
    protected void doRegister(ChannelPromise promise) {
        Future<IoRegistration> future = ((IoEventLoop) eventLoop()).register((SmcIoHandle) unsafe());
        future.addListener(done -> {
            if (!done.isSuccess()) {
                promise.setFailure(done.cause());
                return;
            }
            registration = future.getNow();
            try {
                onRegistered(registration.attachment(), promise);
            } catch (IOException e) {
                promise.tryFailure(e);
            }
        });
    }

    /** Starts using {@code engine}, and completes {@code promise}, now or later. */
    abstract void onRegistered(Engine engine, ChannelPromise promise) throws IOException;

    final void cancelRegistration() {
        if (registration != null) {
            registration.cancel();
            registration = null;
        }
    }

    @Override
    protected void doBind(SocketAddress address) throws Exception {
        socket.bind(checkAddress(address));
        local = socket.localAddress();
    }

    @Override
    protected void doDisconnect() throws Exception {
        doClose();
    }

    @Override
    protected final void doBeginRead() {
        readPending = true;
        setReading(true);
    }

    final boolean isReading() {
        return reading;
    }

    private void setReading(boolean value) {
        if (reading != value) {
            reading = value;
            onReadingChanged();
        }
    }

    abstract void onReadingChanged();

    /** Stops reading unless the pipeline has asked for more. */
    final void stopReadingIfSatisfied() {
        if (!readPending && !config().isAutoRead()) {
            setReading(false);
        }
    }

    /** Any thread. On the loop it also cancels a pending read; from elsewhere that could undo a later one. */
    final void onAutoReadCleared() {
        if (!isRegistered()) {
            reading = false;
        } else if (eventLoop().inEventLoop()) {
            readPending = false;
            setReading(false);
        } else {
            eventLoop().execute(this::stopReadingIfSatisfied);
        }
    }

    /** The part of both channels' {@code Unsafe} that the loop knows. */
    abstract class SmcUnsafe extends AbstractUnsafe implements SmcIoHandle {
        @Override
        public Channel channel() {
            return AbstractSmcChannel.this;
        }

        @Override
        public void close() {
            close(voidPromise());
        }
    }
}
