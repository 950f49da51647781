package io.nettysmc.engine.shm;

import io.nettysmc.engine.linux.Linux;
import io.nettysmc.engine.linux.Memory;
import io.nettysmc.engine.linux.Rollback;
import io.nettysmc.engine.linux.SharedFile;
import io.nettysmc.engine.loop.Loop;
import io.nettysmc.engine.rendezvous.LocalPeer;
import io.nettysmc.engine.rendezvous.PeerProcess;
import io.nettysmc.engine.status.Counter;
import io.nettysmc.engine.status.Counters;
import io.nettysmc.engine.status.Reason;
import io.nettysmc.engine.status.Refusal;
import io.nettysmc.engine.status.StreamPath;
import io.nettysmc.engine.upgrade.Budget;
import io.nettysmc.engine.upgrade.Fabric;
import io.nettysmc.engine.upgrade.Lease;
import io.nettysmc.engine.upgrade.Negotiation;
import io.nettysmc.engine.upgrade.Negotiator;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;

/** One loop's shared-memory links. */
public final class ShmFabric implements Fabric<LocalPeer> {
    /** Each link holds a descriptor, and all links together may take the process's limit divided by this. */
    private static final int DESCRIPTOR_SHARE = 4;

    final Loop loop;
    final Budget budget;
    final ShmPoller poller = new ShmPoller();
    /** Tells this loop from the process's others. */
    final long loopId = ThreadLocalRandom.current().nextLong();

    private final Map<ShmLink.Key, ShmLink> links = new HashMap<>();

    public ShmFabric(Loop loop, Budget budget) {
        this.loop = loop;
        this.budget = budget;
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

    /** The server's link to the client loop {@code clientLoopId}, made if need be. */
    ShmLink serverLink(PeerProcess peer, long clientLoopId) throws IOException {
        ShmLink.Key key = ShmLink.Key.atServer(peer, clientLoopId);
        ShmLink link = links.get(key);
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
        ShmLink link = links.get(key);
        return link != null ? link : open(key, peer, id, fd);
    }

    /** The client's link {@code id}, which it has joined before. */
    ShmLink clientLink(PeerProcess peer, long id) throws Refusal {
        ShmLink link = links.get(ShmLink.Key.atClient(peer, id));
        if (link == null) {
            throw ShmLink.gone();
        }
        return link;
    }

    private ShmLink open(ShmLink.Key key, PeerProcess peer, long id, int fd) throws IOException {
        if (Counters.total(Counter.OPEN_SHARED_MEMORY_LINKS) >= Linux.descriptorLimit() / DESCRIPTOR_SHARE) {
            throw new Refusal(
                    Reason.LINK_LIMIT,
                    "Links hold their share of the process's descriptors. Raise ulimit -n, or use fewer event loops.");
        }
        try (Rollback rollback = new Rollback()) {
            Lease counted = rollback.hold(budget.takeLink(peer.account()), Lease::release);
            Lease lease = rollback.hold(budget.addMapping(counted), Lease::release);
            Memory file = rollback.hold(SharedFile.map(fd, Mailbox.FILE_SIZE), Memory::unmap);
            ShmLink link = new ShmLink(this, key, peer, id, lease, file);
            rollback.commit();
            rollback.hold(link, ShmLink::close);
            links.put(key, link);
            loop.counters().add(Counter.OPEN_SHARED_MEMORY_LINKS, 1);
            poller.links().add(link);
            if (links.size() == 1) {
                loop.addPoller(poller);
            }
            rollback.commit();
            return link;
        }
    }

    void remove(ShmLink link) {
        if (links.remove(link.key, link)) {
            poller.links().remove(link);
            loop.counters().add(Counter.OPEN_SHARED_MEMORY_LINKS, -1);
        }
        if (links.isEmpty()) {
            loop.removePoller(poller);
        }
    }

    @Override
    public boolean isBusy() {
        return !links.isEmpty();
    }

    @Override
    public void close() {
        List.copyOf(links.values()).forEach(ShmLink::close);
    }
}
