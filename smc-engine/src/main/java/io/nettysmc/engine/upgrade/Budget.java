package io.nettysmc.engine.upgrade;

import io.nettysmc.engine.linux.Rollback;
import io.nettysmc.engine.rendezvous.Endpoints;
import io.nettysmc.engine.settings.DefaultBudget;
import io.nettysmc.engine.settings.Limits;
import io.nettysmc.engine.status.Reason;
import io.nettysmc.engine.status.Refusal;
import java.net.InetSocketAddress;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/**
 * The memory, links and pending upgrades that the loops of one group share. Unless the group was given a memory budget,
 * its rings also count in the {@link ProcessBudget}. Thread-safe.
 */
public final class Budget {
    /** Beyond this many {@link Lifetimes}, all are forgotten. Those that matter are busy, and are soon learnt again. */
    private static final int MAX_SERVICES = 1024;

    /** This many pending upgrades are a burst. */
    static final int BURST = 128;

    /** A processor gets one move of a burst in this time, which is some twenty times what the move costs it. */
    private static final int MILLIS_PER_MOVE = 16;

    private static final int PROCESSORS = Runtime.getRuntime().availableProcessors();

    /**
     * What a group has in use. A peer is a local user's uid, or an address.
     *
     * @param pooledMemory the ring memory of this group, and of all that share its budget
     * @param shared whether that budget is the process's
     */
    public record Use(
            long memory,
            long pooledMemory,
            boolean shared,
            long links,
            long pendingUpgrades,
            Map<Object, Long> memoryByPeer,
            Map<Object, Long> linksByPeer) {}

    final ProcessBudget process;
    final boolean shared;

    private final Limits limits;
    private final Quota memory;
    private final Quota links;
    private final Quota upgrades;
    /** By the server's address, and whether this end is the client: so by listener, or by destination. */
    private final Map<Map.Entry<InetSocketAddress, Boolean>, Lifetimes> lifetimes = new ConcurrentHashMap<>();

    private final Map<Class<?>, Object> common = new ConcurrentHashMap<>();

    /** A budget that shares nothing with any other. */
    public Budget(Limits limits) {
        this(limits, new ProcessBudget(DefaultBudget.MAPPINGS), false);
    }

    /** Its ring memory is the process's if it is {@code shared}, and otherwise its own. */
    public Budget(Limits limits, ProcessBudget process, boolean shared) {
        this.limits = limits;
        this.process = process;
        this.shared = shared;
        this.memory = new Quota(limits.memoryBudget(), limits.peerMemoryBudget());
        this.links = new Quota(limits.maxLinks(), limits.maxPeerLinks());
        this.upgrades = new Quota(limits.maxPendingUpgrades(), Limits.peerShareOf(limits.maxPendingUpgrades()));
    }

    /** The group's one object of a class, in which a fabric keeps what its loops have in common. */
    public <T> T common(Class<T> type, Supplier<T> maker) {
        return type.cast(common.computeIfAbsent(type, absent -> maker.get()));
    }

    public Limits limits() {
        return limits;
    }

    public RingSizes ringSizes() {
        return new RingSizes(limits, memory, pool());
    }

    public Use use() {
        return new Use(
                memory.used(), pool().used(), shared, links.used(), upgrades.used(), memory.byPeer(), links.byPeer());
    }

    Lifetimes lifetimesOf(Endpoints ends) {
        if (lifetimes.size() > MAX_SERVICES) {
            lifetimes.clear();
        }
        return lifetimes.computeIfAbsent(
                Map.entry(ends.client() ? ends.remote() : ends.local(), ends.client()), absent -> new Lifetimes());
    }

    /**
     * The memory of this group, and of all that share its budget. A low {@code peerMemoryBudget} limits what a peer
     * takes in this group, and not what it has in others.
     */
    Quota pool() {
        long limit = limits.memoryBudget();
        return shared ? process.memory(limit, Math.max(Limits.peerShareOf(limit), limits.peerMemoryBudget())) : memory;
    }

    /**
     * Takes ring memory. A refusal sets the loops looking for idle rings, so a later try may succeed. They also look
     * once the memory in use reaches the last eighth of one peer's share, if that eighth can serve many more requests
     * of this size meanwhile.
     */
    public Lease takeMemory(Object peer, long bytes) throws Refusal {
        try (Rollback rollback = new Rollback()) {
            Lease lease = rollback.hold(take(memory, peer, bytes, this::requestIdleRings), Lease::release);
            if (shared) {
                lease.and(take(pool(), peer, bytes, process::requestIdleRings));
            }
            rollback.commit();
            return lease;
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
                    (shared ? "The process's default ring memory budget (" : "The ring memory budget (")
                            + limits.memoryBudget() + " bytes, " + limits.peerMemoryBudget()
                            + " for one peer) is used up. Raise memoryBudget, or use smaller rings.");
        }
        return lease;
    }

    /**
     * Takes one of the process's mappings. The result ends {@code lease} too, which stays the caller's if this throws.
     */
    public Lease addMapping(Object peer, Lease lease) throws Refusal {
        Lease mapping = process.mappings().take(peer, 1);
        if (mapping == null) {
            requestIdleRings();
            process.requestIdleRings();
            throw new Refusal(
                    Reason.MEMORY_BUDGET,
                    "Shared memory has its half of the mappings that a process may have, or this peer three"
                            + " quarters of those. Raise vm.max_map_count.");
        }
        return mapping.and(lease);
    }

    private void requestIdleRings() {
        process.loopsOf(this).forEach(loop -> loop.reclaimer.run());
    }

    /**
     * Counts memory that takes the place of rings about to be released, and so cannot be refused. Returns the action
     * that refunds it.
     */
    public Runnable chargeMemory(Object peer, long bytes) {
        try (Rollback rollback = new Rollback()) {
            Lease lease = rollback.hold(memory.force(peer, bytes), Lease::release);
            if (shared) {
                lease.and(pool().force(peer, bytes));
            }
            rollback.commit();
            return lease;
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

    /** How long a shared-memory link with no connection is kept now. */
    public long linkIdleNanos() {
        return process.descriptors.areExhausted() ? 0 : limits.linkIdleNanos();
    }

    /** A call has failed because the process has no descriptor left, so those of links and meetings are given back. */
    public void onOutOfDescriptors() {
        process.descriptors.onShortage(/* exhausted= */ true);
    }

    /** Takes note of a socket of the application's that has just been opened, and is not the engine's. */
    public void onOpened(int fd) {
        process.descriptors.onOpened(fd);
    }

    /** In a burst, the time over which moves are spread, as if all connections were to move. Otherwise 0. */
    long burstMillis() {
        return upgrades.used() < BURST
                ? 0
                : process.loopsOf(this).mapToLong(loop -> loop.open.size()).sum() * MILLIS_PER_MOVE / PROCESSORS;
    }

    /**
     * Connections that only look for their peer count as one peer, and so cannot take every place. Otherwise two ends
     * could each fill theirs with connections that the other has no place for.
     */
    Lease takeUpgrade(boolean peerFound) throws Refusal {
        Lease lease = upgrades.take(peerFound ? new Object() : this, 1);
        if (lease == null) {
            throw new Refusal(
                    Reason.TOO_MANY_UPGRADES,
                    "Too many upgrades are pending, of at most " + limits.maxPendingUpgrades()
                            + ". This one will be tried again; raise maxPendingUpgrades to allow more at once.");
        }
        return lease;
    }
}
