package io.nettysmc.engine.shm;

import io.nettysmc.engine.linux.Linux;
import io.nettysmc.engine.linux.Memory;
import io.nettysmc.engine.linux.UnixSocket;
import io.nettysmc.engine.loop.Loop;
import io.nettysmc.engine.loop.Selector;
import io.nettysmc.engine.loop.Timer;
import io.nettysmc.engine.status.Counter;
import io.nettysmc.engine.upgrade.Lease;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.IntConsumer;

/**
 * Joins this loop to one other. It is a {@link Mailbox} each way and a socket, the doorbell, whose end also tells that
 * the peer has gone.
 */
final class ShmLink {
    /** The doorbell is edge-triggered and rung once per sleep, so its bytes need to be dropped only now and then. */
    private static final int SLEEPS_PER_DRAIN = 32;

    /** How a link is found: by the client's loop at the server, and by the link's own id at the client. */
    record Key(UnixSocket.Credentials peer, boolean client, long id) {}

    final Key key;
    final long id;

    private final ShmFabric fabric;
    private final Loop loop;
    private final Lease lease;
    private final Memory file;
    private final Mailbox inbox;
    private final Mailbox outbox;
    private final UnixSocket doorbell;
    private final Selector.Watch watch;
    private final Set<ShmConduit> conduits = new HashSet<>();
    private final Timer idleTimer = new Timer(this::close);
    private final IntConsumer onMarked;

    /** The server's copies of what the client needs, kept until it is known to have them. */
    private int[] invitation = {};

    private int sleepsSinceDrain;
    private boolean closed;

    /** Takes over the lease, the mapping and the socket, unless it throws. */
    ShmLink(ShmFabric fabric, Key key, long id, Lease lease, Memory file, UnixSocket doorbell) throws IOException {
        this.fabric = fabric;
        this.loop = fabric.loop;
        this.key = key;
        this.id = id;
        this.lease = lease;
        this.file = file;
        this.inbox = new Mailbox(file, key.client);
        this.outbox = new Mailbox(file, !key.client);
        this.doorbell = doorbell;
        this.onMarked = slot -> fabric.poller.onMarked(slot, this);
        this.watch = loop.selector()
                .watch(
                        doorbell.fd(),
                        Selector.READABLE | Selector.PEER_SHUT_DOWN | Selector.EDGE_TRIGGERED,
                        this::onDoorbell);
        scheduleIdleClose();
    }

    void invite(int... fds) {
        invitation = fds;
    }

    /** The link's file and the client's end of the doorbell, or nothing once the client has confirmed. */
    int[] invitation() {
        return invitation;
    }

    void withdrawInvitation() {
        Arrays.stream(invitation).forEach(Linux::close);
        invitation = new int[0];
    }

    void add(ShmConduit conduit) {
        conduits.add(conduit);
        idleTimer.cancel();
    }

    void remove(ShmConduit conduit) {
        if (conduits.remove(conduit) && conduits.isEmpty() && !closed) {
            scheduleIdleClose();
        }
    }

    private void scheduleIdleClose() {
        loop.schedule(idleTimer, fabric.budget.limits().linkIdleNanos());
    }

    Lease chargeMemory(int bytes) {
        return fabric.budget.chargeMemory(key.peer, bytes);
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
            sleepsSinceDrain = Math.min(sleepsSinceDrain + 1, SLEEPS_PER_DRAIN);
        }
    }

    private void onDoorbell(int events) {
        if (events == Selector.READABLE && sleepsSinceDrain < SLEEPS_PER_DRAIN) {
            return;
        }
        sleepsSinceDrain = 0;
        // At the end there may be bytes before it, and no further event.
        if (doorbell.drain() == UnixSocket.END || (events != Selector.READABLE && doorbell.drain() != 0)) {
            close();
        }
    }

    void close() {
        if (closed) {
            return;
        }
        closed = true;
        fabric.remove(this);
        List.copyOf(conduits).forEach(ShmConduit::onLinkClosed);
        idleTimer.cancel();
        watch.cancel();
        doorbell.close();
        withdrawInvitation();
        file.unmap();
        lease.release();
    }
}
