package io.nettysmc.engine.monitor;

import io.nettysmc.engine.linux.UnixSocket;
import io.nettysmc.engine.linux.UserIds;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;

/**
 * A connection between the status command and a process. The process says that it is ready, and only then does the
 * command send its one request, so that none waits in a queue to be carried out after its command has given up. The
 * answer follows. Each is text, in messages whose first byte says whether more follow. Calls block, until one deadline
 * for the whole exchange.
 */
final class StatusSocket implements AutoCloseable {
    static final String READY = "READY";

    private static final Duration TIME_LIMIT = Duration.ofSeconds(15);
    private static final int MESSAGE_SIZE = 2048;

    private final UnixSocket socket;
    private final Duration timeLimit;
    private final long start = System.nanoTime();

    StatusSocket(UnixSocket socket) {
        this(socket, TIME_LIMIT);
    }

    StatusSocket(UnixSocket socket, Duration timeLimit) {
        this.socket = socket;
        this.timeLimit = timeLimit;
    }

    /** How the abstract names of this user's processes begin. A random number ends each, so none can be squatted. */
    static String namePrefix() {
        return "netty-smc-status/" + Integer.toUnsignedString(UserIds.own()) + '/';
    }

    /** Whether the kernel vouches that the other end is this process's own user. */
    boolean isOwnUser() throws IOException {
        int uid = socket.peerCredentials().uid();
        return uid == UserIds.own() && UserIds.namesOneUser(uid);
    }

    /** The other end's process, or 0 if it is in an unrelated namespace. */
    long pid() throws IOException {
        return socket.peerCredentials().pid();
    }

    void send(String text) throws IOException {
        byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
        int sent = 0;
        do {
            byte[] message = new byte[Math.min(MESSAGE_SIZE, 1 + bytes.length - sent)];
            System.arraycopy(bytes, sent, message, 1, message.length - 1);
            sent += message.length - 1;
            message[0] = (byte) (sent < bytes.length ? 1 : 0);
            checkInTime(socket.awaitWritable(millisLeft()));
            checkPresent(socket.send(message));
        } while (sent < bytes.length);
    }

    String receive(int maxBytes) throws IOException {
        ByteArrayOutputStream text = new ByteArrayOutputStream();
        byte[] message = new byte[MESSAGE_SIZE];
        do {
            checkInTime(socket.awaitReadable(millisLeft()));
            int length = socket.receive(message);
            checkPresent(length > 0);
            if (length - 1 > maxBytes - text.size()) {
                throw new IOException("it sent more than " + maxBytes + " bytes.");
            }
            text.write(message, 1, length - 1);
        } while (message[0] != 0);
        return text.toString(StandardCharsets.UTF_8);
    }

    private int millisLeft() throws IOException {
        long left = timeLimit.minusNanos(System.nanoTime() - start).toMillis();
        checkInTime(left > 0);
        return (int) left;
    }

    private void checkInTime(boolean inTime) throws IOException {
        if (!inTime) {
            throw new IOException(
                    "it did not answer in " + timeLimit.toSeconds() + " s. Is it stopped, or of another release?");
        }
    }

    private static void checkPresent(boolean present) throws IOException {
        if (!present) {
            throw new IOException("it hung up. Is it ending?");
        }
    }

    /** Makes the calls of the thread that uses it fail. Any thread, until {@link #close}. */
    void hangUp() {
        socket.shutdown();
    }

    @Override
    public void close() {
        socket.close();
    }
}
