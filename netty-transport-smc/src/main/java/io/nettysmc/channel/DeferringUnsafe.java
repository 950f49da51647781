package io.nettysmc.channel;

import io.netty.channel.Channel;
import io.netty.channel.ChannelOutboundBuffer;
import io.netty.channel.ChannelPromise;
import io.netty.channel.EventLoop;
import io.netty.channel.RecvByteBufAllocator;
import java.net.SocketAddress;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Passes every call to a channel's real {@code Unsafe}, but defers two things: a small write until its flush,
 * and {@code deregister} until the socket has left its loop. A subclass could not, since those methods are final in
 * some releases of Netty or in all.
 */
final class DeferringUnsafe implements Channel.Unsafe {
    private final Channel.Unsafe delegate;
    private final SmcSocketChannel channel;
    private final Consumer<Runnable> detach;

    /** {@code detach} runs its argument when the channel may be deregistered. */
    DeferringUnsafe(SmcSocketChannel channel, Channel.Unsafe delegate, Consumer<Runnable> detach) {
        this.channel = channel;
        this.delegate = delegate;
        this.detach = detach;
    }

    @Override
    public void deregister(ChannelPromise promise) {
        if (promise.setUncancellable()) {
            detach.accept(() -> delegate.deregister(promise));
        }
    }

    @Override
    @SuppressWarnings("deprecation") // The handle's type, which Unsafe still returns.
    public RecvByteBufAllocator.Handle recvBufAllocHandle() {
        return delegate.recvBufAllocHandle();
    }

    @Override
    public SocketAddress localAddress() {
        return delegate.localAddress();
    }

    @Override
    public SocketAddress remoteAddress() {
        return delegate.remoteAddress();
    }

    @Override
    public void register(EventLoop loop, ChannelPromise promise) {
        delegate.register(loop, promise);
    }

    @Override
    public void bind(SocketAddress address, ChannelPromise promise) {
        delegate.bind(address, promise);
    }

    @Override
    public void connect(SocketAddress remote, @Nullable SocketAddress local, ChannelPromise promise) {
        delegate.connect(remote, local, promise);
    }

    @Override
    public void disconnect(ChannelPromise promise) {
        delegate.disconnect(promise);
    }

    @Override
    public void close(ChannelPromise promise) {
        delegate.close(promise);
    }

    @Override
    public void closeForcibly() {
        delegate.closeForcibly();
    }

    @Override
    public void beginRead() {
        delegate.beginRead();
    }

    @Override
    public void write(Object message, ChannelPromise promise) {
        channel.held.write(message, promise);
    }

    @Override
    public void flush() {
        channel.held.flush();
    }

    @Override
    public ChannelPromise voidPromise() {
        return delegate.voidPromise();
    }

    @Override
    public ChannelOutboundBuffer outboundBuffer() {
        if (channel.held.uncountedBytes() > 0 && channel.eventLoop().inEventLoop()) {
            channel.held.queue();
        }
        return delegate.outboundBuffer();
    }
}
