package io.nettysmc.channel;

import io.netty.channel.AbstractChannel;
import io.netty.channel.Channel;
import io.netty.channel.ChannelMetadata;
import io.netty.channel.ChannelPromise;
import io.netty.channel.EventLoop;
import io.nettysmc.engine.SmcLoop;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.nio.channels.UnresolvedAddressException;
import java.nio.channels.UnsupportedAddressTypeException;
import org.jspecify.annotations.Nullable;

/** What both channels share: the registration with a loop, and whether the pipeline wants to read. */
abstract class AbstractSmcChannel extends AbstractChannel {
    private static final ChannelMetadata METADATA = new ChannelMetadata(false, 16);

    /** Whether the pipeline has called {@code read()} since it was last given something. */
    boolean readPending;
    /** Whether to read what comes. With autoRead on it outlasts {@link #readPending}. */
    private boolean reading;

    private final SmcIoHandle handle = new SmcIoHandle(this);

    AbstractSmcChannel(@Nullable Channel parent) {
        super(parent);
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
    public InetSocketAddress localAddress() {
        return (InetSocketAddress) super.localAddress();
    }

    @Override
    public InetSocketAddress remoteAddress() {
        return (InetSocketAddress) super.remoteAddress();
    }

    @Override
    protected boolean isCompatible(EventLoop loop) {
        return SmcIoHandle.isCompatible(loop);
    }

    @Override
    protected void doRegister(ChannelPromise promise) {
        try {
            onRegistered(handle.register(eventLoop()), promise);
        } catch (IOException e) {
            promise.tryFailure(NettyErrors.of(e));
        } catch (RuntimeException | Error e) {
            promise.tryFailure(e);
        }
    }

    /** Starts using {@code loop}, and completes {@code promise}, now or later. */
    abstract void onRegistered(SmcLoop loop, ChannelPromise promise) throws IOException;

    final void cancelRegistration() {
        handle.cancel();
    }

    /** The loop is shutting down. */
    void closeForShutdown() {
        unsafe().close(unsafe().voidPromise());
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
}
