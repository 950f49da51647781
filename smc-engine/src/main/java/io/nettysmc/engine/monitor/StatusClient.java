package io.nettysmc.engine.monitor;

import io.nettysmc.engine.linux.Linux;
import io.nettysmc.engine.linux.UnixSocket;
import io.nettysmc.engine.linux.UserIds;
import io.nettysmc.engine.monitor.StatusSocket.Answer;
import io.nettysmc.engine.status.Log;
import java.io.IOException;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * A command's way to one {@link StatusServer}.
 *
 * @param neighbour a process in the server's network namespace
 */
record StatusClient(StatusName name, String neighbour) {
    /** How long a full queue may take to get room. */
    private static final long QUEUE_NANOS = TimeUnit.SECONDS.toNanos(1);

    private static final long RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

    /**
     * How one request ended.
     *
     * @param pid the server's, or 0 if that is unknown or in an unrelated namespace
     * @param delivered whether the server has been sent the request
     */
    record Outcome(StatusClient client, long pid, boolean delivered, Answer answer) {}

    static boolean isRoot() {
        return UserIds.own() == 0;
    }

    /** Whether its server still listens. If not, that has ended, or has moved to a private name. */
    boolean isListed() {
        return StatusName.listedFor(neighbour).contains(name);
    }

    /**
     * Returns null if the name is another user's, or another process's than {@code onlyPid}. The calling thread is left
     * in the server's network namespace.
     */
    @Nullable
    Outcome ask(Request request, Duration time, @Nullable Long onlyPid) {
        long pid = 0;
        boolean delivered = false;
        try {
            UnixSocket socket = open();
            try (StatusSocket connection = new StatusSocket(socket)) {
                connect(socket);
                UnixSocket.Credentials server = socket.peerCredentials();
                pid = server.pid();
                if (!(isRoot() || server.uid() == UserIds.own()) || (onlyPid != null && pid != onlyPid)) {
                    return null;
                }
                connection.awaitGreeting();
                connection.extend(request == Request.COMPARE ? Comparison.limitFor(time) : Duration.ZERO);
                delivered = true;
                Answer answer =
                        connection.ask(request.methodAndPath() + "?pid=" + pid + "&seconds=" + time.toSeconds());
                // Root's terminal must not obey what another user's process sends.
                String text = answer.text().replaceAll("[\\p{Cc}&&[^\n]]", "?");
                return new Outcome(this, pid, true, new Answer(answer.succeeded(), text));
            }
        } catch (IOException e) {
            String fate = delivered
                    ? " It has the request, and may yet carry it out: ask for its status."
                    : " The switch is as it was.";
            String who = pid == 0 ? "the socket " + name.text() : "process " + pid;
            return new Outcome(
                    this,
                    pid,
                    delivered,
                    Answer.failed(who + ": " + Log.describe(e) + (request.setsSwitch() ? fate : "")));
        }
    }

    private UnixSocket open() throws IOException {
        String network = Processes.networkOf(neighbour);
        if (!name.isPrivate() && !network.isEmpty() && !network.equals(Processes.networkOf(Processes.SELF))) {
            try {
                Linux.enterNetworkOf(neighbour);
            } catch (IOException e) {
                throw new IOException(
                        "it is in another network namespace (" + e.getMessage() + "). Run this there, or as root.", e);
            }
        }
        return UnixSocket.openStream();
    }

    private void connect(UnixSocket socket) throws IOException {
        String address = name.isPrivate() ? rootOfHolder() + name.text() : name.text();
        long deadline = System.nanoTime() + QUEUE_NANOS;
        UnixSocket.Answer answer = socket.connect(address);
        while (answer == UnixSocket.Answer.BACKLOG_FULL && System.nanoTime() - deadline < 0) {
            LockSupport.parkNanos(RETRY_NANOS);
            answer = socket.connect(address);
        }
        if (answer != UnixSocket.Answer.CONNECTED) {
            throw new IOException(
                    answer == UnixSocket.Answer.NOBODY
                            ? name.isPrivate()
                                    ? "its file is deleted, or hidden from this user."
                                    : "it is of an earlier release. Use that release's jar."
                            : "it accepts no connection. Is its process stopped?");
        }
    }

    /** A path means what it does in its process's own mount namespace. */
    private String rootOfHolder() {
        String holder = Processes.holdersOf(Set.of(name.inode()), Processes.networkOf(neighbour))
                .get(name.inode());
        return holder == null ? "" : "/proc/" + holder + "/root";
    }
}
