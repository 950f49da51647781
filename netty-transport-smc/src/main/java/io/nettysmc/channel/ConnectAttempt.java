package io.nettysmc.channel;

import io.netty.channel.Channel;
import io.netty.channel.ChannelPromise;
import io.netty.channel.ConnectTimeoutException;
import io.netty.util.concurrent.Future;
import java.net.InetSocketAddress;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A connect that has not completed: its promise, its time-out and its cancellation. */
final class ConnectAttempt {
    final InetSocketAddress target;
    final ChannelPromise promise;

    private final @Nullable Future<?> timeout;

    ConnectAttempt(Channel channel, InetSocketAddress target, ChannelPromise promise) {
        this.target = target;
        this.promise = promise;
        int millis = channel.config().getConnectTimeoutMillis();
        this.timeout = millis <= 0
                ? null
                : channel.eventLoop().schedule(() -> onTimeout(channel, millis), millis, TimeUnit.MILLISECONDS);
        promise.addListener(done -> {
            if (done.isCancelled()) {
                channel.unsafe().close(channel.unsafe().voidPromise());
            }
        });
    }

    private void onTimeout(Channel channel, int millis) {
        if (promise.tryFailure(
                new ConnectTimeoutException("connection timed out after " + millis + " ms: " + target))) {
            channel.unsafe().close(channel.unsafe().voidPromise());
        }
    }

    /** Returns false if the caller has cancelled the connect. */
    boolean succeed() {
        cancelTimeout();
        return promise.trySuccess();
    }

    void fail(Throwable cause) {
        cancelTimeout();
        promise.tryFailure(cause);
    }

    private void cancelTimeout() {
        if (timeout != null) {
            timeout.cancel(false);
        }
    }
}
