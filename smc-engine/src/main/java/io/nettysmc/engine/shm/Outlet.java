package io.nettysmc.engine.shm;

import io.nettysmc.engine.linux.Memory;
import io.nettysmc.engine.upgrade.Lease;
import java.util.concurrent.TimeUnit;

/**
 * The sending side of a {@link ShmLink}, by which any loop of the group signals the peer's loop at the link's other
 * end. It holds the link's socket, file and lease, and frees them once the link and all its users have let go.
 * Thread-safe, and signalling takes no lock.
 */
final class Outlet {
    /** A link that only other loops use asks this rarely whether they still do, however low its idle time. */
    private static final long MIN_CHECK_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    final long linkId;
    final ShmLink.Key key;
    final Mailbox outbox;

    private final Outlets table;
    private final Doorbell doorbell;
    private final Memory file;
    private final Lease lease;

    // Guarded by this object's lock.
    private boolean linkOpen = true;
    private int users;
    private boolean everUsed;
    private long lastUsed;

    Outlet(Outlets table, ShmLink.Key key, long linkId, Doorbell doorbell, Memory file, Lease lease) {
        this.table = table;
        this.key = key;
        this.linkId = linkId;
        this.doorbell = doorbell;
        this.file = file;
        this.lease = lease;
        this.outbox = new Mailbox(file, !key.client());
    }

    /** Keeps it until {@link #release}. Returns false if it has been freed. */
    synchronized boolean retain() {
        if (isFreed()) {
            return false;
        }
        users++;
        return true;
    }

    synchronized void release() {
        users--;
        freeIfUnused();
    }

    /** As {@link #release}, for a connection. The link's idle time starts now. */
    synchronized void releaseAfterUse(long now) {
        everUsed = true;
        lastUsed = now;
        release();
    }

    /** A second call repeats only what a fault has left undone. */
    synchronized void onLinkClosed() {
        linkOpen = false;
        freeIfUnused();
    }

    /** How long the link must stay at least, if it is to stay for {@code idleNanos} after this was last used. */
    synchronized long nanosUntilIdle(long now, long idleNanos) {
        if (users > 0) {
            return Math.max(idleNanos, MIN_CHECK_NANOS);
        }
        return everUsed ? lastUsed + idleNanos - now : 0;
    }

    /** Whether the peer's loop still reads what is posted here. */
    synchronized boolean isHeard() {
        return !isFreed() && !outbox.isClosed();
    }

    /** Wakes the peer's loop, for a caller that has retained this. Returns false if the kernel lacked the means. */
    boolean ring() {
        return doorbell.ring();
    }

    synchronized boolean ringUnlessFreed() {
        return isFreed() || ring();
    }

    private boolean isFreed() {
        return !linkOpen && users == 0;
    }

    private void freeIfUnused() {
        if (isFreed()) {
            table.remove(this);
            doorbell.close();
            file.unmap();
            lease.release();
        }
    }
}
