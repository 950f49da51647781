package io.nettysmc.channel;

import io.netty.channel.ChannelOption;
import io.netty.channel.ServerChannelRecvByteBufAllocator;
import io.netty.channel.socket.ServerSocketChannelConfig;
import io.netty.util.NetUtil;
import io.nettysmc.engine.linux.SocketOptions;
import io.nettysmc.engine.settings.SocketSettings;
import java.io.IOException;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The options of an {@link SmcServerSocketChannel}. */
final class SmcServerSocketChannelConfig extends SmcChannelConfig<ServerSocketChannelConfig>
        implements ServerSocketChannelConfig {
    private volatile int backlog = NetUtil.SOMAXCONN;

    SmcServerSocketChannelConfig(SmcServerSocketChannel channel, SocketOptions socket, SocketSettings settings) {
        super(channel, new ServerChannelRecvByteBufAllocator(), socket, settings);
        setReuseAddress(true);
    }

    @Override
    public Map<ChannelOption<?>, Object> getOptions() {
        return getOptions(super.getOptions(), ChannelOption.SO_BACKLOG);
    }

    @Override
    @Nullable
    Object get(ChannelOption<?> option) throws IOException {
        return option == ChannelOption.SO_BACKLOG ? (Object) backlog : super.get(option);
    }

    @Override
    boolean set(ChannelOption<?> option, Object value) throws IOException {
        if (option != ChannelOption.SO_BACKLOG) {
            return super.set(option, value);
        }
        backlog = (int) KernelOptions.checkRange(option, value, Integer.MAX_VALUE);
        return true;
    }

    @Override
    public int getBacklog() {
        return backlog;
    }

    @Override
    public ServerSocketChannelConfig setBacklog(int connections) {
        return with(ChannelOption.SO_BACKLOG, connections);
    }
}
