package io.nettysmc.engine.shm;

import io.nettysmc.engine.linux.Linux;
import io.nettysmc.engine.linux.Memory;
import io.nettysmc.engine.linux.Rollback;
import io.nettysmc.engine.loop.Loop;
import io.nettysmc.engine.loop.LoopTimer;
import io.nettysmc.engine.loop.Owner;
import io.nettysmc.engine.rendezvous.PeerProcess;
import io.nettysmc.engine.status.Counter;
import io.nettysmc.engine.status.Reason;
import io.nettysmc.engine.status.Refusal;
import io.nettysmc.engine.upgrade.Lease;
import java.io.IOException;
import java.util.HashSet;
import java.util.Set;
import java.util.function.IntConsumer;

/** Joins this loop to one other. It is a {@link Mailbox} each way, and a {@link Doorbell}. */
final class ShmLink {
    private static final int NO_FILE = -1;

    /** How a link is found: by the client's loop at the server, and by the link's own id at the client. */
    record Key(Object peer, boolean client, long id) {
        static Key atServer(PeerProcess peer, long clientLoopId) {
            return new Key(peer, false, clientLoopId);
        }

        /** The account is left out, since one server may be reached at several addresses. */
        static Key atClient(PeerProcess peer, long linkId) {
            return new Key(peer.credentials(), true, linkId);
        }
    }

    final Key key;
    final long id;
    final Loop loop;
    final Owner owner = new Owner(this::onFault);

    private final ShmFabric fabric;

    private final Object account;
    private final Lease lease;
    private final Memory file;
    private final Mailbox inbox;
    private final Mailbox outbox;
    private final Doorbell doorbell;
    private final Set<ShmConduit> conduits = new HashSet<>();
    private final LoopTimer idleTimer = new LoopTimer(owner, this::close);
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
        this.lease = lease;
        this.file = file;
        this.inbox = new Mailbox(file, key.client);
        this.outbox = new Mailbox(file, !key.client);
        this.onMarked = slot -> fabric.poller.onMarked(slot, this);
        try (Rollback rollback = new Rollback()) {
            doorbell = rollback.hold(new Doorbell(loop, owner, peer, id, this::close), Doorbell::close);
            if (key.client) {
                doorbell.connect(inbox.secret());
            } else {
                outbox.leaveSecret(doorbell.listen());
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

    void add(ShmConduit conduit) {
        conduits.add(conduit);
        everUsed = true;
        idleTimer.cancel();
    }

    void remove(ShmConduit conduit) {
        if (conduits.remove(conduit)) {
            closeLaterIfIdle();
        }
    }

    private void closeLaterIfIdle() {
        if (conduits.isEmpty() && handshakes == 0 && !closed) {
            // A first contact that has failed may have lacked the very descriptors that this link holds.
            loop.schedule(idleTimer, everUsed ? fabric.budget.limits().linkIdleNanos() : 0);
        }
    }

    Runnable chargeMemory(int bytes) {
        return fabric.budget.chargeMemory(account, bytes);
    }

    /** Tells the peer that its connection in {@code slot} has news. */
    void signal(int slot) {
        if (!closed && outbox.post(slot)) {
            doorbell.ring();
            loop.counters().increment(Counter.DOORBELLS);
            loop.onPeerWoken();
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

    void close() {
        if (closed) {
            return;
        }
        // Each step is safe to repeat, since a fault in one brings a second call.
        fabric.remove(this);
        conduits.forEach(ShmConduit::onLinkClosed);
        idleTimer.cancel();
        doorbell.close();
        withdrawInvitation();
        closed = true;
        file.unmap();
        lease.release();
    }
}
