package io.nettysmc.channel;

import io.netty.channel.ChannelOption;
import io.netty.channel.epoll.EpollChannelOption;
import io.netty.channel.unix.IntegerUnixChannelOption;
import io.netty.channel.unix.Socket;
import io.netty.channel.unix.UnixChannelOption;
import java.io.IOException;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The channel options that are plain integer socket options. */
final class KernelOptions {
    private static final int IP = 0;
    private static final int SOCKET = 1;
    private static final int TCP = 6;

    /** One option, with the Java type that its {@link ChannelOption} declares. */
    record Entry(int level, int name, Class<?> type) {
        Object get(Socket socket) throws IOException {
            int value = socket.getIntOpt(level, name);
            if (type == Boolean.class) {
                return value != 0;
            }
            return type == Long.class ? (Object) Integer.toUnsignedLong(value) : (Object) value;
        }

        void set(Socket socket, ChannelOption<?> option, Object value) throws IOException {
            if (type == Long.class) {
                Checks.inRange(option.name(), (Long) value, 0, 0xFFFF_FFFFL);
            }
            socket.setIntOpt(level, name, value instanceof Boolean on ? (on ? 1 : 0) : ((Number) value).intValue());
        }
    }

    static final Map<ChannelOption<?>, Entry> ALL = Map.ofEntries(
            Map.entry(ChannelOption.SO_REUSEADDR, new Entry(SOCKET, 2, Boolean.class)),
            Map.entry(ChannelOption.SO_KEEPALIVE, new Entry(SOCKET, 9, Boolean.class)),
            Map.entry(UnixChannelOption.SO_REUSEPORT, new Entry(SOCKET, 15, Boolean.class)),
            Map.entry(EpollChannelOption.SO_BUSY_POLL, new Entry(SOCKET, 46, Integer.class)),
            Map.entry(EpollChannelOption.IP_FREEBIND, new Entry(IP, 15, Boolean.class)),
            Map.entry(EpollChannelOption.IP_TRANSPARENT, new Entry(IP, 19, Boolean.class)),
            Map.entry(EpollChannelOption.IP_BIND_ADDRESS_NO_PORT, new Entry(IP, 24, Boolean.class)),
            Map.entry(ChannelOption.TCP_NODELAY, new Entry(TCP, 1, Boolean.class)),
            Map.entry(EpollChannelOption.TCP_CORK, new Entry(TCP, 3, Boolean.class)),
            Map.entry(EpollChannelOption.TCP_KEEPIDLE, new Entry(TCP, 4, Integer.class)),
            Map.entry(EpollChannelOption.TCP_KEEPINTVL, new Entry(TCP, 5, Integer.class)),
            Map.entry(EpollChannelOption.TCP_KEEPCNT, new Entry(TCP, 6, Integer.class)),
            Map.entry(EpollChannelOption.TCP_DEFER_ACCEPT, new Entry(TCP, 9, Integer.class)),
            Map.entry(EpollChannelOption.TCP_QUICKACK, new Entry(TCP, 12, Boolean.class)),
            Map.entry(EpollChannelOption.TCP_USER_TIMEOUT, new Entry(TCP, 18, Integer.class)),
            Map.entry(ChannelOption.TCP_FASTOPEN, new Entry(TCP, 23, Integer.class)),
            Map.entry(EpollChannelOption.TCP_NOTSENT_LOWAT, new Entry(TCP, 25, Long.class)));

    private KernelOptions() {}

    /** Returns null for an option that is not of this kind. */
    static @Nullable Entry find(ChannelOption<?> option) {
        return option instanceof IntegerUnixChannelOption generic
                ? new Entry(generic.level(), generic.optname(), Integer.class)
                : ALL.get(option);
    }
}
