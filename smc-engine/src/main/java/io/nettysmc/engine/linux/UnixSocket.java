package io.nettysmc.engine.linux;

import io.netty.channel.unix.Errors;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A Unix-domain socket. No call blocks, whatever flags another holder of the same socket sets. */
public final class UnixSocket {
    /** What {@link #receive} and {@link #drain} return once the peer has gone. */
    public static final int END = -1;

    private static final int SOCK_STREAM = 1;
    private static final int SO_TYPE = 3;
    private static final int SO_PEERCRED = 17;
    private static final int SO_DOMAIN = 39;
    private static final int SCM_RIGHTS = 1;
    private static final int MSG_CTRUNC = 0x8;
    private static final int EMFILE = 24;
    private static final int BACKLOG = 8;

    // The scratch memory of sendmsg and recvmsg: a msghdr at 0, an iovec, a cmsghdr with its descriptors, the bytes.
    private static final int CONTROL_LENGTH_AT = 40;
    private static final int FLAGS_AT = 48;
    private static final int IOVEC_AT = 64;
    private static final int CONTROL_AT = 128;
    private static final int CMSG_HEADER = 16;
    private static final int MAX_FDS = 4;
    private static final int DATA_AT = 256;

    /** The process at the other end, as the kernel saw it. The pid is 0 if it lives in an unrelated namespace. */
    public record Credentials(int pid, int uid) {}

    private int fd;

    private UnixSocket(int fd) {
        this.fd = fd;
    }

    /** A socket for messages. */
    public static UnixSocket open() throws IOException {
        return new UnixSocket(Syscalls.check("socket", Syscalls.socket(Syscalls.AF_UNIX, Syscalls.SOCK_SEQPACKET, 0)));
    }

    /** Two connected stream sockets. */
    public static List<UnixSocket> streamPair() throws IOException {
        Scratch scratch = Scratch.get();
        Syscalls.check("socketpair", Syscalls.socketpair(Syscalls.AF_UNIX, SOCK_STREAM, scratch.address));
        return List.of(new UnixSocket(scratch.buffer.getInt(0)), new UnixSocket(scratch.buffer.getInt(4)));
    }

    /** Takes over a stranger's descriptor if it is a Unix stream socket, and otherwise returns null. */
    public static @Nullable UnixSocket adoptStream(int fd) {
        return intOption(fd, SO_DOMAIN) == Syscalls.AF_UNIX && intOption(fd, SO_TYPE) == SOCK_STREAM
                ? new UnixSocket(fd)
                : null;
    }

    private static int intOption(int fd, int name) {
        Scratch scratch = Scratch.get();
        int result = Syscalls.getsockopt(fd, Syscalls.SOL_SOCKET, name, scratch.address, Integer.BYTES);
        return result < 0 ? result : scratch.buffer.getInt(0);
    }

    public int fd() {
        return fd;
    }

    /** Listens on an abstract name. Returns false if it is taken. */
    public boolean listen(String name) throws IOException {
        Scratch address = address(name);
        int result = Syscalls.bind(fd, address.address, address.buffer.position());
        if (result == -Syscalls.EADDRINUSE) {
            return false;
        }
        Syscalls.check("bind", result);
        Syscalls.check("listen", Syscalls.listen(fd, BACKLOG));
        return true;
    }

    /** Connects to an abstract name. Returns false if nobody listens there, or the backlog is full. */
    public boolean connect(String name) throws IOException {
        Scratch address = address(name);
        int result = Syscalls.connect(fd, address.address, address.buffer.position());
        return result != -Syscalls.ECONNREFUSED && result != -Syscalls.EAGAIN && Syscalls.check("connect", result) == 0;
    }

    private static Scratch address(String name) {
        Scratch scratch = Scratch.get();
        scratch.buffer.putShort((short) Syscalls.AF_UNIX).put((byte) 0).put(name.getBytes(StandardCharsets.US_ASCII));
        return scratch;
    }

    /** Returns null if nobody is waiting. */
    public @Nullable UnixSocket accept() throws IOException {
        int result = Syscalls.accept(fd);
        return result == -Syscalls.EAGAIN ? null : new UnixSocket(Syscalls.check("accept", result));
    }

    public Credentials peerCredentials() throws IOException {
        Scratch scratch = Scratch.get();
        Syscalls.check("getsockopt", Syscalls.getsockopt(fd, Syscalls.SOL_SOCKET, SO_PEERCRED, scratch.address, 12));
        return new Credentials(scratch.buffer.getInt(0), scratch.buffer.getInt(4));
    }

    /** Sends one message, with copies of up to four descriptors. Returns false if the peer has gone. */
    public boolean send(byte[] message, int... fds) throws IOException {
        Scratch scratch = header(message.length, fds.length == 0 ? 0 : CMSG_HEADER + MAX_FDS * Integer.BYTES);
        scratch.buffer.put(DATA_AT, message).position(CONTROL_AT);
        scratch.buffer
                .putLong(CMSG_HEADER + (long) fds.length * Integer.BYTES)
                .putInt(Syscalls.SOL_SOCKET)
                .putInt(SCM_RIGHTS);
        Arrays.stream(fds).forEach(scratch.buffer::putInt);
        if (fds.length > 0) {
            scratch.buffer.putLong(CONTROL_LENGTH_AT, scratch.buffer.getLong(CONTROL_AT));
        }
        int result = Syscalls.sendmsg(fd, scratch.address);
        return !isDisconnection(result) && Syscalls.check("sendmsg", result) > 0;
    }

    /**
     * Receives one message, cut to the size of {@code target}, and adds its descriptors to {@code fds}, which the
     * caller closes even after an exception. Returns its length, 0 if there is none, or {@link #END}.
     */
    public int receive(byte[] target, Collection<Integer> fds) throws IOException {
        Scratch scratch = header(target.length, CMSG_HEADER + MAX_FDS * Integer.BYTES);
        int result = Syscalls.recvmsg(fd, scratch.address);
        if (result == Errors.ERRNO_ECONNRESET_NEGATIVE) {
            // The peer closed with a message of ours unread. That is reported first, and its own messages still wait.
            result = Syscalls.recvmsg(fd, scratch.address);
        }
        if (result == -Syscalls.EAGAIN) {
            return 0;
        }
        Syscalls.check("recvmsg", result);
        ByteBuffer buffer = scratch.buffer;
        if (buffer.getLong(CONTROL_LENGTH_AT) >= CMSG_HEADER && buffer.getInt(CONTROL_AT + 12) == SCM_RIGHTS) {
            for (int at = CMSG_HEADER; at < buffer.getLong(CONTROL_AT); at += Integer.BYTES) {
                fds.add(buffer.getInt(CONTROL_AT + at));
            }
        }
        if ((buffer.getInt(FLAGS_AT) & MSG_CTRUNC) != 0) {
            throw Errors.newIOException("recvmsg", -EMFILE);
        }
        buffer.get(DATA_AT, target, 0, result);
        return result == 0 ? END : result;
    }

    private static Scratch header(int dataLength, int controlLength) {
        Scratch scratch = Scratch.get();
        scratch.buffer.putLong(0).putLong(0); // No address.
        scratch.buffer.putLong(scratch.address + IOVEC_AT).putLong(1);
        scratch.buffer.putLong(scratch.address + CONTROL_AT).putLong(controlLength);
        scratch.buffer.putLong(0).position(IOVEC_AT);
        scratch.buffer.putLong(scratch.address + DATA_AT).putLong(dataLength);
        return scratch;
    }

    private static boolean isDisconnection(int result) {
        return result == Errors.ERRNO_EPIPE_NEGATIVE || result == Errors.ERRNO_ECONNRESET_NEGATIVE;
    }

    /** Writes one byte, if it fits and somebody is there. */
    public void ring() {
        Scratch scratch = Scratch.get();
        scratch.buffer.put(0, (byte) 0);
        Syscalls.send(fd, scratch.address, 1);
    }

    /** Drops what is waiting, up to 4 KiB. Returns the number of bytes, or {@link #END}. */
    public int drain() {
        Scratch scratch = Scratch.get();
        int result = Syscalls.recv(fd, scratch.address, scratch.buffer.capacity(), 0);
        return result == -Syscalls.EAGAIN ? 0 : result > 0 ? result : END;
    }

    /** Closes the socket. A second call does nothing. */
    public void close() {
        if (fd >= 0) {
            Syscalls.close(fd);
            fd = -1;
        }
    }
}
