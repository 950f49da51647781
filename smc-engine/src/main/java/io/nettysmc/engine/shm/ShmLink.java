package io.nettysmc.engine.shm;

import io.nettysmc.engine.linux.Linux;
import io.nettysmc.engine.linux.Memory;
import io.nettysmc.engine.linux.Rollback;
import io.nettysmc.engine.linux.UnixSocket;
import io.nettysmc.engine.loop.FaultScope;
import io.nettysmc.engine.loop.Loop;
import io.nettysmc.engine.loop.LoopLock;
import io.nettysmc.engine.loop.LoopTimer;
import io.nettysmc.engine.rendezvous.PeerProcess;
import io.nettysmc.engine.status.Counter;
import io.nettysmc.engine.status.Reason;
import io.nettysmc.engine.status.Refusal;
import io.nettysmc.engine.upgrade.Lease;
import java.io.IOException;
import java.util.HashSet;
import java.util.Iterator;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Joins this loop to one of a peer's. It is a {@link Mailbox} each way, and a {@link Doorbell}.
 *
 * <p>A connection hears its peer by a link of its own loop, and signals by the {@link Outlet} of a link that ends at
 * the peer's loop, which any loop of the group may own. So two groups need a link only for each loop that has none yet.
 */
final class ShmLink {
    private static final int NO_FILE = -1;

    /** How a link or an outlet is found. It has its own comparison, since a record's is slow to link. */
    record Key(
            Kind kind,
            UnixSocket.Credentials process,
            @Nullable Object account,
            long id) {
        enum Kind {
            CLIENT_LOOP,
            CLIENT_GROUP,
            LINK
        }

        /** At the server: the outlet to a client's loop, or a link to which that loop has been invited. */
        static Key toLoop(PeerProcess peer, long clientLoopId) {
            return new Key(Kind.CLIENT_LOOP, peer.credentials(), peer.account(), clientLoopId);
        }

        /** At the server: the link by which a loop hears all the loops of a client's group. */
        static Key fromGroup(PeerProcess peer, long clientGroupId) {
            return new Key(Kind.CLIENT_GROUP, peer.credentials(), peer.account(), clientGroupId);
        }

        /** The account is left out, since one server may be reached at several addresses. */
        static Key atClient(PeerProcess peer, long linkId) {
            return new Key(Kind.LINK, peer.credentials(), null, linkId);
        }

        boolean client() {
            return kind == Kind.LINK;
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Key key
                    && kind == key.kind
                    && id == key.id
                    && process.isSameAs(key.process)
                    && Objects.equals(account, key.account);
        }

        @Override
        public int hashCode() {
            return Long.hashCode(id) + process.pid();
        }
    }

    /** At the server it changes when the client has joined. */
    Key key;

    final Outlet outlet;
    final long id;
    final Loop loop;
    final FaultScope scope = new FaultScope(this::onFault);

    private final ShmFabric fabric;

    private final Object account;
    private final Mailbox inbox;
    private final Doorbell doorbell;
    /** The connections that hear by this link. It retains the outlet of each. */
    private final Set<ShmConduit> conduits = new HashSet<>();

    private final LoopTimer idleTimer = new LoopTimer(scope, this::closeIfIdle);
    private final IntConsumer onMarked;

    /** The server's descriptor of the file, kept until the client has joined. */
    private int invitation = NO_FILE;

    private int handshakes;
    private boolean everUsed;
    private boolean closed;

    /** Takes over the lease and the mapping, unless it throws. */
    ShmLink(ShmFabric fabric, Key key, PeerProcess peer, long id, Lease lease, Memory file) throws IOException {
        this.fabric = fabric;
        this.loop = fabric.loop;
        this.key = key;
        this.account = peer.account();
        this.id = id;
        this.inbox = new Mailbox(file, key.client());
        this.onMarked = slot -> fabric.poller.onMarked(slot, this);
        try (Rollback rollback = new Rollback()) {
            doorbell = rollback.hold(new Doorbell(loop, scope, peer, id, this::close), Doorbell::close);
            outlet = new Outlet(fabric.outlets, key, id, doorbell, file, lease);
            if (key.client()) {
                doorbell.connect(inbox.secret());
                inbox.setClosed(false);
            } else {
                outlet.outbox.leaveSecret(doorbell.listen());
            }
            closeLaterIfIdle();
            rollback.commit();
        }
    }

    static Refusal gone() {
        return new Refusal(Reason.RINGS_RELEASED, "The link was closed as idle just as it was needed again.");
    }

    /** Takes over the descriptor of the link's file, for the client. */
    void invite(int fd) {
        invitation = fd;
    }

    /** The descriptor for a client that has not joined. */
    int invitation() {
        return invitation;
    }

    /** The server's side: returns whether the client has joined, which it does by connecting to the doorbell. */
    boolean admitClient() throws IOException {
        boolean joined = doorbell.admit();
        if (joined) {
            withdrawInvitation();
        }
        return joined;
    }

    private void withdrawInvitation() {
        if (invitation != NO_FILE) {
            Linux.close(invitation);
            invitation = NO_FILE;
        }
    }

    /** Keeps the link from counting as idle, until {@link #endHandshake}. */
    void beginHandshake() {
        handshakes++;
        idleTimer.cancel();
    }

    void endHandshake() {
        handshakes--;
        closeLaterIfIdle();
    }

    /** The caller has retained the conduit's outlet for the time of this call. */
    void add(ShmConduit conduit) {
        if (conduits.isEmpty()) {
            fabric.poller.addLink(this);
        }
        conduit.outlet.retain();
        try {
            conduits.add(conduit);
        } finally {
            // A set that cannot grow throws with the entry in it, and each entry is released when it is removed.
            if (!conduits.contains(conduit)) {
                conduit.outlet.release();
            }
        }
        everUsed = true;
        idleTimer.cancel();
    }

    void remove(ShmConduit conduit) {
        if (conduits.remove(conduit)) {
            conduit.outlet.releaseAfterUse(loop.nanoTime());
            if (conduits.isEmpty() && !closed) {
                fabric.poller.removeLink(this);
                // This may come between arming and disarming, and a sleep that never ended would not be rung for again.
                inbox.setAsleep(false);
            }
            closeLaterIfIdle();
        }
    }

    void closeLaterIfIdle() {
        if (conduits.isEmpty() && handshakes == 0 && !closed) {
            // A first contact that has failed may have lacked the very descriptors that this link holds.
            loop.schedule(idleTimer, everUsed ? fabric.budget.linkIdleNanos() : 0);
        }
    }

    private void closeIfIdle() {
        long nanos = outlet.nanosUntilIdle(loop.nanoTime(), fabric.budget.linkIdleNanos());
        if (nanos > 0) {
            loop.schedule(idleTimer, nanos);
        } else {
            close();
        }
    }

    Runnable chargeMemory(int bytes) {
        return fabric.budget.chargeMemory(account, bytes);
    }

    /** Tells the peer that its connection in {@code slot} has news, by the outlet of one of this link's conduits. */
    void signal(Outlet toPeer, int slot) {
        if (!closed && toPeer.outbox.post(slot)) {
            // No other loop rings for this sleep, so the ring is owed even if this one throws.
            boolean rung = false;
            try {
                LoopLock lock = loop.lock();
                if (lock != null) {
                    lock.afterUnlock(() -> ringUnlocked(toPeer));
                }
                rung = lock != null || toPeer.ring();
            } finally {
                if (!rung) {
                    fabric.ringAgainSoon();
                }
            }
            loop.counters().increment(Counter.DOORBELLS);
            loop.onPeerWoken();
        }
    }

    /** The peer that is woken may take this core, and would hold up every thread that needs the lock. */
    private void ringUnlocked(Outlet toPeer) {
        try {
            if (!toPeer.ringUnlessFreed()) {
                loop.execute(scope, fabric::ringAgainSoon);
            }
        } catch (RejectedExecutionException | OutOfMemoryError ignored) {
            // The loop has ended, or the peer wakes only with its next event.
        }
    }

    boolean poll() {
        return inbox.collect(onMarked);
    }

    void setAsleep(boolean asleep) {
        inbox.setAsleep(asleep);
        if (asleep) {
            doorbell.onSleep();
        }
    }

    private void onFault(Throwable cause) {
        Refusal why = Refusal.fault(cause);
        conduits.forEach(conduit -> conduit.fail(why));
        close();
    }

    /** Each step is safe to repeat, since a fault in one brings a second call. */
    void close() {
        if (!closed) {
            fabric.remove(this);
            conduits.forEach(ShmConduit::onLinkClosed);
            idleTimer.cancel();
            doorbell.stopHearing();
            withdrawInvitation();
            inbox.setClosed(true);
            closed = true;
        }
        for (Iterator<ShmConduit> each = conduits.iterator(); each.hasNext(); ) {
            Outlet toPeer = each.next().outlet;
            each.remove();
            toPeer.release();
        }
        outlet.onLinkClosed();
    }
}
