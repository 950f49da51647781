package io.nettysmc.engine.monitor;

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
import java.util.regex.Pattern;

/**
 * The status command's way to one {@link StatusServer} of this user's. Servers are found in the kernel's list of
 * sockets, so no other JVM is signalled, attached to or otherwise touched.
 */
record StatusClient(String name, long pid) {
    private static final Pattern NAME = Pattern.compile(" @(" + StatusSocket.namePrefix() + "\\p{XDigit}+)\n");

    /** The servers in this network namespace, by process. */
    static List<StatusClient> findAll() throws IOException {
        String sockets = Files.readString(Path.of("/proc/net/unix"), StandardCharsets.ISO_8859_1);
        List<StatusClient> found = new ArrayList<>();
        for (String name : NAME.matcher(sockets)
                .results()
                .map(match -> match.group(1))
                .distinct()
                .toList()) {
            UnixSocket socket = UnixSocket.open();
            try (StatusSocket connection = new StatusSocket(socket)) {
                if (socket.connect(name) == UnixSocket.Answer.CONNECTED && connection.isOwnUser()) {
                    found.add(new StatusClient(name, connection.pid()));
                }
            }
        }
        found.sort(Comparator.comparingLong(StatusClient::pid));
        return found;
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
            return socket.connect(name) == UnixSocket.Answer.NOBODY;
        } finally {
            socket.close();
        }
    }

    String ask(Request request) throws IOException {
        UnixSocket socket = UnixSocket.open();
        try (StatusSocket connection = new StatusSocket(socket)) {
            // Anybody may have taken the name since it was found.
            if (socket.connect(name) != UnixSocket.Answer.CONNECTED || !connection.isOwnUser()) {
                throw new IOException("it is ending, or has too many requests waiting");
            }
            connection.send(request.name());
            return connection.receive();
        }
    }
}
