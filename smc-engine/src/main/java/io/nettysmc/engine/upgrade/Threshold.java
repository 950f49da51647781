package io.nettysmc.engine.upgrade;

import io.nettysmc.engine.settings.SocketSettings;
import io.nettysmc.engine.status.Traffic;
import io.nettysmc.engine.stream.Connection;
import org.jspecify.annotations.Nullable;

/** Counts one connection's traffic on TCP, and says when there has been enough to look for the peer. */
final class Threshold {
    private static final long NOT_MOVED = -1;

    private final Connection connection;
    private @Nullable Lifetimes lifetimes;

    /** The reads and writes before the latest move, while it has the rings of that move. */
    private long transfersAtMove = NOT_MOVED;

    /** The threshold in force, unless the user has set one. */
    private long learnt = SocketSettings.DEFAULT_UPGRADE_THRESHOLD;

    /** The threshold after an attempt. Two ends meet again only if neither waits much longer than the other. */
    private long later = SocketSettings.DEFAULT_UPGRADE_THRESHOLD;

    private long traffic;

    Threshold(Connection connection) {
        this.connection = connection;
    }

    /** Only the first call counts, since a connection may change loops. */
    void learnFrom(Lifetimes earlier) {
        if (lifetimes == null) {
            lifetimes = earlier;
            learnt = earlier.threshold();
        }
    }

    /** Counts a read or write, and returns whether it passed the threshold. If so, the count starts again. */
    boolean add(long bytes) {
        traffic += Math.max(bytes, Lifetimes.MIN_TRANSFER);
        if (!isPassedBy(0)) {
            return false;
        }
        traffic = 0;
        learnt = later;
        return true;
    }

    /** Whether this much {@code more} traffic would pass it. */
    boolean isPassedBy(long more) {
        int chosen = connection.settings().upgradeThreshold;
        return traffic + more >= (chosen == SocketSettings.LEARNT ? learnt : chosen);
    }

    void onUpgraded() {
        transfersAtMove = connection.traffic().numTransfers();
        if (lifetimes != null) {
            lifetimes.anyMoved = true;
        }
    }

    boolean hasAnyMovedHere() {
        return lifetimes != null && lifetimes.anyMoved;
    }

    /** Starts the count again. If the rings went before they had paid for themselves, the threshold doubles. */
    void onStayingOnTcp() {
        if (transfersAtMove != NOT_MOVED) {
            later = connection.traffic().numTransfers() - transfersAtMove >= Lifetimes.PAYING_TRANSFERS
                    ? SocketSettings.DEFAULT_UPGRADE_THRESHOLD
                    : Math.min(2 * later, Lifetimes.PATIENT_THRESHOLD);
            transfersAtMove = NOT_MOVED;
        }
        traffic = 0;
        learnt = later;
    }

    void onClosed() {
        // A health check that only connects says nothing of the connections that carry traffic.
        if (lifetimes != null && connection.traffic().numTransfers() > 0) {
            Traffic bytes = connection.traffic();
            lifetimes.add(connection.traffic().numTransfers(), bytes.bytesRead() + bytes.bytesWritten());
        }
    }
}
