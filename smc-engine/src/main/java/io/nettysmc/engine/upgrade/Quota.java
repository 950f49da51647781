package io.nettysmc.engine.upgrade;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** An amount that loops draw on, limited in all and per peer. Thread-safe, and used only when setting up. */
final class Quota {
    private final long limit;
    private final long peerLimit;
    private final Map<Object, Long> byPeer = new HashMap<>();
    private long used;

    Quota(long limit, long peerLimit) {
        this.limit = limit;
        this.peerLimit = peerLimit;
    }

    synchronized long used() {
        return used;
    }

    synchronized @Nullable Lease take(Object peer, long amount) {
        long held = byPeer.getOrDefault(peer, 0L);
        if (amount > limit - used || amount > peerLimit - held) {
            return null;
        }
        return force(peer, amount);
    }

    Lease force(Object peer, long amount) {
        add(peer, amount);
        return new Lease(() -> add(peer, -amount));
    }

    private synchronized void add(Object peer, long amount) {
        used += amount;
        byPeer.merge(peer, amount, (held, change) -> held + change == 0 ? null : held + change);
    }
}
