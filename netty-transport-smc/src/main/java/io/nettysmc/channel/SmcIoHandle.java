package io.nettysmc.channel;

import io.netty.channel.Channel;
import io.netty.channel.IoEvent;
import io.netty.channel.IoHandle;
import io.netty.channel.IoRegistration;
import io.nettysmc.engine.Engine;
import org.jspecify.annotations.Nullable;

/** What an SMC channel registers with its loop. Its events come from the {@link Engine} that the registration holds. */
interface SmcIoHandle extends IoHandle {
    /** The channel, or null for a handle that only keeps the loop from being suspended. */
    @Nullable
    Channel channel();

    @Override
    default void handle(IoRegistration registration, IoEvent event) {}
}
