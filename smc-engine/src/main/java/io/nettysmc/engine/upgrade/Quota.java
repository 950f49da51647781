package io.nettysmc.engine.upgrade;

import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** An amount that loops draw on, limited in all and per peer. Thread-safe, and used only when setting up. */
final class Quota {
    private final long limit;
    private final long peerLimit;

    /** An array holds each amount, so that giving back allocates nothing. Its lock guards changes to both counts. */
    private final Map<Object, long[]> byPeer;

    private final AtomicLong used;

    Quota(long limit, long peerLimit) {
        this(limit, peerLimit, new HashMap<>(), new AtomicLong());
    }

    /** All quotas that are given the same counts draw on one amount. */
    Quota(long limit, long peerLimit, Map<Object, long[]> byPeer, AtomicLong used) {
        this.limit = limit;
        this.peerLimit = peerLimit;
        this.byPeer = byPeer;
        this.used = used;
    }

    long used() {
        return used.get();
    }

    long onePeersShare() {
        return Math.min(limit, peerLimit);
    }

    Map<Object, Long> byPeer() {
        Map<Object, Long> copy = new HashMap<>();
        synchronized (byPeer) {
            byPeer.forEach((peer, held) -> copy.put(peer, held[0]));
        }
        return copy;
    }

    @Nullable
    Lease take(Object peer, long amount) {
        synchronized (byPeer) {
            long held = byPeer.containsKey(peer) ? byPeer.get(peer)[0] : 0;
            return amount > limit - used() || amount > peerLimit - held ? null : force(peer, amount);
        }
    }

    /** Takes it even beyond the limits. */
    Lease force(Object peer, long amount) {
        Lease lease = new Lease(() -> subtract(peer, amount));
        synchronized (byPeer) {
            byPeer.computeIfAbsent(peer, absent -> new long[1])[0] += amount;
            used.addAndGet(amount);
        }
        return lease;
    }

    private void subtract(Object peer, long amount) {
        synchronized (byPeer) {
            long[] held = byPeer.get(peer);
            used.addAndGet(-amount);
            if (held != null) {
                held[0] -= amount;
                if (held[0] == 0) {
                    byPeer.remove(peer);
                }
            }
        }
    }
}
