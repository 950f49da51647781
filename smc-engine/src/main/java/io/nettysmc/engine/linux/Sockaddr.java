package io.nettysmc.engine.linux;

import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;

/**
 * The layouts of {@code sockaddr_in} and {@code sockaddr_in6}. The port is big-endian.
 *
 * <pre>
 *  0  family (2)   2  port (2)   4  IPv4 address (4), or zero   8  IPv6 address (16)   24  scope (4)
 * </pre>
 */
final class Sockaddr {
    static final int MAX_SIZE = 28;

    private static final int IPV4_SIZE = 16;
    private static final int PORT = 2;
    private static final int IPV4_ADDRESS = 4;
    private static final int IPV6_ADDRESS = 8;
    private static final int MAPPED_PREFIX = 18;
    private static final int MAPPED_ADDRESS = 20;
    private static final int SCOPE = 24;
    private static final byte[] ZEROS = new byte[MAX_SIZE];

    private Sockaddr() {}

    /** Returns the size. For an IPv6 socket an IPv4 address is mapped, and its wildcard stands for both families. */
    static int write(ByteBuffer target, InetSocketAddress address, boolean ipv6) {
        InetAddress host = address.getAddress();
        target.put(0, ZEROS).putShort(PORT, Short.reverseBytes((short) address.getPort()));
        if (host instanceof Inet6Address v6) {
            target.put(IPV6_ADDRESS, v6.getAddress()).putInt(SCOPE, v6.getScopeId());
        } else if (!ipv6) {
            target.putShort(0, (short) Syscalls.AF_INET).put(IPV4_ADDRESS, host.getAddress());
            return IPV4_SIZE;
        } else if (!host.isAnyLocalAddress()) {
            target.putShort(MAPPED_PREFIX, (short) -1).put(MAPPED_ADDRESS, host.getAddress());
        }
        target.putShort(0, (short) Syscalls.AF_INET6);
        return MAX_SIZE;
    }

    /** Writes the address that dissolves a connection, and returns its size. */
    static int writeUnspecified(ByteBuffer target) {
        target.put(0, ZEROS);
        return MAX_SIZE;
    }

    /** An IPv4-mapped address comes out as IPv4. */
    static InetSocketAddress read(ByteBuffer source) throws UnknownHostException {
        boolean ipv6 = source.getShort(0) == Syscalls.AF_INET6;
        byte[] bytes = new byte[ipv6 ? 16 : 4];
        source.get(ipv6 ? IPV6_ADDRESS : IPV4_ADDRESS, bytes);
        int scope = ipv6 ? source.getInt(SCOPE) : 0;
        InetAddress host = scope == 0 ? InetAddress.getByAddress(bytes) : Inet6Address.getByAddress(null, bytes, scope);
        return new InetSocketAddress(host, Short.toUnsignedInt(Short.reverseBytes(source.getShort(PORT))));
    }
}
