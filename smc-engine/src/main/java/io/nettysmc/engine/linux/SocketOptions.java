package io.nettysmc.engine.linux;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/**
 * The options of one {@link InetSocket}, as the application has set them. They are the kernel's, but for those that
 * {@link KeepAlive} holds. Any thread.
 */
public final class SocketOptions {
    public static final int IPPROTO_IP = 0;
    public static final int SOL_SOCKET = Syscalls.SOL_SOCKET;
    public static final int IPPROTO_TCP = 6;
    public static final int SO_REUSEADDR = 2;
    public static final int SO_SNDBUF = 7;
    public static final int SO_RCVBUF = 8;
    public static final int SO_KEEPALIVE = 9;
    public static final int SO_LINGER = 13;
    public static final int SO_REUSEPORT = 15;
    public static final int SO_ACCEPTCONN = 30;

    public static final int TCP_NODELAY = 1;
    public static final int TCP_KEEPIDLE = 4;
    public static final int TCP_KEEPINTVL = 5;
    public static final int TCP_KEEPCNT = 6;
    public static final int TCP_QUICKACK = 12;
    public static final int TCP_USER_TIMEOUT = 18;

    static final int IPPROTO_IPV6 = 41;
    static final int IPV6_V6ONLY = 26;
    static final int SO_TYPE = 3;
    static final int SO_ERROR = 4;
    static final int SO_PROTOCOL = 38;
    static final int SO_DOMAIN = 39;

    private static final int IP_TOS = 1;
    private static final int IPV6_TCLASS = 67;

    private final InetSocket socket;

    /** Null while the kernel has the application's own values. Guarded by this. */
    private @Nullable KeepAlive keepAlive;

    SocketOptions(InetSocket socket) {
        this.socket = socket;
    }

    static int get(int fd, int level, int name) throws IOException {
        return get(fd, level, name, Integer.BYTES).getInt(0);
    }

    static ByteBuffer get(int fd, int level, int name, int length) throws IOException {
        byte[] value = new byte[length];
        try (Scratch scratch = Scratch.take()) {
            scratch.buffer.put(0, value); // The kernel may fill less.
            Syscalls.check("getsockopt", Syscalls.getsockopt(fd, level, name, scratch.address, length));
            scratch.buffer.get(value);
        }
        return ByteBuffer.wrap(value).order(ByteOrder.nativeOrder());
    }

    /** Whether the kernel may hold the engine's value for this option, so that the application must not ask it. */
    public static boolean isKeptApart(int level, int name) {
        return KeepAlive.Option.find(level, name) != null;
    }

    /** The bytes of an option that another library has given by their address, for which the caller vouches. */
    public static ByteBuffer valueAt(long address, int length) {
        return AddressSpace.windowOf(address).slice(AddressSpace.indexOf(address), length);
    }

    public synchronized int get(int level, int name) throws IOException {
        int inKernel = get(socket.fd(), level, name); // It fails if the socket is closed.
        KeepAlive.Option option = KeepAlive.Option.find(level, name);
        return keepAlive != null && option != null ? keepAlive.get(option) : inKernel;
    }

    public synchronized void set(int level, int name, int value) throws IOException {
        KeepAlive.Option option = KeepAlive.Option.find(level, name);
        if (keepAlive != null && option != null) {
            keepAlive.set(option, value);
            return;
        }
        Syscalls.check("setsockopt", Syscalls.setsockopt(socket.fd(), level, name, value));
    }

    /** An option of {@code length} bytes, at most a page. */
    public ByteBuffer getBytes(int level, int name, int length) throws IOException {
        ByteBuffer value = get(socket.fd(), level, name, length);
        if (isKeptApart(level, name)) {
            ByteBuffer own = ByteBuffer.allocate(Integer.BYTES).order(ByteOrder.nativeOrder());
            value.put(0, own.putInt(0, get(level, name)), 0, Math.min(length, Integer.BYTES));
        }
        return value.order(ByteOrder.BIG_ENDIAN);
    }

    /** Sets an option to the remaining bytes of {@code value}, at most a page, and consumes them. */
    public void setBytes(int level, int name, ByteBuffer value) throws IOException {
        if (isKeptApart(level, name) && value.remaining() >= Integer.BYTES) {
            set(level, name, value.slice().order(ByteOrder.nativeOrder()).getInt());
            value.position(value.limit());
            return;
        }
        try (Scratch scratch = Scratch.take()) {
            int length = scratch.buffer.put(value).position();
            Syscalls.check("setsockopt", Syscalls.setsockoptBytes(socket.fd(), level, name, scratch.address, length));
        }
    }

    /** Has the kernel probe the connection often enough for a NAT to remember it, whatever the application sets. */
    public synchronized void startProbing() throws IOException {
        keepAlive().startProbing();
    }

    /** Turns the kernel's TCP_USER_TIMEOUT off, or on again, whatever the application sets. */
    public synchronized void setUserTimeoutSuspended(boolean suspended) throws IOException {
        keepAlive().setUserTimeoutSuspended(suspended);
    }

    /** Undoes {@link #startProbing} and {@link #setUserTimeoutSuspended}. */
    public synchronized void restore() throws IOException {
        if (keepAlive != null) {
            keepAlive.restore();
            keepAlive = null;
        }
    }

    private KeepAlive keepAlive() throws IOException {
        if (keepAlive == null) {
            keepAlive = new KeepAlive(socket);
        }
        return keepAlive;
    }

    /** SO_LINGER in seconds, or -1 for off. */
    public int linger() throws IOException {
        ByteBuffer value = get(socket.fd(), SOL_SOCKET, SO_LINGER, 2 * Integer.BYTES);
        return value.getInt() == 0 ? -1 : value.getInt();
    }

    /** Sets SO_LINGER to 0, or turns it off. Any other time would make the kernel block the loop in close. */
    public void setResetOnClose(boolean reset) throws IOException {
        setLinger(reset ? 0 : -1);
    }

    /** Sets SO_LINGER in seconds, or turns it off for -1. */
    public void setLinger(int seconds) throws IOException {
        ByteBuffer value = ByteBuffer.allocate(2 * Integer.BYTES).order(ByteOrder.nativeOrder());
        setBytes(
                SOL_SOCKET,
                SO_LINGER,
                value.putInt(seconds < 0 ? 0 : 1).putInt(Math.max(0, seconds)).flip());
    }

    public int trafficClass() throws IOException {
        return socket.isIpv6() ? get(IPPROTO_IPV6, IPV6_TCLASS) : get(IPPROTO_IP, IP_TOS);
    }

    /** Sets it for both families, since an IPv6 socket may carry IPv4. */
    public void setTrafficClass(int value) throws IOException {
        if (socket.isIpv6()) {
            set(IPPROTO_IPV6, IPV6_TCLASS, value);
        }
        set(IPPROTO_IP, IP_TOS, value);
    }
}
