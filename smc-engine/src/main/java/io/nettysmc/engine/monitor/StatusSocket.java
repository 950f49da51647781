package io.nettysmc.engine.monitor;

import io.nettysmc.engine.linux.UnixSocket;
import io.nettysmc.engine.linux.UserIds;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;

/**
 * A connection between the status command and a process, which carries one request and its answer. Each is text, in
 * messages whose first byte says whether more follow. Its calls block.
 */
final class StatusSocket implements AutoCloseable {
    /** How long either end waits for the other's next step. */
    private static final int TIMEOUT_MILLIS = 15_000;

    private static final int MESSAGE_SIZE = 2048;

    private final UnixSocket socket;

    StatusSocket(UnixSocket socket) {
        this.socket = socket;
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
            checkInTime(socket.awaitWritable(TIMEOUT_MILLIS));
            checkPresent(socket.send(message));
        } while (sent < bytes.length);
    }

    String receive() throws IOException {
        ByteArrayOutputStream text = new ByteArrayOutputStream();
        byte[] message = new byte[MESSAGE_SIZE];
        do {
            checkInTime(socket.awaitReadable(TIMEOUT_MILLIS));
            int length = socket.receive(message);
            checkPresent(length > 0);
            text.write(message, 1, length - 1);
        } while (message[0] != 0);
        return text.toString(StandardCharsets.UTF_8);
    }

    private static void checkInTime(boolean inTime) throws IOException {
        if (!inTime) {
            throw new IOException("it did not answer in " + TIMEOUT_MILLIS / 1000 + " s. Is it stopped?");
        }
    }

    private static void checkPresent(boolean present) throws IOException {
        if (!present) {
            throw new IOException("it hung up. Is it ending?");
        }
    }

    @Override
    public void close() {
        socket.close();
    }
}
