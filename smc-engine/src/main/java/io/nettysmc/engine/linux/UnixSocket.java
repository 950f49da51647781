package io.nettysmc.engine.linux;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A Unix-domain socket. No call blocks, but those named {@code await}.
 *
 * <p>Whoever drops a message also closes the descriptors in it, which {@linkplain Disposal may be slow}. So everything
 * is peeked at first, and taken only if its descriptors are in our hands. The rest stays for {@link #close}.
 */
public final class UnixSocket {
    /** What {@link #receive} and {@link #drain} return once the peer has gone. */
    public static final int END = -1;

    /** What {@link #receive(byte[])} returns for a message that came with descriptors. */
    public static final int HAD_DESCRIPTORS = -2;

    /** How many connections may wait at a listener. */
    public static final int MAX_WAITING = 9;

    /** The most bytes that a socket's path can have. */
    public static final int MAX_PATH = 107;

    private static final int SO_OOBINLINE = 10;
    private static final int SO_PASSCRED = 16;
    private static final int SO_PEERCRED = 17;
    private static final int SCM_RIGHTS = 1;
    private static final int MSG_CTRUNC = 0x8;
    private static final int SHUT_RDWR = 2;
    private static final int ABSTRACT_NAME_AT = 3;

    // The scratch memory of sendmsg and recvmsg: a msghdr at 0, an iovec, a cmsghdr with its descriptors, the bytes.
    private static final int CONTROL_LENGTH_AT = 40;
    private static final int FLAGS_AT = 48;
    private static final int IOVEC_AT = 64;
    private static final int CONTROL_AT = 128;
    private static final int CMSG_HEADER = 16;
    private static final int MAX_FDS = 4;
    private static final int DATA_AT = 256;
    private static final int MAX_DRAIN = 2048;

    private static volatile @Nullable Path ownPidNamespace;

    /** The process at the other end, as the kernel saw it. The pid is 0 if it lives in an unrelated namespace. */
    public record Credentials(int pid, int uid) {
        /** As {@link #equals}, which is slow to link. */
        public boolean isSameAs(Credentials other) {
            return pid == other.pid && uid == other.uid;
        }

        /** Whether it is known to have this process's user and pid namespace. */
        public boolean canSignalThisProcess() {
            try {
                return pid != 0
                        && uid == UserIds.own()
                        && UserIds.namesOneUser(Integer.toUnsignedLong(uid))
                        && Files.readSymbolicLink(Path.of("/proc/" + pid + "/ns/pid"))
                                .equals(ownPidNamespace());
            } catch (IOException | SecurityException e) {
                return false;
            }
        }
    }

    private static Path ownPidNamespace() throws IOException {
        Path known = ownPidNamespace;
        if (known == null) {
            known = Files.readSymbolicLink(Path.of("/proc/self/ns/pid"));
            ownPidNamespace = known;
        }
        return known;
    }

    /** What {@link #connect} finds at a name. */
    public enum Answer {
        CONNECTED,
        NOBODY,
        /** As many are waiting as the listener allows. */
        BACKLOG_FULL
    }

    /** This tells {@link #close} what other processes may have left in the socket. */
    private enum State {
        UNCONNECTED,
        LISTENING,
        CONNECTED
    }

    private final boolean stream;
    private int fd;
    private State state;

    /** The object is made before its descriptor is opened, so that a lack of memory leaks no descriptor. */
    private UnixSocket(boolean stream, State state) {
        this.stream = stream;
        this.state = state;
    }

    private UnixSocket own(String call, int result) throws IOException {
        fd = Syscalls.check(call, result);
        if (stream) {
            Syscalls.setsockopt(fd, Syscalls.SOL_SOCKET, SO_OOBINLINE, 1); // Or a peek would miss an urgent byte.
        }
        return this;
    }

    /** A socket for messages. */
    public static UnixSocket open() throws IOException {
        return open(Syscalls.SOCK_SEQPACKET);
    }

    /** A socket for a stream of bytes. */
    public static UnixSocket openStream() throws IOException {
        return open(Syscalls.SOCK_STREAM);
    }

    /** Another socket of this one's type. */
    public UnixSocket openLike() throws IOException {
        return stream ? openStream() : open();
    }

    private static UnixSocket open(int type) throws IOException {
        return new UnixSocket(type == Syscalls.SOCK_STREAM, State.UNCONNECTED)
                .own("socket", Syscalls.socket(Syscalls.AF_UNIX, type, 0));
    }

    public int fd() {
        return fd;
    }

    /** Listens on a name: a path if it begins with a slash, and otherwise abstract. Returns false if it is taken. */
    public boolean listen(String name) throws IOException {
        int result;
        try (Scratch scratch = Scratch.take()) {
            result = Syscalls.bind(fd, scratch.address, writeAddress(scratch, name));
        }
        if (result == -ErrnoException.EADDRINUSE) {
            return false;
        }
        Syscalls.check("bind", result);
        Syscalls.check("listen", Syscalls.listen(fd, MAX_WAITING - 1)); // Linux admits one more.
        state = State.LISTENING;
        return true;
    }

    /** Gives a socket that has connected a name of its own, which it holds until its last descriptor is closed. */
    public void bind(String name) throws IOException {
        try (Scratch scratch = Scratch.take()) {
            Syscalls.check("bind", Syscalls.bind(fd, scratch.address, writeAddress(scratch, name)));
        }
    }

    /** The abstract name of the socket at the other end, or the empty text if it has none. */
    public String peerName() throws IOException {
        try (Scratch scratch = Scratch.take()) {
            int length = Syscalls.check("getpeername", Syscalls.getpeername(fd, scratch.address, Scratch.SIZE));
            boolean isAbstract = length > ABSTRACT_NAME_AT && scratch.buffer.get(ABSTRACT_NAME_AT - 1) == 0;
            byte[] name = new byte[isAbstract ? length - ABSTRACT_NAME_AT : 0];
            scratch.buffer.get(ABSTRACT_NAME_AT, name);
            return new String(name, StandardCharsets.ISO_8859_1);
        }
    }

    /** Whether the other end has closed, even if messages still wait. */
    public boolean hasPeerLeft() {
        return Syscalls.poll(fd, 0, 0) > 0; // A hang-up is reported without being asked for.
    }

    /** Connects to a name like those of {@link #listen}. */
    public Answer connect(String name) throws IOException {
        int result;
        try (Scratch scratch = Scratch.take()) {
            result = Syscalls.connect(fd, scratch.address, writeAddress(scratch, name));
        }
        if (result == -ErrnoException.ECONNREFUSED) {
            return Answer.NOBODY;
        }
        if (result == -ErrnoException.EAGAIN) {
            return Answer.BACKLOG_FULL;
        }
        Syscalls.check("connect", result);
        state = State.CONNECTED;
        return Answer.CONNECTED;
    }

    /** Whether no socket is bound to the file at {@code path}. One that is bound does not notice the question. */
    static boolean isUnbound(String path) throws IOException {
        UnixSocket asker = open(Syscalls.SOCK_DGRAM);
        try (Scratch scratch = Scratch.take()) {
            // A socket of another type answers with EPROTOTYPE.
            return Syscalls.connect(asker.fd, scratch.address, writeAddress(scratch, path))
                    == -ErrnoException.ECONNREFUSED;
        } finally {
            asker.close();
        }
    }

    /** Returns the size of the address. */
    private static int writeAddress(Scratch scratch, String name) {
        String text = name.startsWith("/") ? name + '\0' : '\0' + name;
        return scratch.buffer
                .putShort((short) Syscalls.AF_UNIX)
                .put(text.getBytes(StandardCharsets.UTF_8))
                .position();
    }

    /** Returns null if nobody is waiting. */
    public @Nullable UnixSocket accept() throws IOException {
        UnixSocket accepted = new UnixSocket(stream, State.CONNECTED);
        int result = Syscalls.accept(fd, 0, 0);
        return result == -ErrnoException.EAGAIN ? null : accepted.own("accept", result);
    }

    public Credentials peerCredentials() throws IOException {
        try (Scratch scratch = Scratch.take()) {
            Syscalls.check(
                    "getsockopt", Syscalls.getsockopt(fd, Syscalls.SOL_SOCKET, SO_PEERCRED, scratch.address, 12));
            return new Credentials(scratch.buffer.getInt(0), scratch.buffer.getInt(4));
        }
    }

    /** Sends one message, with copies of a few descriptors. Returns false if the peer has gone. */
    public boolean send(byte[] message, int... fds) throws IOException {
        try (Scratch scratch = header(message.length, fds.length == 0 ? 0 : CMSG_HEADER + fds.length * Integer.BYTES)) {
            scratch.buffer.put(DATA_AT, message).position(CONTROL_AT);
            scratch.buffer
                    .putLong(CMSG_HEADER + (long) fds.length * Integer.BYTES)
                    .putInt(Syscalls.SOL_SOCKET)
                    .putInt(SCM_RIGHTS);
            for (int passed : fds) {
                scratch.buffer.putInt(passed);
            }
            int result = Syscalls.sendmsg(fd, scratch.address);
            return !isDisconnection(result) && Syscalls.check("sendmsg", result) > 0;
        }
    }

    /**
     * Receives one message, cut to the size of {@code target}, and adds its descriptors to {@code fds}, which the
     * caller gives to {@link Disposal} even after an exception. Returns its length, 0 if there is none, or
     * {@link #END}.
     */
    public int receive(byte[] target, Collection<Integer> fds) throws IOException {
        try (Scratch scratch = header(target.length, CMSG_HEADER + MAX_FDS * Integer.BYTES)) {
            int result = peek(scratch);
            if (result == -ErrnoException.EAGAIN) {
                return 0;
            }
            Syscalls.check("recvmsg", result);
            ByteBuffer buffer = scratch.buffer;
            if (buffer.getLong(CONTROL_LENGTH_AT) >= CMSG_HEADER && buffer.getInt(CONTROL_AT + 12) == SCM_RIGHTS) {
                for (int at = CMSG_HEADER; at < buffer.getLong(CONTROL_AT); at += Integer.BYTES) {
                    collect(buffer.getInt(CONTROL_AT + at), fds);
                }
            }
            if (isControlLeft(scratch)) {
                throw new ErrnoException("recvmsg", ErrnoException.EMFILE);
            }
            buffer.get(DATA_AT, target, 0, result);
            return take(scratch, result);
        }
    }

    /** As {@link #receive(byte[], Collection)}, where none are due. It may also return {@link #HAD_DESCRIPTORS}. */
    public int receive(byte[] target) throws IOException {
        List<Integer> fds = new ArrayList<>();
        try {
            int length = receive(target, fds);
            return fds.isEmpty() ? length : HAD_DESCRIPTORS;
        } finally {
            fds.forEach(Disposal::close);
        }
    }

    /** A descriptor for which there is no memory counts as one that was not sent. */
    private static void collect(int received, Collection<Integer> fds) {
        try {
            fds.add(received);
        } catch (OutOfMemoryError e) {
            Disposal.close(received);
        }
    }

    private int peek(Scratch header) {
        int result = Syscalls.recvmsg(fd, header.address, Syscalls.MSG_PEEK);
        // If the peer closed with a message of ours unread, that is reported first, and its own messages still wait.
        return result == -ErrnoException.ECONNRESET ? Syscalls.recvmsg(fd, header.address, Syscalls.MSG_PEEK) : result;
    }

    /** Whether what was peeked at has descriptors or credentials for which there was no room. */
    private static boolean isControlLeft(Scratch header) {
        return (header.buffer.getInt(FLAGS_AT) & MSG_CTRUNC) != 0;
    }

    /** Drops the bytes that were peeked at, and returns their number, or {@link #END} if there were none. */
    private int take(Scratch scratch, int length) {
        int result = length > 0 ? Syscalls.recv(fd, scratch.address + DATA_AT, length, 0) : 0;
        return result > 0 ? length : isShortage(result) && stream ? 0 : END;
    }

    private static Scratch header(int dataLength, int controlLength) {
        Scratch scratch = Scratch.take();
        scratch.buffer.putLong(0).putLong(0); // No address.
        scratch.buffer.putLong(scratch.address + IOVEC_AT).putLong(1);
        scratch.buffer.putLong(scratch.address + CONTROL_AT).putLong(controlLength);
        scratch.buffer.putLong(0).position(IOVEC_AT);
        scratch.buffer.putLong(scratch.address + DATA_AT).putLong(dataLength);
        return scratch;
    }

    private static boolean isDisconnection(int result) {
        return result == -ErrnoException.EPIPE || result == -ErrnoException.ECONNRESET;
    }

    /** Writes one byte, if it fits and somebody is there. Returns false if the kernel lacked the means just now. */
    public boolean sendByte() {
        try (Scratch scratch = Scratch.take()) {
            scratch.buffer.put(0, (byte) 0);
            int result = Syscalls.send(fd, scratch.address, 1);
            return !isShortage(result);
        }
    }

    private static boolean isShortage(int result) {
        return result < 0 && result != -ErrnoException.EAGAIN && !isDisconnection(result);
    }

    /** Drops what is waiting, up to 2 KiB. Returns the number of bytes, or {@link #END}, also for a descriptor. */
    public int drain() {
        try (Scratch scratch = header(MAX_DRAIN, 0)) {
            int result = peek(scratch);
            if (result == -ErrnoException.EAGAIN || isShortage(result)) {
                return 0;
            }
            return isControlLeft(scratch) ? END : take(scratch, result);
        }
    }

    /** Waits for a message, a connection or the end, and returns false if the time ran out. -1 sets no limit. */
    public boolean awaitReadable(int millis) throws IOException {
        return Syscalls.check("poll", Syscalls.poll(fd, Syscalls.POLLIN, millis)) != 0;
    }

    /** As {@link #awaitReadable}, for room to send. */
    public boolean awaitWritable(int millis) throws IOException {
        return Syscalls.check("poll", Syscalls.poll(fd, Syscalls.POLLOUT, millis)) != 0;
    }

    /** Ends every wait, now and later. Any thread, until {@link #close}. */
    public void shutdown() {
        Syscalls.shutdown(fd, SHUT_RDWR);
    }

    /** Closes the socket. A second call does nothing. */
    public void close() {
        if (fd < 0) {
            return;
        }
        if (state == State.UNCONNECTED || (Syscalls.shutdown(fd, SHUT_RDWR) == 0 && tryToEmpty())) {
            Syscalls.close(fd);
        } else {
            Disposal.close(fd);
        }
        fd = -1;
    }

    /** Returns whether the socket, which admits nothing new, now certainly holds nothing. */
    private boolean tryToEmpty() {
        if (state == State.LISTENING) {
            return closeWaiting();
        }
        if (stream) {
            drain();
        } else {
            // Credentials tell an empty message from the end.
            Syscalls.setsockopt(fd, Syscalls.SOL_SOCKET, SO_PASSCRED, 1);
        }
        try (Scratch scratch = header(1, 0)) {
            int result = peek(scratch);
            return (result == 0 || result == -ErrnoException.EAGAIN) && !isControlLeft(scratch);
        }
    }

    private boolean closeWaiting() {
        try {
            for (UnixSocket accepted = accept(); accepted != null; accepted = accept()) {
                accepted.close();
            }
            return true;
        } catch (IOException e) {
            return false;
        }
    }
}
