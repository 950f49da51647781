package io.nettysmc.engine.linux;

import java.io.IOException;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/** The socket options with which a client shapes its SYN, and a server reads it. Any thread. */
public final class SynOptions {
    /** The hop limit that stands for the system's default. */
    public static final int DEFAULT_HOP_LIMIT = -1;

    private static final int IP_TTL = 2;
    private static final int IPV6_UNICAST_HOPS = 16;
    private static final int SO_DONTROUTE = 5;
    private static final int TCP_TIMESTAMP = 24;
    private static final int TCP_SAVE_SYN = 27;
    private static final int TCP_SAVED_SYN = 28;

    private SynOptions() {}

    /** The TTL or hop limit of the packets that {@code fd} sends to {@code peer}. */
    public static int hopLimit(int fd, InetAddress peer) throws IOException {
        return SocketOptions.get(fd, levelFor(peer), hopLimitFor(peer));
    }

    public static void setHopLimit(int fd, InetAddress peer, int value) throws IOException {
        Syscalls.check("setsockopt", Syscalls.setsockopt(fd, levelFor(peer), hopLimitFor(peer), value));
    }

    private static int levelFor(InetAddress peer) {
        return peer instanceof Inet6Address ? SocketOptions.IPPROTO_IPV6 : SocketOptions.IPPROTO_IP;
    }

    private static int hopLimitFor(InetAddress peer) {
        return peer instanceof Inet6Address ? IPV6_UNICAST_HOPS : IP_TTL;
    }

    /** The timestamp that a segment of this connection would carry now. It counts milliseconds. */
    public static int timestamp(int fd) throws IOException {
        return SocketOptions.get(fd, SocketOptions.IPPROTO_TCP, TCP_TIMESTAMP);
    }

    /** Has a listener keep the SYN of each connection. Where it cannot, {@link #takeSaved} finds none. */
    public static void save(int listener) {
        Syscalls.setsockopt(listener, SocketOptions.IPPROTO_TCP, TCP_SAVE_SYN, 1);
    }

    /** The SYN of an accepted socket, or null if it was not kept. The kernel gives it only once. */
    public static @Nullable SynPacket takeSaved(int fd) {
        try {
            return SynPacket.parse(SocketOptions.get(fd, SocketOptions.IPPROTO_TCP, TCP_SAVED_SYN, SynPacket.MAX_SIZE));
        } catch (IOException e) {
            return null;
        }
    }

    /** Whether {@code peer} is on a subnet of one of this host's interfaces. Nothing is sent to find out. */
    public static boolean isOnLink(InetSocketAddress peer) throws IOException {
        InetSocket asker = InetSocket.openUdp(peer.getAddress() instanceof Inet6Address);
        try {
            asker.options().set(SocketOptions.SOL_SOCKET, SO_DONTROUTE, 1);
            asker.connect(peer);
            return true;
        } catch (ErrnoException e) {
            return false;
        } finally {
            asker.close();
        }
    }
}
