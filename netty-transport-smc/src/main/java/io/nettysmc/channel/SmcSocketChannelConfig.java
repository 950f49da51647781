package io.nettysmc.channel;

import io.netty.channel.AdaptiveRecvByteBufAllocator;
import io.netty.channel.ChannelOption;
import io.netty.channel.socket.SocketChannelConfig;
import io.nettysmc.engine.linux.SocketOptions;
import io.nettysmc.engine.settings.Mode;
import io.nettysmc.engine.settings.SocketSettings;
import java.io.IOException;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The options of an {@link SmcSocketChannel}. */
final class SmcSocketChannelConfig extends SmcChannelConfig<SocketChannelConfig> implements SocketChannelConfig {
    private static final int MAX_LINGER = 65535;

    private volatile boolean allowHalfClosure;

    SmcSocketChannelConfig(SmcSocketChannel channel, SocketOptions socket, SocketSettings settings) {
        super(channel, new AdaptiveRecvByteBufAllocator(), socket, settings);
        setTcpNoDelay(true);
    }

    @Override
    public Map<ChannelOption<?>, Object> getOptions() {
        return getOptions(
                super.getOptions(),
                ChannelOption.SO_SNDBUF,
                ChannelOption.SO_LINGER,
                ChannelOption.IP_TOS,
                ChannelOption.ALLOW_HALF_CLOSURE);
    }

    @Override
    @Nullable
    Object get(ChannelOption<?> option) throws IOException {
        if (option == ChannelOption.SO_SNDBUF) {
            return socket.get(SocketOptions.SOL_SOCKET, SocketOptions.SO_SNDBUF);
        } else if (option == ChannelOption.SO_LINGER) {
            return settings.linger;
        } else if (option == ChannelOption.IP_TOS) {
            return socket.trafficClass();
        }
        return option == ChannelOption.ALLOW_HALF_CLOSURE ? (Object) allowHalfClosure : super.get(option);
    }

    @Override
    boolean set(ChannelOption<?> option, Object value) throws IOException {
        if (option == ChannelOption.SO_SNDBUF) {
            settings.sendBufferSize = bufferSize(option, value);
            socket.set(SocketOptions.SOL_SOCKET, SocketOptions.SO_SNDBUF, (int) value);
        } else if (option == ChannelOption.SO_LINGER) {
            int seconds = Math.max(-1, Math.min((int) value, MAX_LINGER));
            // The engine does the lingering: the kernel would block the loop in close.
            socket.setResetOnClose(seconds == 0);
            settings.linger = seconds;
        } else if (option == ChannelOption.IP_TOS) {
            socket.setTrafficClass((int) value);
        } else if (option == ChannelOption.ALLOW_HALF_CLOSURE) {
            allowHalfClosure = (boolean) value;
        } else if (option == KernelOptions.TCP_CORK) {
            super.set(option, value);
            settings.corked = (boolean) value;
            onWriteOptionChanged();
        } else if (value == UpgradeMode.REQUIRED
                && settings.mode != Mode.REQUIRED
                && channel.isRegistered()
                && channel.isActive()) {
            throw new IllegalStateException("UPGRADE cannot become REQUIRED on an active channel. Set it through"
                    + " Bootstrap.option or ServerBootstrap.childOption.");
        } else {
            return super.set(option, value);
        }
        return true;
    }

    @Override
    void onWriteOptionChanged() {
        ((SmcSocketChannel) channel).onWriteOptionChanged();
    }

    @Override
    public boolean isTcpNoDelay() {
        return getOption(ChannelOption.TCP_NODELAY);
    }

    @Override
    public SocketChannelConfig setTcpNoDelay(boolean noDelay) {
        return with(ChannelOption.TCP_NODELAY, noDelay);
    }

    @Override
    public int getSoLinger() {
        return settings.linger;
    }

    @Override
    public SocketChannelConfig setSoLinger(int seconds) {
        return with(ChannelOption.SO_LINGER, seconds);
    }

    @Override
    public int getSendBufferSize() {
        return getOption(ChannelOption.SO_SNDBUF);
    }

    @Override
    public SocketChannelConfig setSendBufferSize(int size) {
        return with(ChannelOption.SO_SNDBUF, size);
    }

    @Override
    public boolean isKeepAlive() {
        return getOption(ChannelOption.SO_KEEPALIVE);
    }

    @Override
    public SocketChannelConfig setKeepAlive(boolean keepAlive) {
        return with(ChannelOption.SO_KEEPALIVE, keepAlive);
    }

    @Override
    public int getTrafficClass() {
        return getOption(ChannelOption.IP_TOS);
    }

    @Override
    public SocketChannelConfig setTrafficClass(int trafficClass) {
        return with(ChannelOption.IP_TOS, trafficClass);
    }

    @Override
    public boolean isAllowHalfClosure() {
        return allowHalfClosure;
    }

    @Override
    public SocketChannelConfig setAllowHalfClosure(boolean allow) {
        return with(ChannelOption.ALLOW_HALF_CLOSURE, allow);
    }
}
