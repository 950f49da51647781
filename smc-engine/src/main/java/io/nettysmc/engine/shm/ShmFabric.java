package io.nettysmc.engine.shm;

import io.nettysmc.engine.linux.Linux;
import io.nettysmc.engine.linux.Memory;
import io.nettysmc.engine.linux.Rollback;
import io.nettysmc.engine.linux.SharedFile;
import io.nettysmc.engine.loop.Loop;
import io.nettysmc.engine.loop.LoopTimer;
import io.nettysmc.engine.rendezvous.LocalPeer;
import io.nettysmc.engine.rendezvous.PeerProcess;
import io.nettysmc.engine.status.Counter;
import io.nettysmc.engine.status.Refusal;
import io.nettysmc.engine.status.StreamPath;
import io.nettysmc.engine.upgrade.Budget;
import io.nettysmc.engine.upgrade.Fabric;
import io.nettysmc.engine.upgrade.Lease;
import io.nettysmc.engine.upgrade.Negotiation;
import io.nettysmc.engine.upgrade.Negotiator;
import java.io.IOException;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** One loop's shared-memory links. */
public final class ShmFabric implements Fabric<LocalPeer> {
    private static final long RING_RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

    final Loop loop;
    final Budget budget;
    final Outlets outlets;
    final ShmPoller poller = new ShmPoller();
    /** Tells this loop from the process's others. */
    final long loopId = ThreadLocalRandom.current().nextLong();

    private final Set<ShmLink> links = new LinkedHashSet<>();
    /** A server's link that serves only as an outlet is not in here. */
    private final Map<ShmLink.Key, ShmLink> byKey = new HashMap<>();

    private final LoopTimer ringRetry = new LoopTimer(poller.scope(), this::ringAgain);

    public ShmFabric(Loop loop, Budget budget) {
        this.loop = loop;
        this.budget = budget;
        this.outlets = budget.common(Outlets.class, Outlets::new);
    }

    @Override
    public StreamPath path() {
        return StreamPath.SHARED_MEMORY;
    }

    @Override
    public boolean isPresent() {
        return true;
    }

    @Override
    public Negotiator<LocalPeer> newNegotiator(Negotiation negotiation) {
        return new ShmNegotiator(this, negotiation);
    }

    /**
     * The link by which this loop, a server, hears the client's group, or null if it has none. If the client's loop
     * has followed an Invitation, that link now serves whichever of the two loops had none.
     */
    @Nullable
    ShmLink hear(PeerProcess peer, long clientLoopId, long clientGroupId) throws IOException {
        ShmLink.Key key = ShmLink.Key.fromGroup(peer, clientGroupId);
        ShmLink invited = byKey.get(ShmLink.Key.toLoop(peer, clientLoopId));
        if (invited != null && invited.admitClient()) {
            outlets.offer(invited.outlet);
            byKey.remove(invited.key);
            invited.key = key;
            byKey.putIfAbsent(key, invited);
        }
        return byKey.get(key);
    }

    /** The server's link to which it invites the client loop {@code clientLoopId}, made if need be. */
    ShmLink serverLink(PeerProcess peer, long clientLoopId) throws IOException {
        ShmLink.Key key = ShmLink.Key.toLoop(peer, clientLoopId);
        ShmLink link = byKey.get(key);
        if (link != null) {
            return link;
        }
        try (Rollback rollback = new Rollback()) {
            int fd = rollback.hold(SharedFile.create(Mailbox.FILE_SIZE), Linux::close);
            link = open(key, peer, ThreadLocalRandom.current().nextLong(), fd);
            link.invite(fd);
            rollback.commit();
            return link;
        }
    }

    /** The client's link {@code id}, made if need be from the file that came with an Invitation. */
    ShmLink join(PeerProcess peer, long id, int fd) throws IOException {
        ShmLink.Key key = ShmLink.Key.atClient(peer, id);
        ShmLink link = byKey.get(key);
        return link != null ? link : open(key, peer, id, fd);
    }

    /** The client's link {@code id}, which it has joined before. */
    ShmLink clientLink(PeerProcess peer, long id) throws Refusal {
        ShmLink link = byKey.get(ShmLink.Key.atClient(peer, id));
        if (link == null) {
            throw ShmLink.gone();
        }
        return link;
    }

    private ShmLink open(ShmLink.Key key, PeerProcess peer, long id, int fd) throws IOException {
        try (Rollback rollback = new Rollback()) {
            Lease counted = rollback.hold(budget.takeLink(peer.account()), Lease::release);
            Lease lease = rollback.hold(budget.addMapping(peer.account(), counted), Lease::release);
            Memory file = rollback.hold(SharedFile.map(fd, Mailbox.FILE_SIZE), Memory::unmap);
            ShmLink link = new ShmLink(this, key, peer, id, lease, file);
            rollback.commit();
            rollback.hold(link, ShmLink::close);
            links.add(link);
            loop.counters().add(Counter.OPEN_SHARED_MEMORY_LINKS, 1);
            byKey.put(key, link);
            if (key.client() && !outlets.offer(link.outlet)) {
                throw Refusal.violation("its Invitation names the link of another loop");
            }
            if (links.size() == 1) {
                loop.addPoller(poller);
            }
            rollback.commit();
            return link;
        }
    }

    void remove(ShmLink link) {
        byKey.remove(link.key, link);
        poller.removeLink(link);
        if (links.remove(link)) {
            loop.counters().add(Counter.OPEN_SHARED_MEMORY_LINKS, -1);
        }
        if (links.isEmpty()) {
            loop.removePoller(poller);
        }
    }

    /** The kernel has had no means for a ring. */
    void ringAgainSoon() {
        loop.schedule(ringRetry, RING_RETRY_NANOS);
    }

    private void ringAgain() {
        ringAgainSoon(); // First, in case a ring throws.
        if (outlets.ringAll()) {
            ringRetry.cancel();
        }
    }

    @Override
    public void reviewIdleLinks() {
        links.forEach(ShmLink::closeLaterIfIdle);
    }

    @Override
    public boolean isBusy() {
        return !links.isEmpty();
    }

    @Override
    public void close() {
        List.copyOf(links).forEach(ShmLink::close);
        if (ringRetry.isScheduled()) {
            ringRetry.cancel();
            outlets.ringAll();
        }
    }
}
