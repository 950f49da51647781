package io.nettysmc.engine.rendezvous;

import static java.util.Objects.requireNonNull;

import io.nettysmc.engine.linux.SynOptions;
import io.nettysmc.engine.linux.SynPacket;
import io.nettysmc.engine.settings.SocketSettings;
import io.nettysmc.engine.status.Reason;
import io.nettysmc.engine.status.Refusal;
import java.io.IOException;
import java.net.InetAddress;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * What one end knows of its connection's SYN, which decides whether a token may ever be written. No side channel can
 * change it.
 *
 * <p>A client that could take a token <b>marks</b> its SYN with an unusual hop limit, and a server writes a token only
 * to a marked client. A plain client does not mark, and a proxy sends a SYN of its own.
 *
 * <p>The SYN's <b>timestamp</b> tells connections apart that have the same addresses, as they may behind a NAT. Linux
 * adds a secret offset to it, which depends on the addresses that the client itself uses. The server says which it saw,
 * and the client goes on only if it could have sent that.
 */
public final class Syn {
    private static final int MARK = 187;
    private static final int MAX_ROUTERS = 7;
    /** The kernel rounds timestamps down to even milliseconds. */
    private static final int ROUNDING_MILLIS = 3;
    /** A timestamp this close to the kernel's clock has no offset. */
    private static final int NO_OFFSET_MILLIS = 100;

    private static final Refusal NOT_MARKED_HERE = new Refusal(
            Reason.NO_FABRIC,
            "The connection was not prepared for another network namespace when it connected. Set upgrade and fabrics"
                    + " before the connect, put a public RDMA peer in rdmaPrefixes, and leave the TTL alone.");
    private static final Refusal NOT_MARKED_THERE = new Refusal(
            Reason.NO_ANSWER,
            "The client did not mark its SYN. It does not use this transport, has named neither sharedDirectory nor"
                    + " RDMA, or is behind a proxy or more than " + MAX_ROUTERS + " routers.");
    private static final Refusal NOT_SAVED = new Refusal(
            Reason.NO_ANSWER,
            "The kernel did not keep the client's SYN, as when it answers a flood with SYN cookies, or the listener was"
                    + " passed in with the connection waiting. A new connection can move.");
    private static final Refusal NO_TIMESTAMP = new Refusal(
            Reason.PEER_UNPROVEN,
            "The client's SYN has no random timestamp, by which the ends recognise each other. Set"
                    + " net.ipv4.tcp_timestamps to 1 in the client's network namespace.");

    /** At a marked client, times on {@link System#nanoTime} between which the SYN was sent. */
    private long earliest = SocketSettings.NOT_MARKED;

    private long latest;
    /** At a server, whether the kernel has been asked for {@link #received}. */
    private boolean taken;

    private @Nullable SynPacket received;

    /**
     * Marks the SYN that {@code fd} is about to send, unless the application has chosen a hop limit. Returns the time,
     * or {@link SocketSettings#NOT_MARKED}.
     */
    public static long mark(int fd, InetAddress server) throws IOException {
        int before = SynOptions.hopLimit(fd, server);
        SynOptions.setHopLimit(fd, server, SynOptions.DEFAULT_HOP_LIMIT);
        boolean free = SynOptions.hopLimit(fd, server) == before;
        SynOptions.setHopLimit(fd, server, free ? MARK : before);
        return free ? System.nanoTime() : SocketSettings.NOT_MARKED;
    }

    /** The client has connected, after {@link #mark} returned {@code markedAt}. Later packets carry no mark. */
    public void onConnected(int fd, InetAddress server, long markedAt) {
        if (markedAt != earliest) {
            earliest = markedAt;
            latest = System.nanoTime();
            unmark(fd, server);
        }
    }

    /** Undoes {@link #mark}, unless the application has chosen a hop limit since. */
    public static void unmark(int fd, InetAddress server) {
        try {
            if (SynOptions.hopLimit(fd, server) == MARK) {
                SynOptions.setHopLimit(fd, server, SynOptions.DEFAULT_HOP_LIMIT);
            }
        } catch (IOException ignored) {
            // The mark is a hop limit like any other, and harms no packet.
        }
    }

    /** Throws unless this end may look for a peer that needs tokens. */
    void checkMarked(int fd, boolean client) throws IOException {
        if (client) {
            checkSent(fd);
            return;
        }
        if (!taken) {
            received = SynOptions.takeSaved(fd);
            taken = true;
        }
        if (received == null) {
            throw NOT_SAVED;
        }
        if (received.hopLimit() > MARK || received.hopLimit() < MARK - MAX_ROUTERS) {
            throw NOT_MARKED_THERE;
        }
        if (received.timestamp() == null) {
            throw NO_TIMESTAMP;
        }
    }

    private void checkSent(int fd) throws IOException {
        if (earliest == SocketSettings.NOT_MARKED) {
            throw NOT_MARKED_HERE;
        }
        if (Math.abs((long) (SynOptions.timestamp(fd) - millis(System.nanoTime()))) < NO_OFFSET_MILLIS) {
            throw NO_TIMESTAMP;
        }
    }

    /** The timestamp that a server has seen, once {@link #checkMarked} has passed. At a client it is 0. */
    int timestamp() {
        return received == null ? 0 : requireNonNull(received.timestamp());
    }

    /** Whether this client's SYN can have had {@code timestamp}. Timestamps wrap, and so do these differences. */
    boolean couldHaveSent(int fd, int timestamp) throws IOException {
        long before = System.nanoTime();
        int age = SynOptions.timestamp(fd) - timestamp;
        long after = System.nanoTime();
        return age >= millis(before - latest) - ROUNDING_MILLIS && age <= millis(after - earliest) + ROUNDING_MILLIS;
    }

    private static int millis(long nanos) {
        return (int) TimeUnit.NANOSECONDS.toMillis(nanos);
    }
}
