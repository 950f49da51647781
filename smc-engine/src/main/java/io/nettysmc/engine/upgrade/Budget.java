package io.nettysmc.engine.upgrade;

import io.nettysmc.engine.settings.Limits;
import io.nettysmc.engine.status.Reason;
import io.nettysmc.engine.status.Refusal;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;

/** The memory, links and pending upgrades that the loops of one group share. Thread-safe. */
public final class Budget {
    /** The budgets that have a live loop. */
    private static final Set<Budget> IN_USE = ConcurrentHashMap.newKeySet();

    /** How long connections have lasted, for each listener and destination. */
    final LifetimesTable lifetimes = new LifetimesTable();

    private final Limits limits;
    private final Quota memory;
    private final Quota links;
    private final Quota upgrades;
    private final Quota searches;
    private final List<Reclaimer> reclaimers = new CopyOnWriteArrayList<>();

    public Budget(Limits limits) {
        this.limits = limits;
        this.memory = new Quota(limits.memoryBudget(), limits.peerMemoryBudget());
        this.links = new Quota(limits.maxLinks(), limits.maxPeerLinks());
        this.upgrades = new Quota(limits.maxPendingUpgrades(), limits.maxPendingUpgrades());
        int mostSearches = limits.maxPendingUpgrades() - limits.maxPendingUpgrades() / 4;
        this.searches = new Quota(mostSearches, mostSearches);
    }

    /** The ring memory that this process uses. */
    public static long totalMemoryUsed() {
        return IN_USE.stream().mapToLong(Budget::memoryUsed).sum();
    }

    /** The ring memory that this process may use. */
    public static long totalMemoryLimit() {
        return IN_USE.stream().mapToLong(budget -> budget.limits.memoryBudget()).sum();
    }

    public Limits limits() {
        return limits;
    }

    /** The ring memory of each peer that has any. A peer is a local user's uid, or an address. */
    public Map<Object, Long> memoryByPeer() {
        return memory.byPeer();
    }

    /** As {@link #memoryByPeer}, for links. */
    public Map<Object, Long> linksByPeer() {
        return links.byPeer();
    }

    public long memoryUsed() {
        return memory.used();
    }

    public long linksUsed() {
        return links.used();
    }

    public long pendingUpgrades() {
        return upgrades.used();
    }

    /**
     * The size of a ring that no socket option sizes. It shrinks in two steps as the budget fills, to serve more
     * connections.
     */
    public int defaultRingSize() {
        long used = memory.used();
        long eighth = limits.memoryBudget() / 8;
        return limits.fit(limits.ringSize() / (used < 2 * eighth ? 1 : used < 3 * eighth ? 4 : 16));
    }

    /** The same for a direction that carries bulk. Only the first eighth of one peer's share goes to large rings. */
    public int bulkRingSize() {
        int size = limits.fit(limits.bulkRingSize());
        return memory.used() + size <= onePeersShare() / 8
                ? size
                : Math.max(defaultRingSize(), limits.fit(limits.ringSize() / 4));
    }

    /**
     * The ring size for a peer that asks for {@code bytes}. Large rings go only to the first half of one peer's share.
     */
    public int grantPeerWish(int bytes) {
        int size = limits.fit(bytes);
        return memory.used() + size <= onePeersShare() / 2 ? size : Math.min(size, defaultRingSize());
    }

    private long onePeersShare() {
        return Math.min(limits.memoryBudget(), limits.peerMemoryBudget());
    }

    /**
     * Takes ring memory. A refusal sets the loops looking for idle rings, so a later try may succeed. They also look
     * once the memory in use reaches the last eighth of one peer's share, if that eighth can serve many more requests
     * of this size meanwhile.
     */
    public Lease takeMemory(Object peer, long bytes) throws Refusal {
        Lease lease = memory.take(peer, bytes);
        long reserve = onePeersShare() / 8;
        if (lease == null || (bytes <= reserve / 64 && memory.used() > onePeersShare() - reserve)) {
            reclaimers.forEach(Reclaimer::request);
        }
        if (lease == null) {
            throw new Refusal(
                    Reason.MEMORY_BUDGET,
                    "The ring memory budget (" + limits.memoryBudget() + " bytes, " + limits.peerMemoryBudget()
                            + " for one peer) is used up. Raise memoryBudget, or use smaller rings.");
        }
        return lease;
    }

    /**
     * Counts memory that takes the place of rings about to be released, and so cannot be refused. Returns the action
     * that refunds it.
     */
    public Runnable chargeMemory(Object peer, long bytes) {
        return memory.force(peer, bytes);
    }

    public Lease takeLink(Object peer) throws Refusal {
        Lease lease = links.take(peer, 1);
        if (lease == null) {
            reclaimers.forEach(Reclaimer::request); // A link whose connections are all idle can then end.
            throw new Refusal(
                    Reason.LINK_LIMIT,
                    "The limit on links (" + limits.maxLinks() + ", " + limits.maxPeerLinks()
                            + " to one peer) is reached. Raise maxLinks, or use fewer event loops.");
        }
        return lease;
    }

    /** Whether standby links may be added. They leave half of the limit to the links that connections wait for. */
    public boolean hasLinksToSpare() {
        return links.used() <= limits.maxLinks() / 2;
    }

    Lease takeUpgrade() throws Refusal {
        return takePlace(upgrades);
    }

    /**
     * Connections that only look for their peer cannot take every place. Otherwise two ends could each fill theirs with
     * connections that the other has no place for.
     */
    Lease takeSearch() throws Refusal {
        return takePlace(searches);
    }

    private Lease takePlace(Quota places) throws Refusal {
        Lease lease = places.take(this, 1);
        if (lease == null) {
            throw new Refusal(
                    Reason.TOO_MANY_UPGRADES,
                    "Too many upgrades are pending, of at most " + limits.maxPendingUpgrades()
                            + ". This one will be tried again; raise maxPendingUpgrades to allow more at once.");
        }
        return lease;
    }

    synchronized void join(Reclaimer reclaimer) {
        reclaimers.add(reclaimer);
        IN_USE.add(this);
    }

    synchronized void leave(Reclaimer reclaimer) {
        reclaimers.remove(reclaimer);
        if (reclaimers.isEmpty()) {
            IN_USE.remove(this);
        }
    }
}
