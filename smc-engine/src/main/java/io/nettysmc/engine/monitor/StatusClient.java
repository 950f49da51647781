package io.nettysmc.engine.monitor;

import static java.util.Objects.requireNonNullElse;

import io.nettysmc.engine.linux.UnixSocket;
import io.nettysmc.engine.linux.UserIds;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Pattern;

/**
 * The status command's way to one {@link StatusServer} of this user's. Servers are found in the kernel's list of
 * sockets, so no other JVM is signalled, attached to or otherwise touched.
 */
record StatusClient(String name, long pid) {
    private static final Pattern NAME =
            Pattern.compile(" (?:@(" + StatusSocket.namePrefix() + "\\p{XDigit}+)|(" + PrivateName.pattern() + "))\n");

    /** How long a full queue may take to get room. The search as a whole waits no longer, for any number of names. */
    private static final long QUEUE_NANOS = TimeUnit.SECONDS.toNanos(1);

    private static final long RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

    /** The servers in this network namespace, by process. */
    static List<StatusClient> findAll() throws IOException {
        String sockets = Files.readString(Path.of("/proc/net/unix"), StandardCharsets.ISO_8859_1);
        long deadline = System.nanoTime() + QUEUE_NANOS;
        List<StatusClient> found = new ArrayList<>();
        for (String name : NAME.matcher(sockets)
                .results()
                .map(match -> requireNonNullElse(match.group(1), match.group(2)))
                .distinct()
                .toList()) {
            UnixSocket socket = UnixSocket.open();
            try (StatusSocket connection = new StatusSocket(socket)) {
                if (connect(socket, name, deadline) == UnixSocket.Answer.CONNECTED && connection.isOwnUser()) {
                    found.add(new StatusClient(name, connection.pid()));
                }
            }
        }
        found.sort(Comparator.comparingLong(StatusClient::pid));
        return found;
    }

    private static UnixSocket.Answer connect(UnixSocket socket, String name, long deadline) {
        if (name.startsWith("/") && !PrivateName.of(name).isOwn()) {
            return UnixSocket.Answer.NOBODY;
        }
        try {
            UnixSocket.Answer answer = socket.connect(name);
            while (answer == UnixSocket.Answer.BACKLOG_FULL && System.nanoTime() - deadline < 0) {
                LockSupport.parkNanos(RETRY_NANOS);
                answer = socket.connect(name);
            }
            return answer;
        } catch (IOException e) {
            // The file has gone, or something else has its name. That must not hide the other processes.
            return UnixSocket.Answer.NOBODY;
        }
    }

    /** Why {@link #findAll} has found no server in a process, and the cure. */
    static String explainAbsence(long pid) throws IOException {
        Path process = Path.of("/proc", Long.toString(pid));
        try {
            if (!Files.getAttribute(process, "unix:uid").equals(UserIds.own())) {
                return "process " + pid + " belongs to " + Files.getOwner(process) + ". Run this as that user";
            }
        } catch (NoSuchFileException e) {
            return "there is no process " + pid;
        }
        return "process " + pid + " does not answer. It lacks the transport, has no event loop, or is stopped;"
                + " if it is in a container, run this there";
    }

    boolean hasEnded() throws IOException {
        UnixSocket socket = UnixSocket.open();
        try {
            return connect(socket, name, System.nanoTime()) == UnixSocket.Answer.NOBODY;
        } finally {
            socket.close();
        }
    }

    /** If it fails, the message tells whether the kill switch may have changed. */
    String ask(Request request) throws IOException {
        String outcome = " The switch is as it was.";
        UnixSocket socket = UnixSocket.open();
        try (StatusSocket connection = new StatusSocket(socket)) {
            // Anybody may have taken the name since it was found.
            if (connect(socket, name, System.nanoTime() + QUEUE_NANOS) != UnixSocket.Answer.CONNECTED
                    || !connection.isOwnUser()) {
                throw new IOException("it is ending, or has too many requests waiting. Try again.");
            }
            connection.receive(StatusSocket.READY.length());
            connection.send(request.name());
            outcome = " It has the request, and may yet carry it out: ask for its status.";
            return connection.receive(Integer.MAX_VALUE);
        } catch (IOException e) {
            throw request.setsSwitch() ? new IOException(e.getMessage() + outcome, e) : e;
        }
    }
}
