package io.nettysmc.channel;

import static java.util.Objects.requireNonNull;

import io.netty.channel.Channel;
import io.netty.channel.ChannelPromise;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/** Who waits for a channel to become active: the caller of {@code connect}, or an accepted channel's registration. */
final class Activation {
    private final Channel channel;
    private @Nullable ConnectAttempt connecting;
    private @Nullable ChannelPromise registering;

    Activation(Channel channel) {
        this.channel = channel;
    }

    void awaitConnect(InetSocketAddress target, ChannelPromise promise) {
        connecting = new ConnectAttempt(channel, target, promise);
    }

    /**
     * Delays the registration's success, so that handlers find the channel active from initChannel on, as they do on
     * any transport.
     */
    void awaitRegistration(ChannelPromise promise) {
        registering = promise;
    }

    boolean isConnecting() {
        return connecting != null;
    }

    boolean isAwaited() {
        return connecting != null || registering != null;
    }

    InetSocketAddress target() {
        return requireNonNull(connecting).target;
    }

    /** Announces that the channel is active, and closes it if the caller has cancelled the connect. */
    void succeed() {
        complete(null);
    }

    void fail(Throwable cause) {
        complete(cause);
    }

    private void complete(@Nullable Throwable cause) {
        ChannelPromise registration = registering;
        ConnectAttempt attempt = connecting;
        registering = null; // Before any listener runs, since it may close the channel.
        connecting = null;
        if (registration != null && cause == null) {
            registration.setSuccess();
        } else if (registration != null) {
            registration.setFailure(cause);
        } else if (attempt != null && cause == null) {
            attempt.succeed();
        } else if (attempt != null) {
            attempt.fail(requireNonNull(cause));
        }
    }
}
