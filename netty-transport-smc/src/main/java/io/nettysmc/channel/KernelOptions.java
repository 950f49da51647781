package io.nettysmc.channel;

import static io.nettysmc.engine.linux.SocketOptions.IPPROTO_IP;
import static io.nettysmc.engine.linux.SocketOptions.IPPROTO_TCP;
import static io.nettysmc.engine.linux.SocketOptions.SOL_SOCKET;

import io.netty.channel.ChannelOption;
import io.netty.channel.unix.IntegerUnixChannelOption;
import io.netty.channel.unix.UnixChannelOption;
import io.nettysmc.engine.linux.SocketOptions;
import java.io.IOException;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The channel options that are plain integer socket options. */
final class KernelOptions {

    static final ChannelOption<Boolean> TCP_CORK = ofEpoll("TCP_CORK");

    /** One option, with the Java type that its {@link ChannelOption} declares. */
    record Entry(int level, int name, Class<?> type) {
        Object get(SocketOptions socket) throws IOException {
            int value = socket.get(level, name);
            if (type == Boolean.class) {
                return value != 0;
            }
            return type == Long.class ? (Object) Integer.toUnsignedLong(value) : (Object) value;
        }

        void set(SocketOptions socket, ChannelOption<?> option, Object value) throws IOException {
            if (type == Long.class) {
                checkRange(option, value, 0xFFFF_FFFFL);
            }
            socket.set(level, name, value instanceof Boolean on ? (on ? 1 : 0) : ((Number) value).intValue());
        }
    }

    static final Map<ChannelOption<?>, Entry> ALL = Map.ofEntries(
            Map.entry(ChannelOption.SO_REUSEADDR, new Entry(SOL_SOCKET, 2, Boolean.class)),
            Map.entry(ChannelOption.SO_KEEPALIVE, new Entry(SOL_SOCKET, 9, Boolean.class)),
            Map.entry(UnixChannelOption.SO_REUSEPORT, new Entry(SOL_SOCKET, 15, Boolean.class)),
            Map.entry(ofEpoll("SO_BUSY_POLL"), new Entry(SOL_SOCKET, 46, Integer.class)),
            Map.entry(ChannelOption.valueOf("IP_FREEBIND"), new Entry(IPPROTO_IP, 15, Boolean.class)),
            Map.entry(ChannelOption.valueOf("IP_TRANSPARENT"), new Entry(IPPROTO_IP, 19, Boolean.class)),
            Map.entry(ChannelOption.valueOf("IP_BIND_ADDRESS_NO_PORT"), new Entry(IPPROTO_IP, 24, Boolean.class)),
            Map.entry(ChannelOption.TCP_NODELAY, new Entry(IPPROTO_TCP, 1, Boolean.class)),
            Map.entry(TCP_CORK, new Entry(IPPROTO_TCP, 3, Boolean.class)),
            Map.entry(ofEpoll("TCP_KEEPIDLE"), new Entry(IPPROTO_TCP, 4, Integer.class)),
            Map.entry(ofEpoll("TCP_KEEPINTVL"), new Entry(IPPROTO_TCP, 5, Integer.class)),
            Map.entry(ofEpoll("TCP_KEEPCNT"), new Entry(IPPROTO_TCP, 6, Integer.class)),
            Map.entry(ofEpoll("TCP_DEFER_ACCEPT"), new Entry(IPPROTO_TCP, 9, Integer.class)),
            Map.entry(ofEpoll("TCP_QUICKACK"), new Entry(IPPROTO_TCP, 12, Boolean.class)),
            Map.entry(
                    ofEpoll("TCP_USER_TIMEOUT"), new Entry(IPPROTO_TCP, SocketOptions.TCP_USER_TIMEOUT, Integer.class)),
            Map.entry(ChannelOption.TCP_FASTOPEN, new Entry(IPPROTO_TCP, 23, Integer.class)),
            Map.entry(ofEpoll("TCP_NOTSENT_LOWAT"), new Entry(IPPROTO_TCP, 25, Long.class)));

    /** The options of epoll's channels that these lack, and what to do about each. */
    private static final Map<ChannelOption<?>, String> REFUSED = Map.of(
            ChannelOption.TCP_FASTOPEN_CONNECT,
            "TCP_FASTOPEN_CONNECT is not supported: SMC channels connect without data, and send it afterwards. Remove"
                    + " the option, or use EpollSocketChannel for this peer.",
            ChannelOption.valueOf("TCP_MD5SIG"),
            "TCP_MD5SIG is not supported, since bytes on a fabric would go unsigned: THIS CHANNEL SIGNS NOTHING. Use"
                    + " epoll's channels for peers that need it.");

    private KernelOptions() {}

    /** The constant of {@code EpollChannelOption}, which Netty pools by name, whether or not that class is present. */
    private static <T> ChannelOption<T> ofEpoll(String name) {
        return ChannelOption.valueOf(ChannelOption.class.getPackageName() + ".epoll.EpollChannelOption#" + name);
    }

    /** Returns null for an option that is not of this kind. */
    static @Nullable Entry find(ChannelOption<?> option) {
        return option instanceof IntegerUnixChannelOption generic
                ? new Entry(generic.level(), generic.optname(), Integer.class)
                : ALL.get(option);
    }

    /** Logs why an option is refused, since Netty's own warning would say only that it is unknown. */
    static void explainIfRefused(ChannelOption<?> option) {
        String why = REFUSED.get(option);
        if (why != null) {
            NettyLog.warnOnce(why);
        }
    }

    /** Returns the value of an option, or refuses it, naming the range from 0 to {@code max}. */
    static long checkRange(ChannelOption<?> option, Object value, long max) {
        long number = ((Number) value).longValue();
        if (number < 0 || number > max) {
            throw new IllegalArgumentException(option + ": " + value + " (expected: 0 to " + max + ')');
        }
        return number;
    }
}
