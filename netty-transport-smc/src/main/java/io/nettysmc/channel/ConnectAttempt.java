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
    private final Channel channel;
    private final ChannelPromise promise;

    private final @Nullable Future<?> timeout;

    ConnectAttempt(Channel channel, InetSocketAddress target, ChannelPromise promise) {
        this.channel = channel;
        this.target = target;
        this.promise = promise;
        int millis = channel.config().getConnectTimeoutMillis();
        this.timeout = millis <= 0
                ? null
                : channel.eventLoop().schedule(() -> onTimeout(millis), millis, TimeUnit.MILLISECONDS);
        promise.addListener(done -> {
            if (done.isCancelled()) {
                close();
            }
        });
    }

    private void onTimeout(int millis) {
        if (promise.tryFailure(
                new ConnectTimeoutException("connection timed out after " + millis + " ms: " + target))) {
            close();
        }
    }

    void succeed() {
        cancelTimeout();
        boolean wanted = promise.trySuccess();
        channel.pipeline().fireChannelActive();
        if (!wanted) {
            close();
        }
    }

    void fail(Throwable cause) {
        cancelTimeout();
        promise.tryFailure(cause);
    }

    private void close() {
        channel.unsafe().close(channel.unsafe().voidPromise());
    }

    private void cancelTimeout() {
        if (timeout != null) {
            timeout.cancel(false);
        }
    }
}
