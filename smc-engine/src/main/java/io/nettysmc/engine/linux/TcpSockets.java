package io.nettysmc.engine.linux;

import java.io.IOException;
import java.net.Inet4Address;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Asks the kernel about the TCP sockets of this network namespace (NETLINK_SOCK_DIAG, which needs no privilege). */
public final class TcpSockets {
    /** What {@link #inodeOf} returns if no process holds such a connection. */
    public static final long NONE = -1;

    private static final int NETLINK_SOCK_DIAG = 4;
    private static final short SOCK_DIAG_BY_FAMILY = 20;
    private static final short NLM_F_REQUEST = 1;
    private static final short NLM_F_DUMP = 0x300;
    private static final short NLMSG_DONE = 3;
    private static final byte IPPROTO_TCP = 6;
    private static final int REQUEST_SIZE = 72;
    private static final int UNKNOWN_COUNT = Integer.MAX_VALUE;
    /** ESTABLISHED, FIN_WAIT1, FIN_WAIT2, CLOSE_WAIT, LAST_ACK and CLOSING, as bits. */
    private static final int CONNECTED = 1 << 1 | 1 << 4 | 1 << 5 | 1 << 8 | 1 << 9 | 1 << 11;
    /** EPERM, EACCES, EPROTONOSUPPORT and EAFNOSUPPORT: a sandbox bars such sockets, or the kernel has none. */
    private static final Set<Integer> BARRED = Set.of(1, 13, 93, 97);

    // The answer: an nlmsghdr, then an inet_diag_msg or an errno.
    private static final int TYPE_AT = 4;
    private static final int FAMILY_AT = 16;
    private static final int STATE_AT = 17;
    private static final int ERRNO_END = 20;
    private static final int PORTS_AT = 20;
    private static final int ADDRESSES_AT = 24;
    private static final int INODE_AT = 84;
    private static final int ANSWER_SIZE = 88;

    private TcpSockets() {}

    /** Whether the kernel has tcp_diag, and may be asked. If not, no socket seems to exist. */
    public static boolean canAnswer() throws IOException {
        InetSocketAddress nowhere = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
        // A listing of the sockets that are in no state is empty, and fails only for lack of the module.
        ByteBuffer answer = ask(nowhere, nowhere, NLM_F_DUMP, 0);
        return answer != null && answer.getShort(TYPE_AT) == NLMSG_DONE && answer.getInt(FAMILY_AT) == 0;
    }

    /** Returns null if this process cannot ask at all. */
    private static @Nullable ByteBuffer ask(InetSocketAddress local, InetSocketAddress remote, int flags, int states)
            throws IOException {
        int fd = open();
        if (fd < 0) {
            return null;
        }
        try (Scratch scratch = Scratch.take()) {
            if (!send(fd, scratch, local, remote, flags, states)) {
                return null;
            }
            receive(fd, scratch);
            return ByteBuffer.allocate(ANSWER_SIZE)
                    .order(ByteOrder.nativeOrder())
                    .put(0, scratch.buffer, 0, ANSWER_SIZE);
        } finally {
            Syscalls.close(fd);
        }
    }

    /** The inode of the connected socket with exactly these two addresses, or {@link #NONE}. */
    public static long inodeOf(InetSocketAddress local, InetSocketAddress remote) throws IOException {
        ByteBuffer buffer = ask(local, remote, 0, CONNECTED);
        if (buffer == null) {
            return NONE;
        }
        if (buffer.getShort(TYPE_AT) != SOCK_DIAG_BY_FAMILY) {
            int error = buffer.getInt(FAMILY_AT);
            if (error != -ErrnoException.ENOENT) {
                Syscalls.check("sock_diag", error);
            }
            return NONE;
        }
        // With no such connection the kernel answers with a listener, and a closed socket has no inode.
        boolean held = (CONNECTED >>> buffer.get(STATE_AT) & 1) != 0 && buffer.getInt(INODE_AT) != 0;
        return held && local.equals(address(buffer, 0)) && remote.equals(address(buffer, 1))
                ? Integer.toUnsignedLong(buffer.getInt(INODE_AT))
                : NONE;
    }

    /** Whether exactly one connection is known to have this local address and port. It scans the host's table. */
    public static boolean hasOneConnection(InetSocketAddress local) throws IOException {
        InetSocketAddress anyIpv6 = new InetSocketAddress(InetAddress.getByAddress(new byte[16]), local.getPort());
        // An IPv4 connection may be on a socket of either family.
        return count(anyIpv6, local) + (local.getAddress() instanceof Inet4Address ? count(local, local) : 0) == 1;
    }

    /** Lists the connections with the family and port of {@code filter}, and counts those at {@code local}. */
    private static long count(InetSocketAddress filter, InetSocketAddress local) throws IOException {
        int fd = open();
        if (fd < 0) {
            return UNKNOWN_COUNT;
        }
        try (Scratch scratch = Scratch.take()) {
            if (!send(fd, scratch, filter, new InetSocketAddress(filter.getAddress(), 0), NLM_F_DUMP, CONNECTED)) {
                return UNKNOWN_COUNT;
            }
            int count = 0;
            while (true) {
                int length = receive(fd, scratch);
                for (int at = 0; at < length; at += scratch.buffer.getInt(at)) {
                    ByteBuffer answer = scratch.buffer.slice(at, length - at).order(ByteOrder.nativeOrder());
                    if (answer.limit() < ERRNO_END || answer.limit() < answer.getInt(0)) {
                        return UNKNOWN_COUNT;
                    }
                    if (answer.getShort(TYPE_AT) != SOCK_DIAG_BY_FAMILY) {
                        return answer.getInt(FAMILY_AT) == 0 ? count : UNKNOWN_COUNT;
                    }
                    count += local.equals(address(answer, 0)) ? 1 : 0;
                }
            }
        } finally {
            Syscalls.close(fd);
        }
    }

    /** Returns less than 0 if this process cannot ask at all. */
    private static int open() throws IOException {
        int fd = Syscalls.socket(Syscalls.AF_NETLINK, Syscalls.SOCK_DGRAM, NETLINK_SOCK_DIAG);
        return isBarred(fd) ? fd : Syscalls.check("socket", fd);
    }

    /** Returns false if this process may open the socket but not ask, as under SELinux. */
    private static boolean send(
            int fd, Scratch scratch, InetSocketAddress local, InetSocketAddress remote, int flags, int states)
            throws IOException {
        writeRequest(scratch.buffer, local, remote, flags, states);
        int result = Syscalls.send(fd, scratch.address, REQUEST_SIZE);
        return !isBarred(result) && Syscalls.check("send", result) > 0;
    }

    private static boolean isBarred(int result) {
        return result < 0 && BARRED.contains(-result);
    }

    /** Never finds the socket empty, since the kernel queues each answer during the previous send or receive. */
    private static int receive(int fd, Scratch scratch) throws IOException {
        return Syscalls.check("recv", Syscalls.recv(fd, scratch.address, scratch.buffer.capacity(), 0));
    }

    private static void writeRequest(
            ByteBuffer buffer, InetSocketAddress local, InetSocketAddress remote, int flags, int states) {
        int scope = local.getAddress() instanceof Inet6Address v6 ? v6.getScopeId() : 0;
        int family = local.getAddress() instanceof Inet4Address ? Syscalls.AF_INET : Syscalls.AF_INET6;
        buffer.putInt(REQUEST_SIZE)
                .putShort(SOCK_DIAG_BY_FAMILY)
                .putShort((short) (NLM_F_REQUEST | flags))
                .putLong(0);
        buffer.put((byte) family).put(IPPROTO_TCP).putShort((short) 0).putInt(states);
        buffer.putShort(Short.reverseBytes((short) local.getPort()));
        buffer.putShort(Short.reverseBytes((short) remote.getPort()));
        buffer.put(Arrays.copyOf(local.getAddress().getAddress(), 16));
        buffer.put(Arrays.copyOf(remote.getAddress().getAddress(), 16));
        buffer.putInt(scope).putLong(-1); // No cookie.
    }

    /** The answer's local (0) or remote (1) address. IPv4-mapped addresses come out as IPv4. */
    private static InetSocketAddress address(ByteBuffer answer, int which) throws UnknownHostException {
        byte[] bytes = new byte[answer.get(FAMILY_AT) == Syscalls.AF_INET ? 4 : 16];
        answer.get(ADDRESSES_AT + 16 * which, bytes);
        int port = Short.toUnsignedInt(Short.reverseBytes(answer.getShort(PORTS_AT + 2 * which)));
        return new InetSocketAddress(InetAddress.getByAddress(bytes), port);
    }
}
