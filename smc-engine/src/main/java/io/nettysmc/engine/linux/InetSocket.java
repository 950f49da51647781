package io.nettysmc.engine.linux;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** A non-blocking TCP or UDP socket of the kernel's. Any thread may use its options. */
public final class InetSocket {
    /** What {@link #receive} returns once the peer has stopped writing, or for an empty datagram. */
    public static final int END = -1;

    private static final int CLOSED = -1;
    private static final int SHUT_WR = 1;
    private static final int SHUT_RDWR = 2;
    private static final int SIOCOUTQ = 0x5411;
    private static final int SIOCINQ = 0x541B;
    private static final int F_GETFL = 3;
    private static final int F_SETFL = 4;
    private static final int O_NONBLOCK = 0x800;

    // The option, and the places of two counts in its struct.
    private static final int TCP_INFO = 11;
    private static final int BYTES_ACKED = 120;
    private static final int BYTES_RECEIVED = 128;
    private static final int TCP_INFO_SIZE = 136;
    private static final int SYN_AND_FIN = 2;

    private final boolean ipv6;
    private final AtomicInteger fd;
    private int numWitnesses;
    private final SocketOptions options = new SocketOptions(this);

    /** A connection that a listener has taken, and the address that it came from. */
    public record Accepted(InetSocket socket, InetSocketAddress remote) {}

    private InetSocket(int fd, boolean ipv6) {
        this.fd = new AtomicInteger(fd);
        this.ipv6 = ipv6;
    }

    /** An IPv6 socket serves IPv4 too. */
    public static InetSocket openTcp(boolean ipv6) throws IOException {
        return open(Syscalls.SOCK_STREAM, ipv6);
    }

    public static InetSocket openUdp(boolean ipv6) throws IOException {
        return open(Syscalls.SOCK_DGRAM, ipv6);
    }

    private static InetSocket open(int type, boolean ipv6) throws IOException {
        InetSocket socket = new InetSocket(CLOSED, ipv6); // First, so that a lack of memory leaks no descriptor.
        int fd = Syscalls.check("socket", Syscalls.socket(ipv6 ? Syscalls.AF_INET6 : Syscalls.AF_INET, type, 0));
        socket.fd.set(fd);
        if (ipv6) {
            // It fails only where the kernel has no IPv4, and then there is nothing to serve.
            Syscalls.setsockopt(fd, SocketOptions.IPPROTO_IPV6, SocketOptions.IPV6_V6ONLY, 0);
        }
        return socket;
    }

    /** Takes over a TCP socket that was opened elsewhere, and makes it non-blocking. */
    public static InetSocket adoptTcp(int fd) throws IOException {
        InetSocket socket = wrapTcp(fd);
        socket.setBlocking(false);
        return socket;
    }

    /** Stands for a TCP socket that was opened elsewhere, and leaves it as it is. */
    public static InetSocket wrapTcp(int fd) throws IOException {
        return new InetSocket(
                fd, SocketOptions.get(fd, SocketOptions.SOL_SOCKET, SocketOptions.SO_DOMAIN) == Syscalls.AF_INET6);
    }

    /** Only a socket that somebody else reads and writes may block. */
    public void setBlocking(boolean blocking) throws IOException {
        int flags = Syscalls.check("fcntl", Syscalls.fcntl(fd(), F_GETFL, 0));
        int wanted = blocking ? flags & ~O_NONBLOCK : flags | O_NONBLOCK;
        if (wanted != flags) {
            Syscalls.check("fcntl", Syscalls.fcntl(fd(), F_SETFL, wanted));
        }
    }

    /** Whether {@code fd} is an open TCP socket. */
    public static boolean isTcp(int fd) {
        try {
            return SocketOptions.get(fd, SocketOptions.SOL_SOCKET, SocketOptions.SO_PROTOCOL)
                            == SocketOptions.IPPROTO_TCP
                    && SocketOptions.get(fd, SocketOptions.SOL_SOCKET, SocketOptions.SO_TYPE) == Syscalls.SOCK_STREAM;
        } catch (IOException e) {
            return false;
        }
    }

    /** Whether this host has IPv6 turned on, as far as its loopback address shows. */
    public static boolean hostHasIpv6() {
        InetSocket socket = null;
        try {
            socket = openTcp(true);
            socket.bind(new InetSocketAddress(InetAddress.getByName("[::1]"), 0));
            return true;
        } catch (IOException e) {
            return socket == null && !ErrnoException.is(e, ErrnoException.EAFNOSUPPORT);
        } finally {
            if (socket != null) {
                socket.close();
            }
        }
    }

    /** Negative once closed, so that every call fails with EBADF. */
    public int fd() {
        return fd.get();
    }

    public boolean isOpen() {
        return fd() != CLOSED;
    }

    boolean isIpv6() {
        return ipv6;
    }

    public SocketOptions options() {
        return options;
    }

    public void bind(InetSocketAddress address) throws IOException {
        try (Scratch scratch = Scratch.take()) {
            Syscalls.check("bind", Syscalls.bind(fd(), scratch.address, Sockaddr.write(scratch.buffer, address, ipv6)));
        }
    }

    public void listen(int backlog) throws IOException {
        Syscalls.check("listen", Syscalls.listen(fd(), backlog));
    }

    /** Returns null if nobody is waiting. */
    public @Nullable Accepted accept() throws IOException {
        try (Scratch scratch = Scratch.take()) {
            int result = Syscalls.accept(fd(), scratch.address, Sockaddr.MAX_SIZE);
            if (result == -ErrnoException.EAGAIN) {
                return null;
            }
            int accepted = Syscalls.check("accept", result);
            try {
                return new Accepted(new InetSocket(accepted, ipv6), Sockaddr.read(scratch.buffer));
            } catch (OutOfMemoryError e) {
                Syscalls.close(accepted);
                throw e;
            }
        }
    }

    /** Starts to connect. The outcome is known once the socket is writable. */
    public void connect(InetSocketAddress address) throws IOException {
        try (Scratch scratch = Scratch.take()) {
            int result = Syscalls.connect(fd(), scratch.address, Sockaddr.write(scratch.buffer, address, ipv6));
            if (result != -ErrnoException.EINPROGRESS && result != -ErrnoException.EALREADY) {
                Syscalls.check("connect", result);
            }
        }
    }

    /** Throws if the connect has failed. */
    public void finishConnect() throws IOException {
        Syscalls.check("finishConnect", -options().get(SocketOptions.SOL_SOCKET, SocketOptions.SO_ERROR));
    }

    /** Resets the connection, and keeps the descriptor. */
    public void disconnect() throws IOException {
        try (Scratch scratch = Scratch.take()) {
            Syscalls.check(
                    "connect", Syscalls.connect(fd(), scratch.address, Sockaddr.writeUnspecified(scratch.buffer)));
        }
    }

    public InetSocketAddress localAddress() throws IOException {
        try (Scratch scratch = Scratch.take()) {
            Syscalls.check("getsockname", Syscalls.getsockname(fd(), scratch.address, Sockaddr.MAX_SIZE));
            return Sockaddr.read(scratch.buffer);
        }
    }

    /** Null unless the socket is connected, which it no longer is after a reset. */
    public @Nullable InetSocketAddress remoteAddress() throws IOException {
        try (Scratch scratch = Scratch.take()) {
            int result = Syscalls.getpeername(fd(), scratch.address, Sockaddr.MAX_SIZE);
            if (result == -ErrnoException.ENOTCONN) {
                return null;
            }
            Syscalls.check("getpeername", result);
            return Sockaddr.read(scratch.buffer);
        }
    }

    /** Returns the number of bytes: 0 if there are none yet, or else {@link #END}. */
    public int receive(long target, int length) throws IOException {
        int result = Syscalls.recv(fd(), target, length, 0);
        return result == 0 ? END : (int) Syscalls.checkTransfer("recv", result);
    }

    /** As {@link #receive(long, int)}, for a few bytes on the heap. */
    public int receive(byte[] target) throws IOException {
        try (Scratch scratch = Scratch.take()) {
            int count = receive(scratch.address, Math.min(target.length, Scratch.SIZE));
            scratch.buffer.get(target, 0, Math.max(0, count));
            return count;
        }
    }

    /** Copies waiting bytes without taking them, and returns their number. There must be at least one. */
    public int peek(byte[] target) throws IOException {
        Memory copy = Memory.allocate(target.length);
        try {
            int count = Syscalls.check("recv", Syscalls.recv(fd(), copy.address(), target.length, Syscalls.MSG_PEEK));
            copy.buffer().get(0, target, 0, count);
            return count;
        } finally {
            copy.unmap();
        }
    }

    /** Sends a few bytes from the heap. Like the other ways to send, it returns how many the kernel took. */
    public int send(byte[] source) throws IOException {
        try (Scratch scratch = Scratch.take()) {
            scratch.buffer.put(source);
            return send(scratch.address, source.length);
        }
    }

    public int send(long source, int length) throws IOException {
        return (int) Syscalls.checkTransfer("send", Syscalls.send(fd(), source, length));
    }

    /** Sends the prefix, and then up to {@code limit} bytes of {@code data}. */
    public long send(long prefix, int prefixLength, Gather data, long limit) throws IOException {
        return Syscalls.checkTransfer("writev", data.writev(fd(), prefix, prefixLength, limit));
    }

    /** Returns the number of bytes: 0 if the socket is full, or {@link #END} if the file has none to send. */
    public long sendFile(int file, long position, long length) throws IOException {
        long result = Syscalls.sendfile(fd(), file, position, length);
        return result == 0 ? END : Syscalls.checkTransfer("sendfile", result);
    }

    /** Whether a read would return bytes, the end or an error. It does not take the error. */
    public boolean isReadable() {
        return Syscalls.poll(fd(), Syscalls.POLLIN, 0) != 0;
    }

    /** The number of bytes that wait to be read. */
    public int available() throws IOException {
        return Syscalls.check("ioctl", Syscalls.ioctlInt(fd(), SIOCINQ));
    }

    /** The number of bytes, and FINs, that were written and not acknowledged. */
    public int unacknowledged() throws IOException {
        return Syscalls.check("ioctl", Syscalls.ioctlInt(fd(), SIOCOUTQ));
    }

    public void shutdownOutput() throws IOException {
        Syscalls.check("shutdown", Syscalls.shutdown(fd(), SHUT_WR));
    }

    /**
     * Whether the kernel's counts allow that just so many bytes have been read and written. They include the SYN and
     * the FIN, and packets may come between the calls, so they give a range.
     */
    public boolean mayHaveCarried(long read, long written) throws IOException {
        ByteBuffer before = SocketOptions.get(fd(), SocketOptions.IPPROTO_TCP, TCP_INFO, TCP_INFO_SIZE);
        long received = read + available();
        long acknowledged = written - unacknowledged();
        ByteBuffer after = SocketOptions.get(fd(), SocketOptions.IPPROTO_TCP, TCP_INFO, TCP_INFO_SIZE);
        return before.getLong(BYTES_RECEIVED) <= received + SYN_AND_FIN
                && received <= after.getLong(BYTES_RECEIVED)
                && before.getLong(BYTES_ACKED) <= acknowledged + SYN_AND_FIN
                && acknowledged <= after.getLong(BYTES_ACKED);
    }

    /** Leaves the descriptor open for somebody else. This object then behaves as closed. */
    public void disown() {
        fd.set(CLOSED);
    }

    /** Notes that an {@link EpollWitness} holds the socket open too, until the returned action runs. Any thread. */
    public Runnable onWitnessed() {
        Runnable onRevoked = () -> addWitnesses(-1);
        addWitnesses(1);
        return onRevoked;
    }

    private synchronized void addWitnesses(int count) {
        numWitnesses += count;
    }

    private synchronized boolean hasWitnesses() {
        return numWitnesses > 0;
    }

    /** A second call does nothing. Closing a socket has no error to report. */
    public void close() {
        try {
            if (hasWitnesses()) {
                endConnection();
            }
        } catch (IOException | OutOfMemoryError ignored) {
            // The connection has ended already, or ends when the witness lets go.
        }
        int open = fd.getAndSet(CLOSED);
        if (open != CLOSED) {
            Syscalls.close(open);
        }
    }

    /** Shows the peer now what the last close would. */
    private void endConnection() throws IOException {
        if (available() > 0 || options().linger() == 0) {
            disconnect();
        } else {
            Syscalls.shutdown(fd(), SHUT_RDWR);
        }
    }
}
