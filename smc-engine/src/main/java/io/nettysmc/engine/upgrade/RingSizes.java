package io.nettysmc.engine.upgrade;

import io.nettysmc.engine.settings.Limits;

/** How large a group's next rings may be, given the memory in use. Thread-safe. */
public final class RingSizes {
    private final Limits limits;
    private final Quota memory;
    private final Quota pool;

    RingSizes(Limits limits, Quota memory, Quota pool) {
        this.limits = limits;
        this.memory = memory;
        this.pool = pool;
    }

    /**
     * The size of a ring that no socket option sizes. It shrinks in two steps as the budget fills, to serve more
     * connections.
     */
    public int defaultRingSize() {
        long used = pool.used();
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
        return memory.used() + size <= memory.onePeersShare() / parts
                && pool.used() + size <= pool.onePeersShare() / parts;
    }
}
