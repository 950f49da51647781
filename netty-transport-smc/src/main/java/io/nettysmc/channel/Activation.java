package io.nettysmc.channel;

import static java.util.Objects.requireNonNull;

import io.netty.channel.Channel;
import io.netty.channel.ChannelPromise;
import io.netty.channel.ConnectTimeoutException;
import io.netty.util.concurrent.Future;
import java.net.InetSocketAddress;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Who waits for a channel to become active: the caller of {@code connect}, or an accepted channel's registration. */
final class Activation {
    private final Channel channel;
    private @Nullable ChannelPromise promise;

    // These are null for a registration.
    private @Nullable InetSocketAddress target;
    private @Nullable Future<?> timeout;

    Activation(Channel channel) {
        this.channel = channel;
    }

    /** The channel is closed if the connect times out or is cancelled. */
    void awaitConnect(InetSocketAddress address, ChannelPromise connect) {
        int millis = channel.config().getConnectTimeoutMillis();
        Runnable onTimeout = () -> {
            if (connect.tryFailure(
                    new ConnectTimeoutException("connection timed out after " + millis + " ms: " + address))) {
                close();
            }
        };
        timeout = millis <= 0 ? null : channel.eventLoop().schedule(onTimeout, millis, TimeUnit.MILLISECONDS);
        connect.addListener(done -> {
            if (done.isCancelled()) {
                close();
            }
        });
        promise = connect;
        target = address;
    }

    /**
     * Delays the registration's success, so that handlers find the channel active from initChannel on, as they do on
     * any transport.
     */
    void awaitRegistration(ChannelPromise registration) {
        promise = registration;
    }

    boolean isConnecting() {
        return target != null;
    }

    boolean isAwaited() {
        return promise != null;
    }

    InetSocketAddress target() {
        return requireNonNull(target);
    }

    /** Announces that the channel is active, and closes it if the caller has cancelled the connect. */
    void succeed() {
        if (isConnecting()) {
            boolean wanted = endWait().trySuccess();
            channel.pipeline().fireChannelActive();
            if (!wanted) {
                close();
            }
        } else if (isAwaited()) {
            endWait().setSuccess();
        }
    }

    /** Somebody must be waiting. */
    void fail(Throwable cause) {
        endWait().tryFailure(cause);
    }

    /** It precedes the promise's completion, since a listener may close the channel. */
    private ChannelPromise endWait() {
        ChannelPromise waiting = requireNonNull(promise);
        promise = null;
        target = null;
        if (timeout != null) {
            timeout.cancel(false);
            timeout = null;
        }
        return waiting;
    }

    private void close() {
        channel.unsafe().close(channel.unsafe().voidPromise());
    }
}
