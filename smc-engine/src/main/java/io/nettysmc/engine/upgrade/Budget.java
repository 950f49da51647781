package io.nettysmc.engine.upgrade;

import io.nettysmc.engine.settings.DefaultBudget;
import io.nettysmc.engine.settings.Limits;
import io.nettysmc.engine.status.Reason;
import io.nettysmc.engine.status.Refusal;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * The memory, links and pending upgrades that the loops of one group share. Unless the group was given a memory budget,
 * its rings also count in the {@link ProcessBudget}. Thread-safe.
 */
public final class Budget {
    /** The budgets that have a live loop. */
    private static final Set<Budget> IN_USE = ConcurrentHashMap.newKeySet();

    /** How long connections have lasted, for each listener and destination. */
    final LifetimesTable lifetimes = new LifetimesTable();

    private final Limits limits;
    private final Quota memory;
    private final @Nullable ProcessBudget process;
    private final Quota links;
    private final Quota upgrades;
    private final Quota searches;
    private final List<Reclaimer> reclaimers = new CopyOnWriteArrayList<>();
    private final Map<Class<?>, Object> common = new ConcurrentHashMap<>();

    /** A budget whose memory is its own. */
    public Budget(Limits limits) {
        this(limits, null);
    }

    public Budget(Limits limits, @Nullable ProcessBudget process) {
        this.limits = limits;
        this.process = process;
        this.memory = new Quota(limits.memoryBudget(), limits.peerMemoryBudget());
        this.links = new Quota(limits.maxLinks(), limits.maxPeerLinks());
        this.upgrades = new Quota(limits.maxPendingUpgrades(), limits.maxPendingUpgrades());
        int mostSearches = limits.maxPendingUpgrades() - limits.maxPendingUpgrades() / 4;
        this.searches = new Quota(mostSearches, mostSearches);
    }

    /** The ring memory that this process uses. */
    public static long totalMemoryUsed() {
        return total(Budget::budgetUsed);
    }

    /** The ring memory that this process may use. */
    public static long totalMemoryLimit() {
        return total(budget -> budget.limits.memoryBudget());
    }

    /** Counts the process's budget once, however many groups share it. */
    private static long total(ToLongFunction<Budget> amount) {
        long own = 0;
        long shared = 0;
        for (Budget budget : IN_USE) {
            if (budget.isShared()) {
                shared = amount.applyAsLong(budget);
            } else {
                own += amount.applyAsLong(budget);
            }
        }
        return own + shared;
    }

    /** The group's one object of a class, in which a fabric keeps what its loops have in common. */
    public <T> T common(Class<T> type, Supplier<T> maker) {
        return type.cast(common.computeIfAbsent(type, absent -> maker.get()));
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

    /** Whether its memory is the process's. */
    public boolean isShared() {
        return process != null;
    }

    /** The ring memory of this group. */
    public long memoryUsed() {
        return memory.used();
    }

    /** The ring memory of this group, and of all that share its budget. */
    public long budgetUsed() {
        return process == null ? memory.used() : process.used();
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
        long used = budgetUsed();
        long eighth = limits.memoryBudget() / 8;
        return limits.fit(limits.ringSize() / (used < 2 * eighth ? 1 : used < 3 * eighth ? 4 : 16));
    }

    /** The same for a direction that carries bulk. Only the first eighth of one peer's share goes to large rings. */
    public int bulkRingSize() {
        int size = limits.fit(limits.bulkRingSize());
        return fitsInShare(size, 8) ? size : Math.max(defaultRingSize(), limits.fit(limits.ringSize() / 4));
    }

    /**
     * The ring size for a peer that asks for {@code bytes}. Large rings go only to the first half of one peer's share.
     */
    public int grantPeerWish(int bytes) {
        int size = limits.fit(bytes);
        return fitsInShare(size, 2) ? size : Math.min(size, defaultRingSize());
    }

    /** Whether the memory in use, with {@code size} more, is within the first of so many parts of one peer's share. */
    private boolean fitsInShare(int size, int parts) {
        return fitsInShare(memory, size, parts) && (process == null || fitsInShare(quotaOf(process), size, parts));
    }

    private static boolean fitsInShare(Quota quota, int size, int parts) {
        return quota.used() + size <= quota.onePeersShare() / parts;
    }

    /** A low {@code peerMemoryBudget} limits what a peer takes in this group, and not what it has in others. */
    private Quota quotaOf(ProcessBudget shared) {
        long limit = limits.memoryBudget();
        return shared.quota(limit, Math.max(Limits.peerShareOf(limit), limits.peerMemoryBudget()));
    }

    /**
     * Takes ring memory. A refusal sets the loops looking for idle rings, so a later try may succeed. They also look
     * once the memory in use reaches the last eighth of one peer's share, if that eighth can serve many more requests
     * of this size meanwhile.
     */
    public Lease takeMemory(Object peer, long bytes) throws Refusal {
        if (process == null) {
            return take(memory, peer, bytes, this::requestIdleRings);
        }
        Lease shared = take(quotaOf(process), peer, bytes, process::requestIdleRings);
        try {
            return take(memory, peer, bytes, this::requestIdleRings).and(shared);
        } catch (Refusal | RuntimeException | Error e) {
            shared.release();
            throw e;
        }
    }

    private Lease take(Quota quota, Object peer, long bytes, Runnable requestIdleRings) throws Refusal {
        long reserve = quota.onePeersShare() / 8;
        if (bytes <= reserve / 64 && quota.used() + bytes > quota.onePeersShare() - reserve) {
            requestIdleRings.run();
        }
        Lease lease = quota.take(peer, bytes);
        if (lease == null) {
            requestIdleRings.run();
            throw new Refusal(
                    Reason.MEMORY_BUDGET,
                    (process == null ? "The ring memory budget (" : "The process's default ring memory budget (")
                            + limits.memoryBudget() + " bytes, " + limits.peerMemoryBudget()
                            + " for one peer) is used up. Raise memoryBudget, or use smaller rings.");
        }
        return lease;
    }

    /**
     * Takes one of the process's mappings. The result ends {@code lease} too, which stays the caller's if this throws.
     */
    public Lease addMapping(Lease lease) throws Refusal {
        Lease mapping = ProcessBudget.INSTANCE.takeMapping(DefaultBudget.MAPPINGS);
        if (mapping == null) {
            IN_USE.forEach(Budget::requestIdleRings);
            throw new Refusal(
                    Reason.MEMORY_BUDGET,
                    "Shared memory has its half of the mappings that a process may have. Raise vm.max_map_count.");
        }
        return mapping.and(lease);
    }

    private void requestIdleRings() {
        reclaimers.forEach(Reclaimer::request);
    }

    /**
     * Counts memory that takes the place of rings about to be released, and so cannot be refused. Returns the action
     * that refunds it.
     */
    public Runnable chargeMemory(Object peer, long bytes) {
        Lease own = memory.force(peer, bytes);
        try {
            return (process == null ? own : own.and(quotaOf(process).force(peer, bytes)))::release;
        } catch (OutOfMemoryError e) {
            own.release();
            throw e;
        }
    }

    public Lease takeLink(Object peer) throws Refusal {
        Lease lease = links.take(peer, 1);
        if (lease == null) {
            requestIdleRings(); // A link whose connections are all idle can then end.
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
        if (process != null) {
            process.reclaimers.add(reclaimer);
        }
        IN_USE.add(this);
    }

    synchronized void leave(Reclaimer reclaimer) {
        reclaimers.remove(reclaimer);
        if (process != null) {
            process.reclaimers.remove(reclaimer);
        }
        if (reclaimers.isEmpty()) {
            IN_USE.remove(this);
        }
    }
}
