package io.nettysmc.channel;

import static java.util.Objects.requireNonNull;

import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelConfig;
import io.netty.channel.ChannelOption;
import io.netty.channel.DefaultChannelConfig;
import io.netty.channel.MessageSizeEstimator;
import io.netty.channel.RecvByteBufAllocator;
import io.netty.channel.WriteBufferWaterMark;
import io.netty.channel.unix.RawUnixChannelOption;
import io.nettysmc.engine.linux.SocketOptions;
import io.nettysmc.engine.settings.SocketSettings;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The options that both channels have.
 *
 * @param <C> the configuration interface of the subclass, which every setter returns
 */
abstract class SmcChannelConfig<C extends ChannelConfig> extends DefaultChannelConfig {
    final SocketOptions socket;
    final SocketSettings settings;

    SmcChannelConfig(Channel channel, RecvByteBufAllocator allocator, SocketOptions socket, SocketSettings settings) {
        super(channel, allocator);
        this.socket = socket;
        this.settings = settings;
    }

    @Override
    public Map<ChannelOption<?>, Object> getOptions() {
        Map<ChannelOption<?>, Object> options = getOptions(super.getOptions(), ChannelOption.SO_RCVBUF);
        options = getOptions(options, SettingOptions.ALL.keySet().toArray(ChannelOption<?>[]::new));
        return getOptions(options, KernelOptions.ALL.keySet().toArray(ChannelOption<?>[]::new));
    }

    @Override
    @SuppressWarnings("unchecked")
    public final <T> T getOption(ChannelOption<T> option) {
        try {
            Object value = get(requireNonNull(option, "option"));
            return value != null ? (T) value : super.getOption(option);
        } catch (IOException e) {
            throw NettyErrors.unchecked(e);
        }
    }

    @Override
    public final <T> boolean setOption(ChannelOption<T> option, T value) {
        validate(option, value);
        try {
            return set(option, value) || super.setOption(option, value);
        } catch (IOException e) {
            throw NettyErrors.unchecked(e);
        }
    }

    /** Returns null for an option that is not this transport's. */
    @Nullable
    Object get(ChannelOption<?> option) throws IOException {
        SettingOptions.Entry own = SettingOptions.ALL.get(option);
        if (own != null) {
            return own.getter().apply(settings);
        } else if (option == ChannelOption.SO_RCVBUF) {
            return socket.get(SocketOptions.SOL_SOCKET, SocketOptions.SO_RCVBUF);
        } else if (option instanceof RawUnixChannelOption raw) {
            return socket.getBytes(raw.level(), raw.optname(), raw.length());
        }
        KernelOptions.Entry entry = KernelOptions.find(option);
        return entry == null ? null : entry.get(socket);
    }

    /** Returns false for an option that is not this transport's. */
    boolean set(ChannelOption<?> option, Object value) throws IOException {
        SettingOptions.Entry own = SettingOptions.ALL.get(option);
        if (own != null) {
            own.setter().accept(settings, value);
        } else if (option == ChannelOption.SO_RCVBUF) {
            settings.receiveBufferSize = bufferSize(option, value);
            socket.set(SocketOptions.SOL_SOCKET, SocketOptions.SO_RCVBUF, (int) value);
        } else if (option instanceof RawUnixChannelOption raw) {
            socket.setBytes(raw.level(), raw.optname(), (ByteBuffer) value);
        } else {
            KernelOptions.Entry entry = KernelOptions.find(option);
            if (entry == null) {
                KernelOptions.explainIfRefused(option);
                return false;
            }
            entry.set(socket, option, value);
            if (entry.level() == SocketOptions.IPPROTO_TCP && entry.name() == SocketOptions.TCP_USER_TIMEOUT) {
                settings.userTimeoutMillis = (int) value;
                onWriteOptionChanged();
            }
        }
        return true;
    }

    /** An option has changed that bears on bytes which are waiting. Any thread. */
    void onWriteOptionChanged() {}

    /** As in the kernel, a size beyond the limits means the nearest one. The engine takes 0 for "never set". */
    static int bufferSize(ChannelOption<?> option, Object value) {
        return (int) Math.max(1, KernelOptions.checkRange(option, value, Integer.MAX_VALUE));
    }

    /** Sets an option, for the setters of the configuration interfaces. */
    final <T> C with(ChannelOption<T> option, T value) {
        setOption(option, value);
        return self();
    }

    @SuppressWarnings("unchecked")
    private C self() {
        return (C) this;
    }

    public int getReceiveBufferSize() {
        return getOption(ChannelOption.SO_RCVBUF);
    }

    public C setReceiveBufferSize(int size) {
        return with(ChannelOption.SO_RCVBUF, size);
    }

    public boolean isReuseAddress() {
        return getOption(ChannelOption.SO_REUSEADDR);
    }

    public C setReuseAddress(boolean reuse) {
        return with(ChannelOption.SO_REUSEADDR, reuse);
    }

    /** Does nothing, as on every other transport. */
    public C setPerformancePreferences(int connectionTime, int latency, int bandwidth) {
        return self();
    }

    @Override
    public C setConnectTimeoutMillis(int millis) {
        super.setConnectTimeoutMillis(millis);
        return self();
    }

    @Override
    @Deprecated
    public C setMaxMessagesPerRead(int messages) {
        super.setMaxMessagesPerRead(messages);
        return self();
    }

    @Override
    public C setWriteSpinCount(int count) {
        super.setWriteSpinCount(count);
        return self();
    }

    @Override
    public C setAllocator(ByteBufAllocator allocator) {
        super.setAllocator(allocator);
        return self();
    }

    @Override
    public C setRecvByteBufAllocator(RecvByteBufAllocator allocator) {
        if (!(allocator.newHandle() instanceof RecvByteBufAllocator.ExtendedHandle)) {
            throw new IllegalArgumentException(
                    "allocator.newHandle() must return a " + RecvByteBufAllocator.ExtendedHandle.class.getName());
        }
        super.setRecvByteBufAllocator(allocator);
        return self();
    }

    @Override
    public C setAutoRead(boolean autoRead) {
        super.setAutoRead(autoRead);
        return self();
    }

    @Override
    public C setAutoClose(boolean autoClose) {
        super.setAutoClose(autoClose);
        return self();
    }

    @Override
    public C setWriteBufferHighWaterMark(int bytes) {
        super.setWriteBufferHighWaterMark(bytes);
        return self();
    }

    @Override
    public C setWriteBufferLowWaterMark(int bytes) {
        super.setWriteBufferLowWaterMark(bytes);
        return self();
    }

    @Override
    public C setWriteBufferWaterMark(WriteBufferWaterMark waterMark) {
        super.setWriteBufferWaterMark(waterMark);
        return self();
    }

    @Override
    public C setMessageSizeEstimator(MessageSizeEstimator estimator) {
        super.setMessageSizeEstimator(estimator);
        return self();
    }

    @Override
    protected final void autoReadCleared() {
        ((AbstractSmcChannel) channel).onAutoReadCleared();
    }
}
