package io.nettysmc.engine.monitor;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.nettysmc.engine.linux.UnixSocket;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A connection between a command and a process, for one exchange. It speaks just enough HTTP for {@code curl} to be the
 * command. The process greets first, which fails if the command has gone, so that no request that waited in a queue is
 * carried out after its command has given up. Calls block, until one deadline for the whole exchange.
 */
final class StatusSocket implements AutoCloseable {
    private static final String END_OF_HEAD = "\r\n\r\n";
    private static final String GREETING = "HTTP/1.1 100 Continue" + END_OF_HEAD;
    private static final Pattern ANSWER_HEAD =
            Pattern.compile("HTTP/1.1 (\\d+) .*Content-Length: (\\d{1,9})" + END_OF_HEAD, Pattern.DOTALL);

    private static final Duration TIME_LIMIT = Duration.ofSeconds(15);
    private static final int MAX_HEAD = 2048;
    private static final int MAX_BODY = 256 << 20;

    /** The kernel takes a write of this size whole. */
    private static final int CHUNK = 2048;

    /** What a process says, and whether it has done as it was asked. */
    record Answer(boolean succeeded, String text) {
        static Answer ok(String text) {
            return new Answer(true, text);
        }

        static Answer failed(String text) {
            return new Answer(false, text);
        }
    }

    private final UnixSocket socket;
    private final long start = System.nanoTime();
    private final ByteArrayOutputStream received = new ByteArrayOutputStream();
    private Duration timeLimit;

    StatusSocket(UnixSocket socket) {
        this(socket, TIME_LIMIT);
    }

    StatusSocket(UnixSocket socket, Duration timeLimit) {
        this.socket = socket;
        this.timeLimit = timeLimit;
    }

    void extend(Duration more) {
        timeLimit = timeLimit.plus(more);
    }

    /** Greets, and returns the request's first line. */
    String receiveRequest() throws IOException {
        send(GREETING);
        return receiveHead().lines().findFirst().orElseThrow();
    }

    void sendAnswer(Answer answer) throws IOException {
        String body = answer.text() + '\n';
        send("HTTP/1.1 " + (answer.succeeded() ? "200 OK" : "409 Conflict")
                + "\r\nConnection: close\r\nContent-Type: text/plain; charset=utf-8\r\nContent-Length: "
                + body.getBytes(UTF_8).length + END_OF_HEAD + body);
    }

    void awaitGreeting() throws IOException {
        checkUnderstood(receiveHead().equals(GREETING));
    }

    Answer ask(String methodAndTarget) throws IOException {
        send(methodAndTarget + " HTTP/1.1\r\nHost: smc" + END_OF_HEAD);
        Matcher head = ANSWER_HEAD.matcher(receiveHead());
        checkUnderstood(head.matches() && Integer.parseInt(head.group(2)) <= MAX_BODY);
        while (received.size() < Integer.parseInt(head.group(2))) {
            receiveMore();
        }
        return new Answer(head.group(1).equals("200"), received.toString(UTF_8).stripTrailing());
    }

    /** Sleeps for {@code millis}, and throws as soon as the other end has gone. */
    void pause(int millis) throws IOException {
        checkPresent(!socket.awaitReadable(millis));
    }

    private void send(String text) throws IOException {
        byte[] bytes = text.getBytes(UTF_8);
        int sent = 0;
        while (sent < bytes.length) {
            if (socket.awaitWritable(millisLeft())) {
                checkPresent(socket.send(Arrays.copyOfRange(bytes, sent, Math.min(bytes.length, sent + CHUNK))));
                sent += CHUNK;
            }
        }
    }

    /** What follows the head stays in {@link #received}. */
    private String receiveHead() throws IOException {
        int end;
        while ((end = received.toString(ISO_8859_1).indexOf(END_OF_HEAD)) < 0) {
            checkUnderstood(received.size() < MAX_HEAD);
            receiveMore();
        }
        byte[] bytes = received.toByteArray();
        int length = end + END_OF_HEAD.length();
        received.reset();
        received.write(bytes, length, bytes.length - length);
        return new String(bytes, 0, length, ISO_8859_1);
    }

    private void receiveMore() throws IOException {
        if (socket.awaitReadable(millisLeft())) {
            byte[] chunk = new byte[CHUNK];
            int length = socket.receive(chunk);
            checkPresent(length >= 0);
            received.write(chunk, 0, length);
        }
    }

    private int millisLeft() throws IOException {
        long left = timeLimit.minusNanos(System.nanoTime() - start).toMillis();
        if (left <= 0) {
            throw new IOException("it did not answer in " + timeLimit.toSeconds() + " s. Is it stopped?");
        }
        return (int) left;
    }

    private static void checkUnderstood(boolean understood) throws IOException {
        if (!understood) {
            throw new IOException("its answer is not understood. Use the jar of its own release.");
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
