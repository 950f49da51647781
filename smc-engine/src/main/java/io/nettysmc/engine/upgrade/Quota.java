package io.nettysmc.engine.upgrade;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * An amount that loops draw on, limited in all and per peer. Thread-safe, and used only when setting up.
 *
 * @param counts what each peer holds, and its own lock. An array holds each amount, so that giving back allocates
 *     nothing. All quotas that are given the same counts draw on one amount.
 */
record Quota(long limit, long peerLimit, Map<Object, long[]> counts) {
    /** The key of the total. A string is equal in every copy of the engine, and no peer is one. */
    private static final String ALL = "all peers";

    Quota(long limit, long peerLimit) {
        this(limit, peerLimit, newCounts());
    }

    static Map<Object, long[]> newCounts() {
        return new HashMap<>(Map.of(ALL, new long[1]));
    }

    long used() {
        return heldBy(ALL);
    }

    private long heldBy(Object peer) {
        synchronized (counts) {
            long[] held = counts.get(peer);
            return held == null ? 0 : held[0];
        }
    }

    long onePeersShare() {
        return Math.min(limit, peerLimit);
    }

    Map<Object, Long> byPeer() {
        Map<Object, Long> copy = new HashMap<>();
        synchronized (counts) {
            counts.forEach((peer, held) -> copy.put(peer, held[0]));
        }
        copy.remove(ALL);
        return copy;
    }

    @Nullable
    Lease take(Object peer, long amount) {
        synchronized (counts) {
            return amount > limit - used() || amount > peerLimit - heldBy(peer) ? null : force(peer, amount);
        }
    }

    /** Takes it even beyond the limits. */
    Lease force(Object peer, long amount) {
        Lease lease = new Lease(() -> add(peer, -amount));
        add(peer, amount);
        return lease;
    }

    private void add(Object peer, long amount) {
        synchronized (counts) {
            long[] held = counts.get(peer);
            if (held == null) {
                held = new long[1];
                counts.put(peer, held);
            }
            held[0] += amount;
            requireNonNull(counts.get(ALL))[0] += amount;
            if (held[0] == 0) {
                counts.remove(peer);
            }
        }
    }
}
