package io.nettysmc.channel;

import io.netty.channel.EventLoop;
import io.netty.channel.IoEvent;
import io.netty.channel.IoEventLoop;
import io.netty.channel.IoHandle;
import io.netty.channel.IoRegistration;
import io.nettysmc.engine.SmcLoop;
import org.jspecify.annotations.Nullable;

/**
 * What an SMC channel registers with its loop. Its events come from the {@link SmcLoop} that is the registration's
 * attachment. The channels leave Netty 4.2's types to this class, so that on 4.1 they load, and can say what is wrong.
 */
final class SmcIoHandle implements IoHandle {
    /** Null for a handle that only keeps the loop from being suspended. */
    final @Nullable AbstractSmcChannel channel;

    private @Nullable IoRegistration registration;

    SmcIoHandle(@Nullable AbstractSmcChannel channel) {
        this.channel = channel;
    }

    static boolean isCompatible(EventLoop loop) {
        return loop instanceof IoEventLoop ioLoop && ioLoop.isCompatible(SmcIoHandle.class);
    }

    /** Registers with {@code loop}. The caller is that loop's thread, so this never has to wait. */
    SmcLoop register(EventLoop loop) {
        registration = ((IoEventLoop) loop).register(this).syncUninterruptibly().getNow();
        return registration.attachment();
    }

    void cancel() {
        if (registration != null) {
            registration.cancel();
            registration = null;
        }
    }

    @Override
    public void handle(IoRegistration ignored, IoEvent event) {}

    @Override
    public void close() {
        if (channel != null) {
            channel.closeForShutdown();
        }
    }
}
